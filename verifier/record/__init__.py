"""The recorder. It imports no third-party package, so it works before they are installed."""
