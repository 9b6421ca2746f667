"""Names for calls that change whenever the result could."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.io.files import file_digest

PACKAGE = Path(__file__).resolve().parents[1]


class CallKeys:
    """Hashes the calls of one task. An array or a file that they share is read once."""

    def __init__(self, task: Callable[..., Any]) -> None:
        self._task = _combine(_qualified_name(task), [code_digest(PACKAGE)])
        self._arrays: dict[int, tuple[NDArray[Any], bytes]] = {}  # holding the array keeps its id from being reused
        self._files: dict[tuple[Path, int, int, int], bytes] = {}

    def of(self, call: tuple[Any, ...]) -> str | None:
        """The call's key; None if a path in it cannot be read, since nothing would then show a change."""
        try:
            return _combine("call", [self._task, self._digest(call)]).hex()
        except OSError:
            return None

    def _digest(self, value: Any) -> bytes:
        if isinstance(value, np.ndarray):
            if id(value) not in self._arrays:
                self._arrays[id(value)] = value, _array_digest(value)
            return self._arrays[id(value)][1]
        if isinstance(value, np.generic):
            return _array_digest(np.asarray(value))
        if value is None or isinstance(value, int | float | complex | str):
            return _combine(repr(value), [])
        if isinstance(value, Path):
            return _combine(f"file {value.name!r}", [self._file_digest(value)])
        if isinstance(value, tuple | list):
            return _combine(_qualified_name(type(value)), map(self._digest, value))
        if is_dataclass(value):
            return _combine(_qualified_name(type(value)), (self._digest(getattr(value, f.name)) for f in fields(value)))
        raise TypeError(f"an argument of type {type(value).__name__} cannot be hashed by its content")

    def _file_digest(self, path: Path) -> bytes:
        if not path.is_file():  # reading a pipe would take its bytes from the task
            raise FileNotFoundError(path)
        # The times never enter a key. They only say when a file must be read again.
        status = path.stat()
        version = path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if version not in self._files:
            self._files[version] = bytes.fromhex(file_digest(path))
        return self._files[version]


@cache
def code_digest(package: Path) -> bytes:
    sources = sorted(package.rglob("*.py"))
    return _combine("code", (_combine(path.relative_to(package).as_posix(), [path.read_bytes()]) for path in sources))


def _array_digest(array: NDArray[Any]) -> bytes:
    if array.dtype.hasobject:
        raise TypeError("an array of objects cannot be hashed by its content")
    return _combine(f"array {array.dtype.str} {array.shape}", [array.tobytes()])


def _combine(label: str, parts: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256(label.encode() + b"\0")
    for part in parts:
        digest.update(part)
    return digest.digest()


def _qualified_name(named: Any) -> str:
    return f"{named.__module__}.{named.__qualname__}"
