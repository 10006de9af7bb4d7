"""Runs a shell command, and adds a line with its CPU seconds and peak kilobytes to a log.

Usage: python -IS meter.py LOG COMMAND
A process starts with its parent's peak memory, so the parent must be this small.
"""

import os
import sys

if __name__ == "__main__":
    log, command = sys.argv[1:]
    _, status, usage = os.wait4(os.posix_spawnp("sh", ["sh", "-c", command], os.environ), 0)
    with open(log, "a") as file:
        print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
