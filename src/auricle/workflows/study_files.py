"""What `study` returns, and its output folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from auricle.acoustics.hrtf import Hrtf
from auricle.io.archives import to_arrays, write_arrays
from auricle.io.meshes import write_surface
from auricle.io.sofa import write_sofa
from auricle.io.tables import write_table
from auricle.model.study_results import SENSITIVITY_FILE, SHAPES_FILE, SOUNDS_FILE, STUDY_FILE, StudyResults
from auricle.report.microphones import write_microphone_picture
from auricle.report.page import REPORT_FILE
from auricle.workflows.file_set import FileSet
from auricle.workflows.head import EarMesh
from auricle.workflows.study_design import MEAN, Design, shape_name
from auricle.workflows.wearer import Head

PICTURE = "microphones.png"
OUTPUTS = (
    *(
        f"{folder}/{stem}*.{suffix}"
        for folder, suffix in (("heads", "ply"), ("ears", "ply"), ("sofa", "sofa"))
        for stem in (MEAN, "mode[0-9]")
    ),
    *("spectral_difference.csv", "noise_floor.csv", "sensitivity.csv", STUDY_FILE),
    *(SHAPES_FILE, SOUNDS_FILE, SENSITIVITY_FILE, REPORT_FILE),
)


@dataclass(frozen=True, eq=False)
class Study:
    """`hrtfs` are by the names of their files, such as "mean" and "mode1_sd-2"."""

    results: StudyResults
    hrtfs: dict[str, Hrtf]

    @property
    def table(self) -> dict[tuple[int, float], float]:
        """The paper's table 1: for each mode and weight, the spectral difference from the mean ear in dB."""
        sounds = self.results.sounds
        return {
            (mode, sd): db
            for mode, row in zip(self.results.modes.tolist(), sounds.differences.tolist(), strict=True)
            for sd, db in zip(sounds.weights.tolist(), row, strict=True)
            if sd
        }

    @property
    def noise_floor(self) -> float:
        return self.results.sounds.noise_floor

    @property
    def band(self) -> tuple[float, float]:
        low, high = self.results.sounds.frequencies[[0, -1]].tolist()
        return low, high

    @property
    def ranking(self) -> dict[int, float]:
        """All modes, the loudest first, with the difference in dB that one standard deviation is predicted to make."""
        if (found := self.results.sensitivity) is None:
            return {}
        return {index + 1: float(found.by_mode[index]) for index in found.loudest_first.tolist()}


class StudyFiles:
    """An earlier study's files in the folder stay until the new one is finished, but for the picture."""

    def __init__(self, folder: Path, head: Head) -> None:
        self._files = FileSet(folder, "study", OUTPUTS, [head])
        self._picture = FileSet(folder, "study", [PICTURE], record="study-picture")
        self.work = self._files.work_folder()

    def write_picture(self, mean: EarMesh) -> None:
        with self._picture.staged() as stage:
            write_microphone_picture(stage / PICTURE, [mean])

    def write(self, study: Study, meshes: Mapping[str, EarMesh], design: Design) -> None:
        from auricle.report.study_report import write_study_report  # here, since Matplotlib loads slowly

        with self._files.staged() as stage:
            for name, mesh in meshes.items():
                write_surface(stage / f"heads/{name}.ply", mesh.surface)
            for name, hrtf in study.hrtfs.items():
                write_sofa(stage / f"sofa/{name}.sofa", hrtf, design.band.sampling_rate)
            self._write_ears(stage, study.results)
            self._write_tables(stage, study)
            write_arrays(stage / STUDY_FILE, to_arrays(study.results))
            write_study_report(stage, design.paint)

    def _write_ears(self, folder: Path, results: StudyResults) -> None:
        ears = {
            shape_name(mode, sd): vertices
            for mode, row in zip(results.modes.tolist(), results.shapes.vertices, strict=True)
            for sd, vertices in zip(results.shapes.weights.tolist(), row, strict=True)
            if np.isfinite(vertices).all()
        }
        for name, vertices in ears.items():
            write_surface(folder / f"ears/{name}.ply", results.shapes.mean.with_vertices(vertices))

    def _write_tables(self, folder: Path, study: Study) -> None:
        shares = study.results.shares.tolist()
        tables: dict[str, tuple[Sequence[str], Sequence[Sequence[object]]]] = {
            "spectral_difference.csv": (
                ("mode", "sd", "db"),
                [(mode, f"{sd:g}", round(db, 3)) for (mode, sd), db in study.table.items()],
            ),
            "noise_floor.csv": (("db", "low_hz", "high_hz"), [(round(study.noise_floor, 3), *study.band)]),
            "sensitivity.csv": (
                ("rank", "mode", "db", "share"),
                [
                    (rank, mode, round(db, 3), shares[mode - 1])
                    for rank, (mode, db) in enumerate(study.ranking.items(), 1)
                ],
            ),
        }
        for name, (columns, rows) in tables.items():
            if rows:
                write_table(folder / name, columns, rows)
