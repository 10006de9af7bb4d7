"""Source code as tree-sitter parses it: its code without comments, its definitions and its tests."""
