"""Finished calls on disk, one file each."""

import re
from pathlib import Path

from auricle.core import InputError
from auricle.io.archives import Arrays, from_arrays, read_arrays, write_arrays

OWN_FILE = re.compile(r"[0-9a-f]{64}\.npz|\.partial-.*")


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._used: set[Path] = set()

    def load[Record](self, key: str, cls: type[Record]) -> Record | None:
        """The stored result; None if there is none or it is damaged."""
        try:
            return from_arrays(cls, read_arrays(self._use(key)))
        except InputError:
            return None

    def save(self, key: str, arrays: Arrays) -> None:
        write_arrays(self._use(key), arrays)

    def delete_unused(self) -> None:
        """Delete other runs' results and half-written files, and nothing else."""
        for path in set(self._folder.glob("*")) - self._used:
            if OWN_FILE.fullmatch(path.name):
                path.unlink(missing_ok=True)

    def _use(self, key: str) -> Path:
        path = self._folder / f"{key}.npz"
        self._used.add(path)
        return path
