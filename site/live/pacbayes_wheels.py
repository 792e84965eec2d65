"""Import from wheels that are not installed, and only what is needed. Most of a wheel never is."""

import ctypes
import io
import re
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType
from typing import Any
from zipfile import ZipFile

_MODULE = re.compile(r"([\w/]+?)(?:/__init__)?\.(?:py|(?:cpython-[\w-]+\.)?so)")
_SHARED = re.compile(r"lib\w+\.so")
#: Files for compilers and type checkers, and a kind of font that matplotlib would parse in vain.
_UNUSED = (".h", ".pxd", ".pyi", ".pyx", ".afm")
HOME = sysconfig.get_path("purelib")
#: From a module's path, the checksum of its source and a way to read that, to its code.
Compiler = Callable[[str, int, Callable[[], bytes]], CodeType]


class Packed(SourceFileLoader):
    """Leaves a module's source in its wheel, for a compiler or a traceback that asks for it."""

    def __init__(self, name: str, wheel: ZipFile, path: str, compiler: Compiler) -> None:
        super().__init__(name, f"{HOME}/{path}")
        self.wheel, self.entry, self.compiler = wheel, wheel.getinfo(path), compiler

    def get_data(self, path: str) -> bytes:
        return self.wheel.read(path.removeprefix(f"{HOME}/"))

    def get_code(self, name: str) -> CodeType:
        return self.compiler(self.path, self.entry.CRC, lambda: self.get_data(self.path))


class Wheels:
    def __init__(self, wheels: Iterable[bytes], compiler: Compiler) -> None:
        self.compiler = compiler
        self.modules: dict[str, tuple[ZipFile, str]] = {}
        self.data: dict[str, list[tuple[ZipFile, str]]] = defaultdict(list)
        for wheel in (ZipFile(io.BytesIO(content)) for content in wheels):
            for path in wheel.namelist():
                if _SHARED.fullmatch(path):
                    link(path, wheel.read(path))
                elif ".dist-info/METADATA" in path:
                    unpack(wheel, path)
                elif module := _MODULE.fullmatch(path):
                    self.modules[module[1].replace("/", ".")] = wheel, path
                elif not path.endswith(("/", *_UNUSED)):
                    self.data[path.partition("/")[0]].append((wheel, path))
        self.folders = {name.rpartition(".")[0] for name in self.modules}

    def find_spec(self, name: str, *details: Any) -> ModuleSpec | None:
        for wheel, path in self.data.pop(name, []):
            unpack(wheel, path)
        if name not in self.modules:
            return ModuleSpec(name, None, is_package=True) if name in self.folders else None
        wheel, path = self.modules[name]
        if path.endswith(".so"):
            return spec_from_file_location(name, unpack(wheel, path))
        return spec_from_file_location(name, loader=Packed(name, wheel, path, self.compiler))


def unpack(wheel: ZipFile, path: str) -> Path:
    target = Path(HOME, path)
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
