"""Installs what the tests of Windows need: Wine, and into `.tools` Windows Python, its wheels and PowerShell."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from scripts.install_tools import TOOLS, install, install_with_micromamba

WINDOWS = TOOLS / "windows"
PYTHON = WINDOWS / "python/python.exe"
PYTHON_VERSION = "3.11"  # 3.12 asks WMI about the platform, which Wine 8 does not survive
WHEELS = WINDOWS / "wheels"
POWERSHELL = TOOLS / "powershell/bin/pwsh"  # the build for Linux: that for Windows runs no command in Wine 8
# Wine 8 lacks this library, from which Rust programs such as pydantic take their random numbers.
RANDOM_LIBRARY = "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
LOCK = Path(__file__).parents[1] / "hooks/requirements.lock"


def install_wine() -> None:
    if shutil.which("wine"):
        return
    if not shutil.which("apt-get"):
        sys.exit("These tests need Wine. Install it, and run them again.")
    apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
    print("Installing Wine", flush=True)
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "--no-install-recommends", "wine", "wine64", "binutils"], check=True)


def link_random_library() -> None:
    definition = WINDOWS / "random.def"
    definition.write_text(RANDOM_LIBRARY)
    library = PYTHON.with_name("bcryptprimitives.dll")
    subprocess.run(["ld", "-m", "i386pep", "--shared", "--entry=0", "-o", library, definition], check=True)


def main() -> None:
    if not shutil.which("micromamba"):
        sys.exit("These tests need micromamba, to get Windows Python and PowerShell.")
    WINDOWS.mkdir(parents=True, exist_ok=True)
    install_wine()
    install_with_micromamba("powershell", "powershell")
    pip = [sys.executable, "-m", "pip", "-qq"]
    for_windows = ["--only-binary=:all:", "--platform=win_amd64", f"--python-version={PYTHON_VERSION}"]
    create = ["micromamba", "create", "-y", "-q", "-c", "conda-forge", "--platform=win-64"]
    install(
        "windows",
        [*create, "-p", PYTHON.parent, f"python={PYTHON_VERSION}"],
        [*pip, "install", *for_windows, "--target", PYTHON.parent / "Lib/site-packages", "pip", "pytest", "colorama"],
    )
    link_random_library()
    subprocess.run([*pip, "download", *for_windows, f"--dest={WHEELS}", f"--requirement={LOCK}"], check=True)


if __name__ == "__main__":
    main()
