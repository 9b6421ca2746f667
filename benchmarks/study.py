"""Runs the paper's experiment on real and on drawn ears, and checks what goes beyond it. See docs/benchmarks.md."""

import argparse
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from hrtf import CORES, Bench, against_peer, row
from processes import run_command
from scipy.spatial.transform import Rotation

import auricle
from auricle.acoustics import solver
from auricle.acoustics.directions import median_directions, to_cartesian
from auricle.acoustics.sensitivity import gradients
from auricle.batch.runner import Batch
from auricle.io.archives import from_arrays, read_arrays
from auricle.model.study_results import STUDY_FILE, StudyResults
from auricle.workflows import loudness
from auricle.workflows.band import PAPER_FREQUENCY, Band
from auricle.workflows.solving import plan
from auricle.workflows.wearer import Wearer, find_hosts, meshed, put_on

GRADIENT_HZ = [5000, 10000, 15000]
LISTENER, LISTENER_BAND = "P039", (4000, 14000)
FULL_HZ, FULL_EDGES_PER_WAVELENGTH = 26_000, 6


@dataclass
class Study:
    ears: Path
    drawn: Path | None
    bench: Bench

    @property
    def head(self) -> Path:
        return self.bench.heads / "tub.ply"

    def model(self, name: str, scans: list[Path]) -> Path:
        run_command("fit", *scans, "-o", self.bench.scratch / name)
        return self.bench.scratch / name

    def run(self, name: str, model: Path, *options: object) -> tuple[float, float]:
        """Prints what a whole `study` command found, and returns its seconds and gigabytes."""
        out = self.bench.scratch / name
        cost = run_command("study", model, "-o", out, "--workers", CORES, *options)
        results = from_arrays(StudyResults, read_arrays(out / STUDY_FILE))
        print(*(f"  {fact}" for fact in results.facts), sep="\n")
        row("weight", results.sounds.weights, 0)
        for mode, differences in zip(results.modes, results.sounds.differences, strict=True):
            row(f"mode {mode}, dB", differences)
        row("noise floor, dB", results.sounds.noise_floor)
        row("predicted for 1 sd of the first modes, dB", results.sensitivity.by_mode[:8])
        print(f"  {cost[0]:.0f} s, {cost[1]:.2f} GB", flush=True)
        return cost


def wearing_template(model: auricle.ShapeModel, head: Path | None) -> Wearer:
    return put_on(find_hosts(head, None, ["L"])[0], model.template, model.representation, model.placement)


def paper(study: Study) -> None:
    """The real ears on tub.ply, to 16 kHz; beside NumCalc's estimated time for 200 frequencies of one graded head."""
    cost = study.run("paper", study.model("real", [study.ears]), "--head", study.head)
    if study.bench.binary:
        against_peer(*cost, study.bench.peer_sweep_seconds, study.bench.peer[2])


def torso(study: Study) -> None:
    """The drawn ears on the made-up head and torso, to 8 kHz; and the forecast for the paper's resolution."""
    folder = study.model("drawn", [study.drawn])
    study.run("torso", folder, "--max-frequency", 8000)
    wearer = wearing_template(auricle.ShapeModel.load(folder), None)
    # A graded mesh has four edges a wavelength.
    mesh = meshed(wearer, auricle.Transform(), FULL_HZ * FULL_EDGES_PER_WAVELENGTH / 4, 1)
    full = plan([mesh] * 9, Band(np.arange(100.0, FULL_HZ + 1, 100), FULL_HZ, 96_000), Batch(CORES), alike=True)
    print(f"  forecast for nine shapes: {full.triangles[0]:,} triangles, {full.solves} solves,", end=" ")
    print(f"{full.seconds / 3600:.1f} h, {full.bytes / 1e9:.1f} GB")


def slopes(study: Study) -> None:
    """Sensitivities against central differences at ±0.1 standard deviations on the same mesh: relative L2 in %."""
    model = auricle.ShapeModel.load(study.model("real", [study.ears]))
    wearer, points = wearing_template(model, study.head), to_cartesian(median_directions(loudness.ANGLES))
    mean = model.shape().deformation
    mesh = meshed(wearer, mean, loudness.FINER * PAPER_FREQUENCY, 1)
    unflowed, errors = wearer.flowed(mean.inverse(), mesh.surface.vertices), {1: [], 2: []}
    for frequency in GRADIENT_HZ:
        values = solver.solve(mesh.surface, mesh.patch, frequency, points).values
        relative = gradients(mesh.surface, mesh.patch, frequency, points).of_hrtf
        for mode, found in errors.items():
            moved = [wearer.flowed(model.mode(mode, sd).deformation, unflowed) for sd in (0.1, -0.1)]
            after, before = (solver.solve(mesh.surface.with_vertices(x), mesh.patch, frequency, points) for x in moved)
            central = (after.values - before.values) / 0.2
            predicted = values * np.tensordot(relative, next(loudness.velocities(model, wearer, mesh.surface, [mode])))
            found.append(100 * np.linalg.norm(predicted - central) / np.linalg.norm(central))
    row("Hz", GRADIENT_HZ, 0)
    for mode, found in errors.items():
        row(f"mode {mode}", found, 1)


def listener(study: Study) -> None:
    """P039's left ear in a random pose, on tub.ply, by a model without P039: eq. 19 from the published HRTF."""
    model = study.model("others", [path for path in study.ears.glob("*.ply") if LISTENER not in path.name])
    random, scan = np.random.default_rng(0), study.bench.scratch / "scan.ply"
    pose = auricle.Transform.of(Rotation.random(rng=random).as_matrix(), random.uniform(-100, 100, 3))
    auricle.write_surface(scan, pose.apply(auricle.read_surface(study.ears / f"{LISTENER}_L.ply")))
    published = auricle.read_sofa(study.bench.heads / f"{LISTENER}.sofa").of_ears(["left"])
    for name, ear in (("personalised", scan), ("template", model / "template.ply")):
        out = study.bench.scratch / f"{name}.sofa"
        seconds, _ = run_command("personalize", model, ear, "-o", out, "--head", study.head, "--workers", CORES)
        print(
            f"  {name}: {auricle.compare(out, published, band=LISTENER_BAND).difference}; {seconds:.0f} s", flush=True
        )


def demo(study: Study) -> None:
    """`auricle demo`, with nothing compiled yet."""
    os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=study.bench.scratch)
    print("  {:.0f} s, {:.2f} GB".format(*run_command("demo", study.bench.scratch / "demo")))
    del os.environ["NUMBA_CACHE_DIR"]


PARTS = {part.__name__: part for part in (paper, torso, slopes, listener, demo)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ears", type=Path, required=True, help="the folder of real ears")
    parser.add_argument("--heads", type=Path, required=True, help="the folder of heads and their references")
    parser.add_argument("--drawn", type=Path, help="the folder of drawn ears, for `torso`")
    parser.add_argument("--numcalc", type=Path, help="the binary; without it, only auricle is run")
    parser.add_argument("--keep", type=Path, help="a new folder for the results, which are otherwise deleted")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    if "torso" in arguments.parts and not arguments.drawn:
        parser.error("`torso` needs --drawn")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.keep:
            arguments.keep.mkdir(parents=True)  # in an old folder, the runs would resume and seem fast
        bench = Bench(
            arguments.heads, arguments.numcalc and arguments.numcalc.resolve(), arguments.keep or Path(scratch)
        )
        for name in arguments.parts:
            print(PARTS[name].__doc__, flush=True)
            PARTS[name](Study(arguments.ears, arguments.drawn, bench))


if __name__ == "__main__":
    main()
