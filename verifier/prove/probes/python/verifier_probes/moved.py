"""Makes a copy of the project import itself, where an editable install would lead it back to the original."""

from __future__ import annotations

import importlib.util
import os
import site
import sys
from importlib.machinery import ModuleSpec
from typing import Any

from . import probe

ROOT, COPY = probe.SETTINGS["moved"]
# An environment may lie within the project, or be the project's own folder.
_LIBRARIES = (os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages())
_INSTALLED = tuple(f"{os.path.realpath(folder)}/" for folder in _LIBRARIES)


def place_of(path: str) -> str:
    real = os.path.realpath(path)
    is_projects = f"{real}/".startswith(f"{ROOT}/") and not f"{real}/".startswith((*_INSTALLED, f"{COPY}/"))
    return COPY + real[len(ROOT) :] if is_projects else path


class Finder:
    """Some editable installs add no folder to the path, but a finder that knows where each package is."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = (finder for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :] if hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if not (spec and spec.has_location and spec.origin) or place_of(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(place_of(spec.origin)):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return importlib.util.spec_from_file_location(name, place_of(spec.origin))


def install() -> None:
    sys.path[:] = map(place_of, sys.path)
    sys.meta_path.insert(0, Finder)
