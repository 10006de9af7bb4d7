"""What an edit changed, and which steps it can affect."""
