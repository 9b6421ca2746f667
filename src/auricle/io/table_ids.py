"""Matching the ids in a user's table to those of the files."""

import re
import unicodedata
from pathlib import Path

from auricle.core import InputError
from auricle.io.meshes import SHAPE_SUFFIXES
from auricle.io.specimen_files import IMAGE_SUFFIXES, LANDMARK_SUFFIXES

_SUFFIXES = (".mrk.json", *SHAPE_SUFFIXES, *IMAGE_SUFFIXES, *LANDMARK_SUFFIXES)


def respelt(table: str | Path, rows: dict[str, dict[str, str]], known: set[str]) -> dict[str, dict[str, str]]:
    """Each row under the id that it means, where only one id that lacks a row could be meant."""
    exact = {name: name if name in known else _without_suffix(name) for name in rows}
    lacking: dict[str, list[str]] = {}
    for scan_id in known - set(exact.values()) if not known.issuperset(exact.values()) else ():
        lacking.setdefault(_loosely(scan_id), []).append(scan_id)
    spelt: dict[str, str] = {}
    for name, bare in exact.items():
        meant = [] if bare in known else lacking.get(_loosely(bare), [])
        scan_id = meant[0] if len(meant) == 1 else bare
        if spelt.setdefault(scan_id, name) != name:
            raise InputError(f"{table}: the ids {spelt[scan_id]!r} and {name!r} both name {scan_id!r}")
    return {scan_id: rows[name] for scan_id, name in spelt.items()}


def _without_suffix(name: str) -> str:
    return next((name[: -len(suffix)] for suffix in _SUFFIXES if name.lower().endswith(suffix)), name)


def _loosely(name: str) -> str:
    """Without what gets lost on the way to a spreadsheet: case, a number's zeros, and a Mac's or Windows's spelling."""
    return re.sub(r"^0+(?=\d+$)", "", unicodedata.normalize("NFC", name).casefold().replace("\\", "/"))
