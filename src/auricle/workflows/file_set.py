"""Files that a command writes as a set, and replaces as a set."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from auricle.core import InputError
from auricle.io.files import atomic, file_digest
from auricle.workflows.outputs import WORK


class FileSet:
    """The files that match `patterns` in a folder. Adding the first deletes those of the command's last run.

    Checksums tell them from the user's own files and edits, for which the folder is refused with nothing deleted.
    """

    def __init__(self, folder: str | Path, command: str, patterns: Sequence[str], record: str = "") -> None:
        self._folder = Path(folder)
        self._record = self._folder / WORK / f"{record or command.replace(' ', '-')}.sha256"
        self._command, self._patterns = command, patterns
        self._earlier()
        try:
            self._record.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder} cannot be made into a folder ({error.strerror})") from error
        self._started = False

    def holds(self, path: Path) -> bool:
        return path.resolve() in {each.resolve() for each in self._earlier()}

    @contextmanager
    def adding(self, name: str) -> Iterator[Path]:
        """Yield a path to write to. The file is recorded before it appears, so a killed run leaves no stranger."""
        if not self._started:
            for path in self._earlier():  # looked at again, since the work in between may have taken hours
                path.unlink()
            self._record.write_text("")
            self._started = True
        with atomic(self._folder / name) as temporary:
            yield temporary
            with self._record.open("a", encoding="utf-8") as record:
                record.write(_line(temporary, name) + "\n")

    @contextmanager
    def staged(self) -> Iterator[Path]:
        """Yield an empty folder, whose files then become the set. So a run that fails leaves the last one's whole."""
        stage = self._record.with_suffix(".staged")
        shutil.rmtree(stage, ignore_errors=True)  # that of a run that was killed
        stage.mkdir()
        try:
            yield stage
            folders = {path.parent for path in self._earlier()} - {self._folder}
            for path in sorted(path for path in stage.rglob("*") if path.is_file()):
                with self.adding(path.relative_to(stage).as_posix()) as temporary:
                    shutil.move(path, temporary)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
        for folder in folders:
            with suppress(OSError):  # it goes only if it is empty
                os.removedirs(folder)

    def _earlier(self) -> list[Path]:
        ours = set(self._record.read_text("utf-8", "replace").splitlines()) if self._record.is_file() else set()
        matches = {path for pattern in self._patterns for path in self._folder.glob(pattern)}
        found = sorted(path for path in matches if not path.is_relative_to(self._record.parent))
        for path in found:
            if not path.is_file() or _line(path, path.relative_to(self._folder).as_posix()) not in ours:
                raise InputError(
                    f"{path} was not written by `auricle {self._command}`, or was changed since; "
                    "move it or choose another folder"
                )
        return found


def _line(path: Path, name: str) -> str:
    return f"{file_digest(path)}  {name}"
