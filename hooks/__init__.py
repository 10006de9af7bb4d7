"""The plugin's launcher: gets from a hook's shell command to the verifier and its dependencies."""
