"""The files beside a SOFA file that is being made."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from auricle.acoustics.hrtf import Hrtf
from auricle.batch.store import Store
from auricle.core import InputError
from auricle.io.sofa import write_sofa
from auricle.report.microphones import Ear, write_microphone_picture
from auricle.workflows.single_file import keeping_earlier, require_free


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

    def write_picture(self, ears: Sequence[Ear]) -> None:
        with keeping_earlier(self.picture):
            write_microphone_picture(self.picture, ears)

    def finish(self, hrtf: Hrtf, sampling_rate: float | None) -> None:
        """Write the SOFA file, and only then delete the solves that it was made from."""
        with keeping_earlier(self.sofa):
            write_sofa(self.sofa, hrtf, sampling_rate)
        Store(self.work).delete_unused()
        with suppress(OSError):  # something else was put there
            self.work.rmdir()
