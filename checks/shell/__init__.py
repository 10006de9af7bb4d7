"""What a command line would run, where, and what becomes of each part's output and exit status."""
