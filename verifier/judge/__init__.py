"""From a timeline of changes and runs to a verdict. Nothing here writes, runs a program or knows the client."""
