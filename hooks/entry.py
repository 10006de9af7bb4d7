"""What launch.sh runs. A script's bytecode is never cached, so the work is in `hooks.launcher`."""

import gc
import os
import sys

if __name__ == "__main__":
    root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    data = os.path.abspath(sys.argv.pop(1))
    sys.path.append(root)
    if not os.access(root, os.W_OK):
        sys.pycache_prefix = os.path.join(data, "bytecode")

    from hooks.launcher import launch

    if (event := sys.argv.pop(1)) == "verify":
        sys.exit(launch(event, data))
    # A hook is over in a moment, and collecting garbage and tearing down would be a tenth of that.
    gc.disable()
    launch(event, data)
    sys.stdout.flush()
    os._exit(0)
