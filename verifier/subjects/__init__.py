"""Finds the base, the head and the entries of what is to be judged, and has them judged."""
