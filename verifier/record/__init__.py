"""The recorder. It runs around every tool call, so it imports only the cheapest of the standard library.

That rules out `typing`, `pathlib` and `hashlib`, each of which costs most of a Python start.
"""
