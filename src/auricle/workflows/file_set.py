"""Files that a command writes as a set, and replaces as a set."""

import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from auricle.core import InputError
from auricle.io.files import atomic, file_digest

WORK = ".auricle"
RECORD = ".sha256"
DATED = (".sofa",)  # these hold the time of writing, so no two runs give the same bytes
_ESCAPES, _UNESCAPES = str.maketrans("\n\r", "\0\1"), str.maketrans("\0\1", "\n\r")  # a name must keep to its line

Digests = dict[str, str]  # by a file's path within the folder

log = logging.getLogger(__name__)


class FileSet:
    """A command's results in a folder: the files that it wrote there last, and any that match `patterns`.

    Checksums tell them from the user's own files and edits, for which the folder is refused, as it is if one of them is
    among the `inputs`. Results that differ from the new ones are moved to `.auricle/replaced/`, with a warning. Without
    `keep`, which is for what a seed or a survey's ledger gives again, there is only the warning.
    """

    def __init__(
        self,
        folder: str | Path,
        command: str,
        patterns: Sequence[str],
        inputs: Iterable[object] = (),
        *,
        keep: bool = True,
        record: str = "",
    ) -> None:
        self._folder, self._command, self._patterns, self._keep = plain(folder), command, patterns, keep
        self._name = record or command.replace(" ", "-")
        self._record = self._folder / WORK / f"{self._name}{RECORD}"
        require_no_input(self._present(), inputs)
        if (self._folder / WORK / self._name).is_dir() and not self._record.exists():
            self._write_record(_digests(self._folder, self._present()))  # `fit` and `project` once kept none
        self._earlier()
        try:
            self._record.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder} cannot be made into a folder ({error.strerror})") from error

    def work_folder(self) -> Path:
        """Where the command keeps its finished calls, from which it resumes."""
        if not self._record.exists():
            self._record.touch()
        work = self._folder / WORK / self._name
        work.mkdir(exist_ok=True)
        return work

    @contextmanager
    def staged(self) -> Iterator[Path]:
        """Yield an empty folder, whose files then become the set. So a run that fails leaves the last one's whole."""
        self._delete_dead_stages()
        stage = self._record.with_suffix(f".staged-{os.getpid()}")
        stage.mkdir()
        try:
            yield stage
            self._replace_with(stage)
        finally:
            shutil.rmtree(stage, ignore_errors=True)

    def _replace_with(self, stage: Path) -> None:
        """Whichever step a run is killed at, each file in the folder is in the record, so the next run goes ahead."""
        new = _digests(stage, sorted(stage.rglob("*")))
        earlier = self._earlier(new)  # looked at again, since the work in between may have taken hours
        if any(new.get(name) != digest for name, digest in earlier.items() if not name.endswith(DATED)):
            self._set_aside(list(earlier))
        for name in earlier:
            (self._folder / name).unlink(missing_ok=True)
        self._write_record(new)
        for name in new:
            with atomic(self._folder / name) as temporary:  # a sub-folder may be a link to another disk
                shutil.move(stage / name, temporary)
        for folder in sorted({parent for name in earlier for parent in Path(name).parents[:-1]}, reverse=True):
            with suppress(OSError):  # it goes only if it is empty
                (self._folder / folder).rmdir()

    def _set_aside(self, names: Sequence[str]) -> None:
        what = "the results" if names[1:] else f"the {names[0]}"
        told = f"{self._folder} held {what} of an earlier `auricle {self._command}`"
        if not self._keep:
            log.warning("%s, now replaced", told)
            return
        places = (self._folder / WORK / "replaced" / f"{self._name}-{number}" for number in count(1))
        place = next(each for each in places if not each.exists())
        log.warning("%s, now moved to %s", told, place)
        for name in names:
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self._folder / name, place / name)

    def _present(self, names: Iterable[str] = ()) -> list[Path]:
        """What lies where the set does or, with these further names, will. A file where a folder must go is too."""
        matches = (path for pattern in self._patterns for path in self._folder.glob(pattern))
        # Hidden files are half-written ones, or a file manager's.
        found = {path for path in matches if not path.name.startswith(".") and self._record.parent not in path.parents}
        found |= {self._folder / name for name in (*_read_record(self._record), *names)}
        folders = {self._folder / each for name in (*self._patterns, *names) for each in Path(name).parents[:-1]}
        return sorted({path for path in found if path.exists()} | {path for path in folders if path.is_file()})

    def _earlier(self, names: Iterable[str] = ()) -> Digests:
        ours, present = _read_record(self._record), self._present(names)
        found = _digests(self._folder, present)
        for path in present:
            name = path.relative_to(self._folder).as_posix()
            if name not in found or name not in ours:
                fault = f"was not written by `auricle {self._command}`"
                if folder_holding(path):
                    raise InputError(f"{path} {fault}, and is among another command's results; choose another folder")
            elif found[name] != ours[name]:
                fault = f"was changed since `auricle {self._command}` wrote it"
            else:
                continue
            raise InputError(f"{path} {fault}; move it or choose another folder")
        return found

    def _write_record(self, digests: Digests) -> None:
        with atomic(self._record) as path:
            lines = (f"{digest}  {name}".translate(_ESCAPES) + "\n" for name, digest in digests.items())
            path.write_text("".join(lines), "utf-8", "surrogateescape")

    def _delete_dead_stages(self) -> None:
        """Those of runs that were killed. Another run may be writing to its own just now."""
        for stage in self._record.parent.glob(f"{self._name}.staged-[0-9]*"):
            from psutil import pid_exists  # here, since it is seldom needed

            process = int(stage.name.rpartition("-")[2])
            if process == os.getpid() or not pid_exists(process):
                shutil.rmtree(stage, ignore_errors=True)


def plain(path: str | Path) -> Path:
    """`new/../old` names nothing until writing has made the folder `new`, and then it names `old`."""
    return Path(path).resolve() if ".." in Path(path).parts and not Path(path).exists() else Path(path)


def require_no_input(results: Iterable[Path], inputs: Iterable[object]) -> None:
    """`inputs` are whatever the command was given, of which only files can be overwritten."""
    places = {_identity(path) for path in results} - {None}
    for given in inputs if places else ():
        if isinstance(given, str | Path) and _identity(Path(given)) in places:
            raise InputError(f"{given} is an input, and the results would replace it; write them elsewhere")


def folder_holding(path: Path) -> Path | None:
    """The folder of results that has this file as one of them."""
    place = path.resolve()
    for folder in place.parents:
        records = (folder / WORK).glob(f"*{RECORD}") if os.access(folder / WORK, os.R_OK | os.X_OK) else ()
        if any(place.relative_to(folder).as_posix() in _read_record(record) for record in records):
            return folder
    return None


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of a file: through links, and in another letter case."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return status.st_dev, status.st_ino


def _digests(folder: Path, paths: Iterable[Path]) -> Digests:
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in paths if path.is_file()}


def _read_record(path: Path) -> Digests:
    """A folder may come from anyone, so a name that leads out of it is passed over."""
    lines = path.read_text("utf-8", "surrogateescape").split("\n") if path.is_file() else []
    named = ((name.translate(_UNESCAPES), digest) for digest, _, name in (line.partition("  ") for line in lines))
    return {name: digest for name, digest in named if name and not Path(name).anchor and ".." not in Path(name).parts}
