"""Runs `tests/windows` on Linux, with Windows Python in Wine."""
