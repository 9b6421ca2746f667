"""The files beside a SOFA file that is being made."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from auricle.batch.store import Store
from auricle.core import InputError
from auricle.workflows.single_file import require_free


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
        require_free(self.sofa, *given)
        require_free(self.picture, *given)

    def delete_work(self) -> None:
        Store(self.work).delete_unused()
        with suppress(OSError):  # something else was put there
            self.work.rmdir()
