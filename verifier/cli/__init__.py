"""The `verify` command. Each module but `main`, `arguments` and `terminal` is one of its commands."""
