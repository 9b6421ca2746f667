"""Searching the folders that users name."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from auricle.core import InputError

Paths = str | Path | Sequence[str | Path]

ARCHIVES = (".zip", ".gz", ".7z", ".rar", ".tar")

log = logging.getLogger(__name__)


def as_list(paths: Paths) -> list[Path]:
    given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if odd := [path for path in given if not isinstance(path, str | os.PathLike)]:
        raise InputError(f"files and folders are named by their paths, and {type(odd[0]).__name__} is not one")
    return [Path(path) for path in given]


def in_words(paths: Paths) -> str:
    return ", ".join(map(str, as_list(paths))) or "an empty list of paths"


def require_there(path: Path) -> None:
    if not os.path.lexists(path):
        raise InputError(f"{path}: there is no such file or folder")


def warn_of_unread(paths: Iterable[Path], suffixes: tuple[str, ...]) -> None:
    """For files that seem meant as input, unless they were unpacked, or converted to one of the `suffixes`."""
    spellings = [*suffixes, *map(str.upper, suffixes)]

    def replaced(path: Path) -> bool:
        unpacked = [""] if path.suffix.lower() in ARCHIVES else []
        return any(path.with_suffix(each).exists() for each in unpacked + spellings)

    if lost := [path for path in paths if not replaced(path)]:
        which = f"{lost[0]} is" if len(lost) == 1 else f"{lost[0]} and {len(lost) - 1:,} more are"
        kinds = ", ".join(sorted({path.suffix.lower() for path in lost}))
        log.warning("%s left out: the files read here are %s, and not %s", which, ", ".join(suffixes), kinds)


def files_below(folder: Path, suffixes: tuple[str, ...], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """In order of name, without hidden files, lock files and auricle's own results."""
    if folder.resolve() in above:  # a link back up the tree
        return
    try:
        for entry in sorted(folder.iterdir()):
            if entry.name.startswith((".", "~$")) or entry.name == "__MACOSX":
                continue
            if entry.is_dir():
                if is_output(entry):
                    log.warning("%s holds results of auricle, so it is not searched", entry)
                else:
                    yield from files_below(entry, suffixes, (*above, folder.resolve()))
            elif entry.name.lower().endswith(suffixes):
                yield entry
    except OSError as error:
        raise InputError(f"{error.filename}: it cannot be searched ({error.strerror})") from error


def is_output(folder: Path) -> bool:
    """Whether auricle wrote this folder, whose results must not come back as input."""
    return (folder / "model.npz").is_file() or (folder / ".auricle").is_dir()
