"""The exit statuses of `verify`."""

VERIFIED = 0
MISSING = 1
FAULT = 2
INTERRUPTED = 130
