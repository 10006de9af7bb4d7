"""The registry. Where several projects share a folder, the earliest here is the main one."""

from checks.ecosystem import Ecosystem
from checks.ecosystems import go, nodejs, python, rust

ECOSYSTEMS: tuple[Ecosystem, ...] = (
    rust.ECOSYSTEM,
    go.ECOSYSTEM,
    python.ECOSYSTEM,
    nodejs.ECOSYSTEM,
)
