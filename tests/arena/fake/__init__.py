"""Claude Code's part, played in the test's own process. It does what version 2.1.358 was seen to do."""
