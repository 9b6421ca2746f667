"""Times `auricle hrtf` beside Mesh2HRTF's NumCalc, and measures its accuracy on real heads. See docs/benchmarks.md."""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import igl
import numcalc
import numpy as np
from processes import run_command, timed, watched

import auricle
from auricle.acoustics.directions import to_spherical
from auricle.acoustics.hrtf import EARS, Hrtf
from auricle.acoustics.interpolation import decibels_apart
from auricle.io.sofa import read_sofa
from auricle.mesh.grading import checked_remesh

CORES = 2
GRADED = "tub_gradedL.ply"
SWEEP_HZ = np.arange(1, 201) * 100.0
UNSOLVED_CHECKS = 16
PUBLISHED_HZ = [3000, 7500, 12000]
DELAY_HZ = [300, 600, 900, 1200, 1500]
PIPELINE_HZ = [1000, 4000, 7000, 10000, 13000, 16000]
LARGE_FACES = 200_000


@dataclass
class Bench:
    heads: Path
    binary: Path | None
    scratch: Path

    @cached_property
    def reference(self) -> dict[str, np.ndarray]:
        """Its values are for exp(−iωt)."""
        with np.load(self.heads / "tub_gradedL_reference.npz") as arrays:
            return dict(arrays)

    @cached_property
    def microphones(self) -> dict[str, dict]:
        return json.loads((self.heads / "microphones.json").read_text())

    @cached_property
    def reference_directions(self) -> Path:
        path, rows = self.scratch / "directions.csv", to_spherical(self.reference["points_m"])
        np.savetxt(path, rows, delimiter=",", header="azimuth,elevation,distance", comments="")
        return path

    @cached_property
    def peer(self) -> tuple[np.ndarray, np.ndarray, float]:
        """NumCalc at the reference frequencies: values, each one's seconds, and the gigabytes held together."""
        head, face = auricle.read_surface(self.heads / GRADED), self.microphones[GRADED]["face"]
        projects = [
            (self.scratch / f"numcalc{frequency:g}", head, face, frequency, self.reference["points_m"])
            for frequency in self.reference["frequencies_hz"]
        ]
        for project in projects:
            numcalc.write_project(self.binary, *project)
        with ThreadPoolExecutor(CORES) as pool:
            seconds, gigabytes = watched(lambda: list(pool.map(lambda p: timed(self.binary, folder=p[0]), projects)))
        return np.array([numcalc.read_hrtf(*project) for project in projects]), np.array(seconds), gigabytes

    @property
    def peer_sweep_seconds(self) -> float:
        return np.interp(SWEEP_HZ, self.reference["frequencies_hz"], self.peer[1]).sum() / CORES

    def run(self, head: Path, *options: object, workers: int = CORES) -> tuple[Hrtf, float, float]:
        """The whole command, start-up and files included: its result, seconds and gigabytes."""
        out = self.scratch / "out.sofa"
        cost = run_command("hrtf", head, "-o", out, "--workers", workers, *options)
        return read_sofa(out), *cost

    def run_as_given(self, name: str, *options: object, directions: Path | None = None) -> tuple[Hrtf, float, float]:
        ear, point = self.microphones[name]["ear"], commas(self.microphones[name]["point_mm"])
        directions = directions or self.reference_directions
        return self.run(self.heads / name, "--no-remesh", f"--{ear}={point}", "--directions", directions, *options)


def commas(numbers: object) -> str:
    return ",".join(map(str, np.asarray(numbers).tolist()))


