"""Reads what prompts ask for, and what final messages claim and excuse."""
