"""Giving all specimens the same landmarks in the same order."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from auricle.core import InputError, Landmarks
from auricle.io.landmark_formats.specimen import Specimen

Names = tuple[str, ...]


def matched(specimens: Mapping[str, Specimen], describe: Callable[[str], str]) -> dict[str, Landmarks]:
    """By name where there are names, and otherwise by position. `describe` tells where an id's specimen is."""
    _require_same({key: item.points.shape[1] for key, item in specimens.items()}, "{}D landmarks", describe)
    named = {key: item.names for key, item in specimens.items() if item.names}
    names, places = _common_names(named, describe) if named else ((), {})
    if len(named) < len(specimens):
        counts = {key: len(names) if item.names else len(item.points) for key, item in specimens.items()}
        _require_same(counts, "{} landmarks", describe)
        if any(order != sorted(order) for order in places.values()):
            unnamed = next(key for key in specimens if key not in named)
            raise InputError(f"{describe(unnamed)} has no landmark names, and the others list theirs in several orders")
    result = {}
    for key, item in specimens.items():
        points = item.points
        if item.names:
            points = np.full((len(names), points.shape[1]), np.nan)
            points[places[item.names]] = item.points
        names = names or Landmarks(points).names
        result[key] = Landmarks(points, names)
    return result


def _require_same(counts: dict[str, int], phrase: str, describe: Callable[[str], str]) -> None:
    usual = Counter(counts.values()).most_common(1)[0][0]
    if odd := [key for key, count in counts.items() if count != usual]:
        example = next(key for key, count in counts.items() if count == usual)
        more = f" ({len(odd) - 1} more differ)" if len(odd) > 1 else ""
        raise InputError(
            f"{describe(odd[0])} has {phrase.format(counts[odd[0]])}, but {example!r} has {phrase.format(usual)}{more}"
        )


def _common_names(named: dict[str, Names], describe: Callable[[str], str]) -> tuple[Names, dict[Names, list[int]]]:
    """All the names, and where each specimen's list of them goes among those."""
    lists = Counter(named.values())
    plain = cache(_plain)
    keys = {names: tuple(map(plain, names)) for names in lists}
    if any(len(set(own)) < len(own) for own in keys.values()):  # such as Po and po, which are different landmarks
        keys = {names: tuple(unicodedata.normalize("NFC", name) for name in names) for names in lists}
    spelling: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for names in sorted(lists, key=lambda names: (-len(names), -lists[names])):
        for key, name in zip(keys[names], names, strict=True):
            spelling.setdefault(key, key if key.isdecimal() else unicodedata.normalize("NFC", name))
            uses[key] += lists[names]
    # A landmark that a specimen does not list is missing; but a rare name is more likely a slip.
    needed = len(named) + (max(map(len, lists)) < len(spelling))
    for specimen, names in named.items():
        if len(set(keys[names])) < len(names):
            raise InputError(f"{describe(specimen)} has two landmarks of one name")
        if len(names) < min(3, len(spelling) / 2):
            raise InputError(f"{describe(specimen)} lists only {len(names)} of the landmarks; is its id misspelt?")
    if rare := {key for key in spelling if 2 * uses[key] < needed}:
        specimen, key = next((s, key) for s, names in named.items() for key in keys[names] if key in rare)
        raise InputError(
            f"{describe(specimen)} has a landmark {spelling[key]!r} that {len(named) - uses[key]} of the "
            f"{len(named)} specimens lack; correct its name, or list it in the others as missing"
        )
    numbered = all(key.isdecimal() for key in spelling)
    order = sorted(spelling, key=lambda key: (len(key), key)) if numbered else list(spelling)
    place = {key: index for index, key in enumerate(order)}
    return tuple(spelling[key] for key in order), {names: [place[key] for key in keys[names]] for names in lists}


def _plain(name: str) -> str:
    """The same for names that differ in letter case or in how an accent is stored, and for 1, 01 and 1.0."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return number[1] if (number := re.fullmatch(r"0*([1-9]\d*|0)([.,]0+)?", name)) else name
