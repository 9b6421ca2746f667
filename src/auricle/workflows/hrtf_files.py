"""The files beside a SOFA file that is being made."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from auricle.batch.store import Store
from auricle.core import InputError


@dataclass(frozen=True)
class HrtfFiles:
    sofa: Path

    def __post_init__(self) -> None:
        if self.sofa.suffix.lower() != ".sofa":
            raise InputError(f"{self.sofa}: the output's name must end in .sofa")

    @property
    def picture(self) -> Path:
        return self.sofa.with_name(f"{self.sofa.stem}_microphones.png")

    @property
    def work(self) -> Path:
        return self.sofa.with_name(f".{self.sofa.name}.work")

    def require_free(self, *given: object) -> None:
        """`given` is what the command reads, of which only files can be overwritten."""
        inputs = [Path(each) for each in given if isinstance(each, str | Path)]
        for path in (self.sofa, self.picture):
            if path.is_dir():
                raise InputError(f"{path} is a folder; choose another output file")
            if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
                raise InputError(f"{path} is an input, and would be overwritten; choose another output file")

    def delete_work(self) -> None:
        Store(self.work).delete_unused()
        with suppress(OSError):  # something else was put there
            self.work.rmdir()
