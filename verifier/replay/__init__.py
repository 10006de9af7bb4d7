"""Judges the stops of past transcripts."""
