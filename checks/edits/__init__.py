"""What the text of a project's files says: whether code changed, which tests exist, what imports what."""
