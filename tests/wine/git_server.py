"""No git for Windows is at hand, so `git.exe` has this machine's git do its work."""

import contextlib
import io
import secrets
import socketserver
import subprocess
import threading
import zipfile
from importlib import resources
from pathlib import Path

from scripts.install_windows import PYTHON


class GitCall(socketserver.StreamRequestHandler):
    rbufsize = 0  # what follows the first line is git's to read

    def handle(self):
        key, result, *arguments = bytes.fromhex(self.rfile.readline().decode()).decode().split("\0")
        if key == self.server.key:
            done = subprocess.run(["git", *arguments], stdin=self.request, stdout=self.request, stderr=subprocess.PIPE)
            Path(result).write_bytes(b"%d\n%b" % (done.returncode, done.stderr))


def write_program(path, source):
    """Makes a Windows program of a Python script, as pip does."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("__main__.py", source)
    launcher = resources.files("distlib").joinpath("t64.exe").read_bytes()
    path.write_bytes(launcher + f'#!"Z:{PYTHON}" -I -S\n'.encode() + archive.getvalue())


@contextlib.contextmanager
def serve_git(scratch):
    """Puts `git.exe` into `scratch`, which is to hold all repositories, and yields the variables that it needs."""
    write_program(scratch / "git.exe", Path(__file__).with_name("git_client.py").read_text())
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), GitCall) as server:
        server.key = secrets.token_hex()
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever).start()
        try:
            yield {"GIT_BRIDGE": f"{server.server_address[1]} {server.key} {scratch}"}
        finally:
            server.shutdown()
