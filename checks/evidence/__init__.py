"""How a run ended, from its exit status, its output and the files that it wrote."""
