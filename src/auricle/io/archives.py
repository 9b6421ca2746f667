"""Frozen dataclasses as one .npz file, with no pickles."""

import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from auricle.core import InputError
from auricle.io.files import atomic
from auricle.io.limits import MOST_UNPACKED

Arrays = dict[str, NDArray[Any]]

# A None is written down, so that a lost entry is never taken for one. No field can have this name.
NONE = "None"
DTYPE_KINDS = {float: "f", int: "iu", bool: "b", str: "U"}


@dataclass(frozen=True)
class _Format:
    format_version: int


def to_arrays(value: Any) -> Arrays:
    """A dataclass's fields under dotted names, such as "template.vertices".

    A field may be an array, a float, int, bool, str, Literal of str, tuple[str, ...] or dataclass, each `| None`.
    It may also be a tuple of dataclasses, stored as "clusters.0/members" and so on. An empty one has no entry.
    """
    return _flatten(value, type(value), "")


def from_arrays[Record](cls: type[Record], arrays: Mapping[str, NDArray[Any]]) -> Record:
    """Undo `to_arrays`, through the constructors. Other entries are ignored; a missing or odd one is an InputError."""
    return _rebuild(cls, arrays, "")


def versioned(value: Any, version: int) -> Arrays:
    """`to_arrays`, with the version of the file's format."""
    return to_arrays(_Format(version)) | to_arrays(value)


def from_versioned[Record](cls: type[Record], arrays: Arrays, version: int, path: str | Path) -> Record:
    """Undo `versioned`, for the arrays of the file at `path`, which any InputError names."""
    try:
        if (found := from_arrays(_Format, arrays).format_version) != version:
            raise InputError(f"it has format version {found}, and this auricle reads {version}")
        return from_arrays(cls, arrays)
    except InputError as error:
        raise InputError(f"{path} cannot be used: {error}") from None


def write_arrays(path: str | Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    # Not np.savez, which takes entries named "file" or "allow_pickle" for its own arguments.
    with atomic(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, np.asarray(array), allow_pickle=False)


def read_arrays(path: str | Path) -> Arrays:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            if (size := sum(entry.file_size for entry in entries)) > MOST_UNPACKED * Path(path).stat().st_size:
                raise ValueError(f"it would unpack to {size:,} bytes, over {MOST_UNPACKED} times its own size")
            return {entry.filename.removesuffix(".npy"): _read_entry(archive, entry) for entry in entries}
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is damaged or is not an .npz file: {error}") from error


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> NDArray[Any]:
    with archive.open(entry) as file:
        content = BytesIO(
            file.read(entry.file_size)
        )  # whole, which verifies its checksum before its header is believed
    # NumPy allocates what the header claims before it reads any of it.
    first = np.lib.format.read_magic(content) == (1, 0)
    shape, _, kind = (np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0)(content)
    if not kind.hasobject and math.prod(shape) * max(kind.itemsize, 1) > entry.file_size:
        raise ValueError(f"{entry.filename} cannot hold the {math.prod(shape):,} values that it declares")
    content.seek(0)
    return np.lib.format.read_array(content, allow_pickle=False)


def _flatten(value: Any, hint: Any, name: str) -> Arrays:
    hint, optional = _without_none(hint)
    if value is None:
        if not optional:
            raise TypeError(f"{name} is None, which its type does not allow")
        return {_join(name, NONE): np.array(True)}
    if isinstance(hint, type) and is_dataclass(hint):
        arrays: Arrays = {}
        for field, field_hint in _field_hints(hint).items():
            arrays |= _flatten(getattr(value, field), field_hint, _join(name, field))
        return arrays
    if _listed_class(hint):
        items = (to_arrays(item).items() for item in value)
        return {f"{name}.{number}/{key}": array for number, item in enumerate(items) for key, array in item}
    if _is_array(hint):
        return {name: np.array(value, order="C")}
    if hint == tuple[str, ...] or get_origin(hint) is Literal:
        return {name: np.array(value, dtype=str)}
    if hint in DTYPE_KINDS:
        return {name: np.array(hint(value))}
    raise TypeError(f"{name or 'a value'} of type {hint} cannot be stored")


def _rebuild(hint: Any, arrays: Mapping[str, NDArray[Any]], name: str) -> Any:
    hint, optional = _without_none(hint)
    if optional and _join(name, NONE) in arrays:
        return None
    if isinstance(hint, type) and is_dataclass(hint):
        values = {field: _rebuild(inner, arrays, _join(name, field)) for field, inner in _field_hints(hint).items()}
        try:
            return hint(**values)
        except ValueError as error:
            raise InputError(f"{name or hint.__name__} is not valid: {error}") from error
    if cls := _listed_class(hint):
        return tuple(_rebuild(cls, item, "") for item in _items(arrays, name))
    if name not in arrays:
        raise InputError(f"{name} is missing")
    array = arrays[name]
    if _is_array(hint):
        return array
    if hint == tuple[str, ...] and array.ndim == 1 and array.dtype.kind == "U":
        return tuple(array.tolist())
    if array.ndim == 0 and get_origin(hint) is Literal and array.item() in get_args(hint):
        return array.item()
    if array.ndim == 0 and array.dtype.kind in DTYPE_KINDS.get(hint, ""):
        return array.item()
    raise InputError(f"{name} should be {hint.__name__ if hint in DTYPE_KINDS else hint}, not {array!r}")


def _listed_class(hint: Any) -> Any:
    """X for `tuple[X, ...]`, if it is a dataclass; otherwise None."""
    inner = get_args(hint)
    return inner[0] if get_origin(hint) is tuple and inner[1:] == (...,) and is_dataclass(inner[0]) else None


def _items(arrays: Mapping[str, NDArray[Any]], name: str) -> list[Arrays]:
    """The entries of each item of a tuple. One that is lost before the last is left empty."""
    items: dict[str, Arrays] = {}
    for entry in arrays:
        if entry.startswith(f"{name}."):
            number, _, key = entry.removeprefix(f"{name}.").partition("/")
            items.setdefault(number, {})[key] = arrays[entry]
    return [items.get(str(number), {}) for number in range(len(items))]


@cache
def _field_hints(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls)
    return {field.name: hints[field.name] for field in fields(cls) if field.init}


def _without_none(hint: Any) -> tuple[Any, bool]:
    """X and True for `X | None`; otherwise the hint and False."""
    others = [option for option in get_args(hint) if option is not NoneType]
    return (others[0], True) if get_origin(hint) is UnionType and len(others) == 1 else (hint, False)


def _is_array(hint: Any) -> bool:
    return (get_origin(hint) or hint) in (np.ndarray, NDArray)


def _join(parent: str, field: str) -> str:
    return f"{parent}.{field}" if parent else field
