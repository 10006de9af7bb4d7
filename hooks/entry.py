"""What launch.sh runs. A script's bytecode is never cached, so the work is in `hooks.launcher`."""

import os
import sys

if __name__ == "__main__":
    root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    data = os.path.abspath(sys.argv.pop(1))
    sys.path.append(root)
    if not os.access(root, os.W_OK):
        sys.pycache_prefix = os.path.join(data, "bytecode")

    from hooks.launcher import launch

    sys.exit(launch(sys.argv.pop(1), data))
