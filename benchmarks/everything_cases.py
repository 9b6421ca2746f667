"""What everything.py times, in the order in which it does so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np
from everything_inputs import NUDGE, SEED, Inputs

import auricle


@dataclass(frozen=True)
class Command:
    """`verb` is the public function that does its work. `arguments` takes the inputs, and a folder to write in.

    One that has no input to enlarge, or takes too long, may go without the large run or a second small one.
    """

    verb: str
    sizes: str
    arguments: Callable[[Inputs, Path], Sequence[object]]
    scales: bool = True
    repeats: bool = True


@dataclass(frozen=True)
class Function:
    """`call` takes the inputs and a folder to write in, and gives a call that can be pickled."""

    sizes: str
    call: Callable[[Inputs, Path], Callable[[], object]]
    scales = repeats = True


def _listed(frequencies: np.ndarray) -> str:
    return ",".join(f"{each:.0f}" for each in frequencies)


FACES, MODEL, DIRECTIONS = "20,000 faces", "a model of 3 ears", "1,000 directions"
SPECIMENS, OUTLINES = "200 specimens of 30 landmarks", "100 outlines of 200 points"

COMMANDS = {
    "check": Command("check", FACES, lambda given, out: [given.scan_file]),
    "synth ears": Command("synth_ears", "4 ears", lambda given, out: ["-o", out, "--people", 2 * given.scale]),
    "fit": Command("fit", "3 ears", lambda given, out: [*given.ears(3 * given.scale), "-o", out]),
    "match": Command("match", "ears with edges of 1.3 mm", lambda given, out: [*given.pair, "-o", out / "laid.ply"]),
    "project": Command(
        "project", "1 ear", lambda given, out: [given.output_of("fit"), *given.ears(given.scale, SEED + 1), "-o", out]
    ),
    "carry": Command("carry", MODEL, lambda given, out: [given.output_of("fit"), given.template_marks, "-o", out]),
    "shape": Command(
        "shape", MODEL, lambda given, out: [given.output_of("fit"), "--mode", 1, "--sd", 2, "-o", out / "shape.ply"]
    ),
    "sample": Command(
        "sample", "5 shapes", lambda given, out: [given.output_of("fit"), "--count", 5 * given.scale, "-o", out]
    ),
    "landmarks": Command(
        "landmarks", SPECIMENS, lambda given, out: [given.landmark_table, "--table", given.groups, "-o", out]
    ),
    "outlines": Command("outlines", OUTLINES, lambda given, out: [given.outline_table, "-o", out]),
    "similar": Command("similar", "100 outlines", lambda given, out: [given.output_of("outlines"), "o1"]),
    "synth impressions": Command(
        "synth_impressions", "20 scans", lambda given, out: ["-o", out, "--count", 20 * given.scale, "--seed", SEED]
    ),
    "survey": Command("survey", "20 scans", lambda given, out: [given.impressions, "-o", out]),
    "extract": Command("extract", "20 scans", lambda given, out: [given.output_of("survey"), "-o", out]),
    "synth head": Command("synth_head", "head and torso", lambda given, out: ["-o", out / "head.ply"], scales=False),
    "hrtf": Command(
        "simulate_hrtf",
        "one ear, 1 frequency, 2 kHz at most",
        lambda given, out: [
            *(given.head, "-o", out / "head.sofa", f"--left={given.microphone}"),
            *("--frequencies", _listed(np.linspace(2000, 200, given.scale))),
        ],
    ),
    "compare": Command("compare", DIRECTIONS, lambda given, out: [*given.sofas, "-o", out]),
    "personalize": Command(
        "personalize",
        "one scan, to 200 Hz",
        lambda given, out: [
            *(given.output_of("fit"), *given.ears(1, SEED + 1), "-o", out / "me.sofa"),
            *("--head", given.head, "--max-frequency", 200),
        ],
        scales=False,
        repeats=False,
    ),
    "study": Command(
        "study",
        "3 shapes, to 1 kHz",
        lambda given, out: [
            *(given.output_of("fit"), "-o", out, "--head", given.head),
            *("--modes", 1, "--sd", 1, "--max-frequency", 1000),
        ],
        scales=False,
        repeats=False,
    ),
    "demo": Command(
        "demo", "2 ears; 6 shapes, to 9 kHz", lambda given, out: [out, "--people", 1], scales=False, repeats=False
    ),
}


def _of_scan(function: Callable[..., object], *more: object) -> Function:
    return Function(FACES, lambda given, out: partial(function, given.scan, *more))


def _deforming(given: Inputs, out: Path) -> Callable[[], object]:
    controls = given.scan.vertices[:: len(given.scan.vertices) // 300]
    return partial(auricle.Deformation(controls, 0.01 * (controls - controls.mean(axis=0))).apply, given.scan)


def _warping(given: Inputs, out: Path) -> Callable[[], object]:
    marks = given.scan.vertices[:: len(given.scan.vertices) // 50]
    return partial(auricle.ThinPlateSpline.through(marks, marks + np.sin(marks / 5)).apply, given.scan)


FUNCTIONS = {
    "read_surface": Function(FACES, lambda given, out: partial(auricle.read_surface, given.scan_file)),
    "write_surface": Function(FACES, lambda given, out: partial(auricle.write_surface, out / "scan.ply", given.scan)),
    "read_scan": Function(FACES, lambda given, out: partial(auricle.read_scan, given.scan_file)),
    "read_scans": Function("3 ears", lambda given, out: partial(auricle.read_scans, given.ears(3 * given.scale))),
    "read_landmarks": Function(SPECIMENS, lambda given, out: partial(auricle.read_landmarks, given.landmark_table)),
    "write_landmark_table": Function(
        SPECIMENS, lambda given, out: partial(auricle.write_landmark_table, out / "all.csv", given.specimens)
    ),
    "write_landmarks": Function(
        "100 landmarks",
        lambda given, out: partial(auricle.write_landmarks, out / "a.mrk.json", auricle.Landmarks(given.points(100))),
    ),
    "read_outlines": Function(OUTLINES, lambda given, out: partial(auricle.read_outlines, given.outline_table)),
    "write_outline": Function(
        "2,000 points", lambda given, out: partial(auricle.write_outline, out / "outline.csv", given.long_outline)
    ),
    "read_sofa": Function(DIRECTIONS, lambda given, out: partial(auricle.read_sofa, given.sofas[0])),
    "write_sofa": Function(
        DIRECTIONS, lambda given, out: partial(auricle.write_sofa, out / "a.sofa", given.hrtf(), 48_000)
    ),
    "spectral_difference": Function(
        DIRECTIONS, lambda given, out: partial(auricle.spectral_difference, given.hrtf(), given.hrtf(1.1e-4))
    ),
    "icp": Function(FACES, lambda given, out: partial(auricle.icp, NUDGE.apply(given.scan), given.scan)),
    "procrustes": Function(SPECIMENS, lambda given, out: partial(auricle.procrustes, given.configurations)),
    "centroid_size": Function(SPECIMENS, lambda given, out: partial(auricle.centroid_size, given.configurations)),
    "estimate_missing": Function(SPECIMENS, lambda given, out: partial(auricle.estimate_missing, given.with_gaps)),
    "describe": Function(OUTLINES, lambda given, out: partial(auricle.describe, given.outlines, "zernike")),
    "measure_canal": _of_scan(auricle.measure_canal),
    "fourier_surface": _of_scan(auricle.fourier_surface),
    "curvature_extremes": _of_scan(auricle.curvature_extremes, 3),
    "height_extremes": _of_scan(auricle.height_extremes, (0, 0, 1)),
    "points_along": Function(FACES, lambda given, out: partial(auricle.points_along, given.scan, given.corners, 10)),
    "points_over": Function(FACES, lambda given, out: partial(auricle.points_over, given.scan, given.corners, 5)),
    # A class is timed by its constructor, or by the method that does most of its work.
    "Surface": Function(FACES, lambda given, out: partial(auricle.Surface, given.scan.vertices, given.scan.faces)),
    "Scan": Function(FACES, lambda given, out: partial(auricle.Scan, "scan", given.scan)),
    "Landmarks": Function("100 landmarks", lambda given, out: partial(auricle.Landmarks, given.points(100))),
    "Outline": Function("2,000 points", lambda given, out: partial(attrgetter("area"), given.long_outline)),
    "Transform": _of_scan(NUDGE.apply),
    "ThinPlateSpline": Function(f"50 landmarks, {FACES}", _warping),
    "Deformation": Function(f"300 momenta, {FACES}", _deforming),
    "Kernel": Function(
        "1,000 points, against 300",
        lambda given, out: partial(auricle.Kernel().matrix, given.points(1000), given.points(300)[:300]),
    ),
    "MatchOptions": _of_scan(auricle.MatchOptions().controls_on),
    "ShapeModel": Function(
        MODEL, lambda given, out: partial(auricle.ShapeModel.load, given.output_of("fit") / "model.npz")
    ),
    "Hrtf": Function(DIRECTIONS, lambda given, out: given.hrtf().dtf),
}