def percent_off(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return 100 * np.linalg.norm(values - reference.conj(), axis=-1) / np.linalg.norm(reference, axis=-1)


def row(label: str, numbers: object, digits: int = 2) -> None:
    print(f"  {label:<40}", *(f"{number:8.{digits}f}" for number in np.ravel(numbers)), flush=True)


def against_peer(seconds: float, gigabytes: float, peer_seconds: float, peer_gigabytes: float) -> None:
    print(f"  auricle: {seconds:.1f} s, {gigabytes:.2f} GB. NumCalc: {peer_seconds:.0f} s, {peer_gigabytes:.2f} GB.")
    print(f"  {peer_seconds / seconds:.1f} times as fast")


def eight(bench: Bench) -> None:
    """The reference frequencies on tub_gradedL. NumCalc's time is its total, shared evenly between the cores."""
    frequencies = bench.reference["frequencies_hz"]
    ours, seconds, gigabytes = bench.run_as_given(GRADED, "--frequencies", commas(frequencies))
    solvers = {"auricle": ours.values[0].T} | ({"NumCalc": bench.peer[0]} if bench.binary else {})
    row("Hz", frequencies, 0)
    for name, values in solvers.items():
        row(f"{name}, % from galerkin", percent_off(values, bench.reference["galerkin"]))
        row(
            f"{name}, % from galerkin_refined_8khz",
            percent_off(values[frequencies == 8000], bench.reference["galerkin_refined_8khz"]),
        )
    if bench.binary:
        row("NumCalc, seconds", bench.peer[1], 0)
        against_peer(seconds, gigabytes, bench.peer[1].sum() / CORES, bench.peer[2])
    else:
        print(f"  auricle: {seconds:.1f} s, {gigabytes:.2f} GB")


def sweep(bench: Bench) -> None:
    """200 frequencies on tub_gradedL. NumCalc's time is an estimate, interpolated from its eight timings."""
    ours, seconds, gigabytes = bench.run_as_given(GRADED)
    print(*(f"  {line}" for line in ours.record if line.startswith("Left ear")), sep="\n")
    solved = next(line for line in ours.record if line.startswith("Solved for")).split(":")[1].split()
    unsolved = np.setdiff1d(SWEEP_HZ, np.array(solved, dtype=float))
    checks = np.unique(unsolved[np.linspace(0, len(unsolved) - 1, UNSOLVED_CHECKS).astype(int)])
    direct = bench.run_as_given(GRADED, "--frequencies", commas(checks))[0]
    misses = decibels_apart(ours.at(checks).values[0].T, direct.values[0].T)
    print(f"  from direct solves at {len(checks)} others: {misses.mean():.3f} dB mean, {misses.max():.3f} at the worst")
    if bench.binary:
        against_peer(seconds, gigabytes, bench.peer_sweep_seconds, bench.peer[2])
    else:
        print(f"  auricle: {seconds:.1f} s, {gigabytes:.2f} GB")


def published(bench: Bench) -> None:
    """Both ears of two heads, against their published Mesh2HRTF results."""
    frequencies = DELAY_HZ + PUBLISHED_HZ
    row("Hz", PUBLISHED_HZ, 0)
    for name in ("P039", "P067_torso"):
        path = bench.heads / f"{name}.sofa"
        theirs, ours = read_sofa(path).at(frequencies).values, []
        for ear, values in zip(EARS, theirs, strict=True):
            mesh = f"{name}_graded{ear[0].upper()}.ply"
            ours.append(bench.run_as_given(mesh, "--frequencies", commas(frequencies), directions=path)[0].values[0])
            row(f"{name}, {ear}, mean dB", decibels_apart(ours[-1].T, values.T)[len(DELAY_HZ) :])
        samples = 48_000 * np.abs(interaural_delays(np.array(ours)) - interaural_delays(theirs))
        row("interaural delay: mean, worst in samples", [samples.mean(), samples.max()])


def interaural_delays(values: np.ndarray) -> np.ndarray:
    """For each direction, the seconds that best fit the interaural phase at the lowest frequencies."""
    omega = 2 * np.pi * np.array(DELAY_HZ)
    return np.unwrap(np.angle(values[0] / values[1])[:, : len(omega)]) @ omega / (omega @ omega)


def pipeline(bench: Bench) -> None:
    """All defaults on tub.ply, against direct solves on meshes whose edges are half as long."""
    head = bench.heads / "tub.ply"
    ours, seconds, gigabytes = bench.run(head)
    print(*(f"  {line}" for line in ours.record if not line.startswith("Solved for")), sep="\n")
    print(f"  {seconds:.0f} s, {gigabytes:.2f} GB", flush=True)
    fine = auricle.simulate_hrtf(head, frequencies=PIPELINE_HZ, max_frequency=ours.max_frequency, refinement=2)
    row("Hz", PIPELINE_HZ, 0)
    for ear, coarse, values in zip(fine.ears, ours.at(PIPELINE_HZ).values, fine.values, strict=True):
        row(f"{ear}, mean dB", decibels_apart(coarse.T, values.T))


def large(bench: Bench) -> None:
    """One solve on one core, on a uniform head and torso, and on a quarter of its triangles."""
    name = "P067_torso_gradedL.ply"
    point, path = bench.microphones[name]["point_mm"], bench.scratch / "uniform.ply"

    body, first = auricle.read_surface(bench.heads / name), None
    edge = np.sqrt(body.area / (LARGE_FACES / 4) / (np.sqrt(3) / 4))
    quarter = checked_remesh(body, lambda points: np.full(len(points), edge), edge / 3, edge / 8)
    whole = auricle.Surface(*igl.upsample(np.array(quarter.vertices), np.array(quarter.faces)))
    # The quarter is solved at the same frequency, and with the same number of edges to a wavelength.
    for surface, frequencies in ((whole, [16000]), (quarter, [16000, 8000])):
        auricle.write_surface(path, surface)
        for frequency in frequencies:
            options = "--no-remesh", f"--left={commas(point)}", "--frequencies", frequency
            _, seconds, gigabytes = bench.run(path, *options, workers=1)
            first = first or seconds
            print(
                f"  {len(surface.faces):,} triangles at {frequency} Hz: {seconds:.0f} s, {gigabytes:.2f} GB;",
                f"the largest takes {first / seconds:.1f} times as long",
                flush=True,
            )


PARTS = {part.__name__: part for part in (eight, sweep, published, pipeline, large)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heads", type=Path, required=True, help="the folder of meshes and their references")
    parser.add_argument("--numcalc", type=Path, help="the binary; without it, only auricle is run")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.heads, arguments.numcalc and arguments.numcalc.resolve(), Path(scratch))
        bench.run_as_given(GRADED, "--frequencies", 8000)  # compiles, as NumCalc has been
        for name in arguments.parts:
            print(PARTS[name].__doc__, flush=True)
            PARTS[name](bench)


if __name__ == "__main__":
    main()
