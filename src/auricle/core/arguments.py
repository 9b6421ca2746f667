"""Telling a caller which argument is of the wrong kind, from the function's own annotations."""

import inspect
import os
from annotationlib import Format
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import is_dataclass
from functools import cache, wraps
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike

from auricle.core.errors import AuricleError, InputError

SIMPLE = {NoneType: "None", int: "a whole number", float: "a number", bool: "True or False", Callable: "a function"}
WORDS = SIMPLE | {str: "text", Path: "a path", np.ndarray: "an array of numbers"}
ACCEPTED: dict[Any, Any] = {int: Integral, float: Real, bool: (Integral, np.bool_), Path: (str, os.PathLike)}
PARTS = ("surface", "model", "points")  # what a result holds that the next function wants


def checked[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The function, raising an `InputError` that names an argument of the wrong kind, or out of range.

    Numbers, callbacks and auricle's own values are checked first, since some are not used until the work is done. The
    rest is looked at only if the call fails, so that whatever happens to work still does. An error that no argument
    explains is a bug.
    """
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)  # a method's class does not exist yet
    title = function.__qualname__.removesuffix(".__init__").rpartition(".")[2]
    kinds = {name: _kinds(parameter.annotation) for name, parameter in signature.parameters.items()}
    first = [name for name in kinds if all(map(_is_simple, kinds[name]))]

    def require_kinds(given: Mapping[str, Any], names: Iterable[str]) -> None:
        for name in names:
            if name in given and not _fits(value := given[name], own := kinds[name]):
                parts = [part for part in PARTS if hasattr(value, part) and _fits(getattr(value, part), own)]
                advice = f"; pass its .{parts[0]}" if parts else ""
                raise InputError(f"{title}: {name} must be {_wanted(own)}, not {_found(value)}{advice}")

    def bound(args: Any, kwargs: Any) -> inspect.BoundArguments | None:
        """None for a call that Python itself will explain."""
        try:
            return signature.bind(*args, **kwargs)
        except TypeError:
            return None

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Result:
        if first and (given := bound(args, kwargs)):
            for name, value in given.arguments.items():
                if isinstance(value, float) and value.is_integer() and int in kinds[name]:  # as in count=1e3
                    given.arguments[name] = int(value)
            require_kinds(given.arguments, first)
            _require_ranges(**given.arguments)
            args, kwargs = given.args, given.kwargs
        try:
            return function(*args, **kwargs)
        except (TypeError, ValueError, AttributeError, LookupError, StopIteration) as error:
            if not isinstance(error, AuricleError) and (given := bound(args, kwargs)):
                require_kinds(given.arguments, kinds)
            raise

    return call


def checked_fields[Class: type](cls: Class) -> Class:
    """The dataclass, with its constructor `checked`."""
    cls.__init__ = checked(cls.__init__)  # type: ignore[misc]
    return cls


@cache
def offered(value: Any) -> Any:
    """What `auricle.NAME` gives: a class as it is, and a function checked."""
    if not inspect.isfunction(value):
        return value
    function = checked(value)
    function.__module__ = "auricle"  # where pickle must look for it
    return function


def _require_ranges(seed: int | None = None, **_: Any) -> None:
    """For arguments that mean the same in every function."""
    if seed is not None and seed < 0:
        raise InputError("the seed cannot be negative")


def _kinds(hint: Any) -> list[Any]:
    """The alternatives of an annotation, with `np.ndarray` for all the ways to say an array."""
    options = get_args(hint) if get_origin(hint) is UnionType else (hint,)
    arrays = [option for option in options if str(getattr(option, "__module__", "")).startswith("numpy")]
    within = (*arrays, *get_args(ArrayLike)) if arrays else ()
    return [np.ndarray] * bool(arrays) + [option for option in options if option not in within]


def _is_simple(kind: Any) -> bool:
    origin = get_origin(kind) or kind
    return origin in SIMPLE or is_dataclass(origin)


def _fits(value: Any, kinds: list[Any]) -> bool:
    return any(_is(value, kind) for kind in kinds)


def _is(value: Any, kind: Any) -> bool:
    origin, inner = get_origin(kind) or kind, get_args(kind)
    if origin is Literal:
        return isinstance(value, str) and value in inner
    if origin is np.ndarray:
        return _are_numbers(value)
    if origin in (Any, inspect.Parameter.empty) or not isinstance(origin, type):
        return True
    if issubclass(origin, Mapping):
        return isinstance(value, Mapping) and all(
            _is(key, inner[0]) and _fits(item, _kinds(inner[1])) for key, item in value.items()
        )
    if issubclass(origin, Iterable) and inner:
        if not isinstance(value, Collection) or isinstance(value, str | Mapping) or getattr(value, "ndim", 1) == 0:
            return False
        any_length = origin is not tuple or inner[-1] is ...
        return (any_length or len(value) == len(inner)) and all(_fits(item, _kinds(inner[0])) for item in value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, str) and "\0" in value:  # as from the backslash of a Windows path
        return False
    return isinstance(value, ACCEPTED.get(origin, origin))


def _are_numbers(value: Any) -> bool:
    try:
        return np.asarray(value).dtype.kind in "biufc"
    except ValueError:  # rows of several lengths
        return False


def _wanted(kinds: list[Any]) -> str:
    return " or ".join(_in_words(kind) for kind in kinds if not (kind is str and Path in kinds))


def _in_words(kind: Any) -> str:
    origin, inner = get_origin(kind) or kind, get_args(kind)
    if origin is Literal:
        return " or ".join(map(repr, inner))
    if origin in WORDS:
        return WORDS[origin]
    if issubclass(origin, Mapping):
        return f"a dict by id (each {_wanted(_kinds(inner[1]))})"
    if issubclass(origin, Iterable) and inner:
        length = f" of {len(inner)}" if origin is tuple and inner[-1] is not ... else ""
        return f"a list{length} (each {_wanted(_kinds(inner[0]))})"
    return f"auricle.{origin.__name__}"


def _found(value: Any) -> str:
    if value is None or isinstance(value, str | Real):
        return f"{value!r:.60}"
    if isinstance(value, list | tuple | dict) and value:
        items = value.values() if isinstance(value, dict) else value
        if isinstance(value, dict) and (odd := [key for key in value if not isinstance(key, str)]):
            return f"a dict with the id {odd[0]!r:.60}, which is not text"
        return f"a {type(value).__name__} of {' and '.join(sorted({type(item).__name__ for item in items}))}"
    return f"this {type(value).__name__}"
