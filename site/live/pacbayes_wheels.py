"""Unpack a wheel's module, or import one, only when it is first needed. Most never are."""

import ctypes
import io
import re
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any
from zipfile import ZipFile

_MODULE = re.compile(r"([\w/]+?)(?:/__init__)?\.(?:py|(?:cpython-[\w-]+\.)?so)")
_SHARED = re.compile(r"lib\w+\.so")
#: Files for compilers and type checkers, and a kind of font that matplotlib would parse in vain.
_UNUSED = (".h", ".pxd", ".pyi", ".pyx", ".afm")


class Wheels:
    def __init__(self, wheels: Iterable[bytes]) -> None:
        self.home = Path(sysconfig.get_path("purelib"))
        self.modules: dict[str, tuple[ZipFile, str]] = {}
        self.data: dict[str, list[tuple[ZipFile, str]]] = defaultdict(list)
        for wheel in (ZipFile(io.BytesIO(content)) for content in wheels):
            for path in wheel.namelist():
                if _SHARED.fullmatch(path):
                    link(path, wheel.read(path))
                elif ".dist-info/METADATA" in path:
                    self.unpack(wheel, path)
                elif module := _MODULE.fullmatch(path):
                    self.modules[module[1].replace("/", ".")] = wheel, path
                elif not path.endswith(("/", *_UNUSED)):
                    self.data[path.partition("/")[0]].append((wheel, path))
        self.folders = {name.rpartition(".")[0] for name in self.modules}

    def find_spec(self, name: str, *details: Any) -> ModuleSpec | None:
        for wheel, path in self.data.pop(name, []):
            self.unpack(wheel, path)
        if name in self.modules:
            return spec_from_file_location(name, self.unpack(*self.modules[name]))
        return ModuleSpec(name, None, is_package=True) if name in self.folders else None

    def unpack(self, wheel: ZipFile, path: str) -> Path:
        target = self.home / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(wheel.read(path))
        return target


def link(name: str, library: bytes) -> None:
    """Modules ask for it by its bare name, which only a file in the working folder has."""
    Path(name).write_bytes(library)
    ctypes.CDLL(name)
    Path(name).unlink()


class Later:
    """Stands for a module, which is imported when something in it is first used."""

    __spec__ = None

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self.__name__), attribute)


@contextmanager
def postponing(*names: str) -> Iterator[None]:
    """What is imported meanwhile gets stand-ins for these modules. A learner gets the real ones."""
    places = []
    for name in names:
        package, _, child = name.rpartition(".")
        place = vars(import_module(package)) if package else sys.modules
        place.setdefault(child, Later(name))
        places.append((place, child))
    yield
    for place, child in places:
        if isinstance(place[child], Later):
            del place[child]
