"""What is known about tools. Knows nothing of Claude Code, git or state."""
