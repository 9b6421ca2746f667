"""Times kernel sums, matches and a whole fit beside tuned KeOps, in one run. See docs/benchmarks.md."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import igl
import numpy as np
from processes import run_command

import auricle
from auricle.kernels import sums
from auricle.kernels.compiled import columns

BASELINE = Path(__file__).with_name("keops_baseline.py")
SUM_POINTS = 10_000


def best_seconds(job: Callable[[], object], repeats: int = 5) -> float:
    """After one run that compiles and warms what it needs."""
    seconds = []
    for _ in range(repeats + 1):
        start = perf_counter()
        job()
        seconds.append(perf_counter() - start)
    return min(seconds[1:])


def run_keops(python: Path, job: str, **arrays: np.ndarray) -> dict[str, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(given, **arrays)
        subprocess.run([python, BASELINE, job, given, found], check=True, stdout=subprocess.DEVNULL)
        with np.load(found) as results:
            return dict(results)


def errors(first: auricle.Surface, second: auricle.Surface) -> str:
    """From each vertex to the other surface, both ways."""
    squared = [
        igl.point_mesh_squared_distance(np.array(a.vertices), np.array(b.vertices), np.array(b.faces))[0]
        for a, b in ((first, second), (second, first))
    ]
    distances = np.sqrt(np.concatenate(squared))
    return f"{distances.mean():.3f} mm mean, {np.percentile(distances, 95):.3f} mm at the 95th percentile"


def time_sums(keops: Path) -> None:
    x, y, weights = np.random.default_rng(0).normal(size=(3, SUM_POINTS, 3))
    peer = run_keops(keops, "sums", x=x, y=y, weights=weights)

    def ours() -> np.ndarray:
        return sums.velocity(columns(x), columns(y), columns(weights), False).T[:SUM_POINTS]

    np.testing.assert_allclose(ours(), peer["sums"], atol=1e-3)
    rates = SUM_POINTS**2 / 1e9 / np.array([best_seconds(ours, 7), peer["seconds"]])
    print(f"Kernel sums: {rates[0]:.2f} billion pairs a second, KeOps {rates[1]:.2f}: {rates[0] / rates[1]:.1f} times")


def time_matches(keops: Path, pair: Path) -> float:
    """Returns the baseline's seconds on the small pair, which is the unit of the other times."""
    baseline = 0.0
    for size in ("small", "large"):
        paths = [pair / f"{name}_{size}.ply" for name in ("source", "target")]
        source, target = map(auricle.read_surface, paths)
        if size == "small":
            meshes = {"source": source, "target": target}
            arrays = {
                f"{name}_{part}": vars(mesh)[part] for name, mesh in meshes.items() for part in ("vertices", "faces")
            }
            peer = run_keops(keops, "match", **arrays)
            baseline = float(peer["seconds"])
            print(f"KeOps, small pair: {baseline:.1f} s; {errors(source.with_vertices(peer['vertices']), target)}")
        seconds = best_seconds(lambda shapes=(source, target): auricle.match(*shapes, align=False))
        laid = auricle.match(source, target, align=False).surface
        print(f"Match, {size} pair: {seconds:.3f} s, {baseline / seconds:.0f} times as fast; {errors(laid, target)}")
        with tempfile.TemporaryDirectory() as folder:
            whole = min(run_command("match", *paths, "--no-align", "-o", Path(folder, "out.ply"))[0] for _ in range(3))
        print(f"  as a command: {whole:.2f} s, of which {whole - seconds:.2f} s is start-up and files")
    return baseline


def time_fit(scans: Path, out: Path, baseline: float) -> None:
    if out.exists():
        raise SystemExit(f"{out} exists, and a fit would resume from it")
    seconds, gigabytes = run_command("fit", scans, "-o", out)
    print(f"Fit: {seconds:.0f} s, or {seconds / baseline:.1f} KeOps matches; {gigabytes:.2f} GB in all processes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keops", type=Path, required=True, help="the Python of requirements-keops.txt")
    parser.add_argument("--pair", type=Path, required=True, help="a folder of {source,target}_{small,large}.ply")
    parser.add_argument("--fit", type=Path, nargs=2, metavar=("SCANS", "OUT"), help="also time a fit into a new folder")
    arguments = parser.parse_args()
    print(f"auricle --help: {min(run_command('--help')[0] for _ in range(5)):.2f} s")
    time_sums(arguments.keops)
    baseline = time_matches(arguments.keops, arguments.pair)
    if arguments.fit:
        time_fit(*arguments.fit, baseline)


if __name__ == "__main__":
    main()
