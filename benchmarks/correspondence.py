"""Compares the ways of fitting on ears whose true correspondence is known. See docs/tps.md.

FOLDER holds scans/ and truth.npz, with `ids` and (ears, points, 3) `points`: the same places on each scan.
"""

import argparse
import tempfile
from pathlib import Path

import igl
import numpy as np
from processes import run_command

import auricle
from auricle.core import Landmarks
from auricle.io.landmarks import write_landmark_table

METHODS = ("tps", "lddmm", "guided")
PINNA_RADIUS = 30


def well_spread(points: np.ndarray, count: int) -> list[int]:
    """Each is the farthest from those before it, by the mean distance over the ears."""
    chosen = [int(np.linalg.norm(points - points.mean(axis=1, keepdims=True), axis=2).mean(axis=0).argmax())]
    gaps = np.inf
    while len(chosen) < count:
        gaps = np.minimum(gaps, np.linalg.norm(points - points[:, chosen[-1:]], axis=2).mean(axis=0))
        chosen.append(int(gaps.argmax()))
    return chosen


def closest(points: np.ndarray, surface: auricle.Surface) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    squared, faces, feet = igl.point_mesh_squared_distance(
        np.array(points), np.array(surface.vertices), np.array(surface.faces)
    )
    return np.sqrt(squared), faces, feet


def errors(scans: list[Path], truth: np.ndarray, model: Path, landmarks: list[int]) -> str:
    """Each ear's true points are pinned on its fitted mesh, and carried to the next ear by their numbering."""
    fitted = [auricle.read_surface(model / "fitted" / f"{path.stem}.ply") for path in scans]
    misses, gaps = [], []
    for number, path in enumerate(scans):
        donor = fitted[number - 1]
        _, faces, feet = closest(truth[number - 1], donor)
        corners = donor.faces[faces]
        weights = igl.barycentric_coordinates(feet, *(donor.vertices[column] for column in corners.T))
        carried = np.einsum("pc,pcd->pd", weights, fitted[number].vertices[corners])
        misses.append(np.linalg.norm(carried - truth[number], axis=1))
        scan = auricle.read_surface(path)
        inner = np.linalg.norm(scan.vertices - scan.centroid, axis=1) < PINNA_RADIUS
        gaps.append(closest(scan.vertices[inner], fitted[number])[0].mean())
    return (
        f"correspondence {np.mean(misses):.3f} mm (worst ear {np.mean(misses, axis=1).max():.3f}; "
        f"without the landmarks {np.delete(misses, landmarks, axis=1).mean():.3f}), surface {np.mean(gaps):.3f} mm"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--ears", type=int, help="use only the first few")
    parser.add_argument("--landmarks", type=int, default=18)
    parser.add_argument("--noise", type=float, default=0, help="the landmarks' error along each axis, in mm")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the models")
    arguments = parser.parse_args()
    if arguments.out and arguments.out.exists():
        raise SystemExit(f"{arguments.out} exists, and a fit would resume from it")

    with np.load(arguments.folder / "truth.npz") as stored:
        ids, truth = stored["ids"][: arguments.ears].tolist(), stored["points"]
    chosen, truth = well_spread(truth, arguments.landmarks), truth[: len(ids)]
    placed = np.random.default_rng(0).normal(truth[:, chosen], arguments.noise)
    files = {path.stem: path for path in (arguments.folder / "scans").iterdir()}
    scans = [files[name] for name in ids]
    with tempfile.TemporaryDirectory() as scratch:
        out = arguments.out or Path(scratch)
        table = out / "placed.csv"
        write_landmark_table(table, {name: Landmarks(points) for name, points in zip(ids, placed, strict=True)})
        for method in arguments.methods:
            flags = ["--method", "tps" if method == "tps" else "lddmm"]
            flags += [] if method == "lddmm" else ["--landmarks", table]
            flags += ["--workers", str(arguments.workers)] if arguments.workers else []
            seconds, gigabytes = run_command("fit", *scans, "-o", out / method, *flags)
            found = errors(scans, truth, out / method, chosen)
            print(f"{method}, {len(ids)} ears: {seconds:.0f} s, {gigabytes:.2f} GB; {found}", flush=True)


if __name__ == "__main__":
    main()
