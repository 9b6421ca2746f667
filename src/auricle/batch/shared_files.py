"""Making sure that another machine has the very files that this one has."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISDIR

from auricle.core import AuricleError

TIME_STEP_SECONDS = 2  # the coarsest that a file system keeps


@dataclass(frozen=True)
class Sighting:
    """A file's size and time, or a folder's presence. Reading the bytes would send the whole archive through here."""

    path: str
    size: int
    changed: float

    @classmethod
    def of(cls, path: Path) -> Sighting | None:
        try:
            status = path.stat()
        except OSError, ValueError:
            return None
        if not os.access(path, os.R_OK):
            return None
        return cls(str(path), 0, 0) if S_ISDIR(status.st_mode) else cls(str(path), status.st_size, status.st_mtime)


def sightings(paths: Iterable[Path]) -> tuple[Sighting, ...]:
    """For a file that is not there, which a task may be about to write, its folder is what must be shared."""
    found = (Sighting.of(path) or Sighting.of(path.parent) for path in map(Path.absolute, paths))
    return tuple(dict.fromkeys(each for each in found if each))


def require_same(theirs: Iterable[Sighting]) -> None:
    for expected in theirs:
        found = Sighting.of(Path(expected.path))
        if found is None:
            fault = f"it cannot read {expected.path}"
        elif found.size != expected.size or abs(found.changed - expected.changed) > TIME_STEP_SECONDS:
            fault = f"its {expected.path} has another size or date, so is another file or has just changed"
        else:
            continue
        raise AuricleError(f"{fault}; every worker needs the same files, at the same paths, as the command has")
