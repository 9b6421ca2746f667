"""Times generalised Procrustes analysis beside morphops, on the same specimens. See docs/benchmarks.md.

The time that morphops takes grows as the square of their number, so it is stopped at a limit, which bounds the ratio.
"""

import argparse
import multiprocessing
from multiprocessing.synchronize import Event
from time import perf_counter

import morphops
import numpy as np
from scipy.spatial.transform import Rotation
from shape import best_seconds

from auricle.align.generalised import procrustes
from auricle.align.procrustes import fit_points

ROUNDS = 5


def specimens(count: int, landmarks: int) -> np.ndarray:
    """One 3D shape with noise, in every pose and many sizes."""
    random = np.random.default_rng(0)
    shapes = random.normal(size=(landmarks, 3)) * [15, 10, 5] + random.normal(size=(count, landmarks, 3))
    turns = Rotation.from_quat(random.normal(size=(count, 4))).as_matrix()
    return shapes @ turns * random.uniform(0.5, 2, (count, 1, 1)) + random.normal(0, 100, (count, 1, 3))


def by_morphops(points: np.ndarray, started: Event) -> None:
    started.set()
    morphops.gpa(points, no_reflect=True)


def by_its_rotation(points: np.ndarray) -> np.ndarray:
    """The plain algorithm, built from the parts of morphops: far quicker than its own `gpa`."""
    shapes = morphops.remove_scale(morphops.remove_position(points))
    mean = shapes[0]
    for _ in range(ROUNDS):
        shapes = morphops.rotate(shapes, mean, no_reflect=True)["aligned"]
        mean = shapes.mean(axis=0)
    return shapes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--specimens", type=int, default=10_000)
    parser.add_argument("--landmarks", type=int, default=18)
    parser.add_argument("--limit", type=float, default=30, help="seconds after which morphops is stopped")
    given = parser.parse_args()
    points = specimens(given.specimens, given.landmarks)

    ours, started = best_seconds(lambda: procrustes(points), repeats=3), multiprocessing.Event()
    peer = multiprocessing.Process(target=by_morphops, args=(points, started))
    peer.start()
    started.wait()
    start = perf_counter()
    peer.join(given.limit)
    theirs, over = perf_counter() - start, "over " if peer.is_alive() else ""
    if peer.exitcode:
        raise SystemExit("morphops failed")
    peer.terminate()
    print(
        f"{len(points):,} specimens: auricle {ours:.2f} s, "
        f"morphops.gpa {over}{theirs:.1f} s, {over}{theirs / ours:.0f} times as long"
    )

    plain, aligned, fit = best_seconds(lambda: by_its_rotation(points), 1), by_its_rotation(points), procrustes(points)
    difference = np.abs(fit_points(aligned.mean(axis=0), fit.mean, scale=False).apply(aligned) - fit.aligned).max()
    print(f"{ROUNDS} rounds of morphops.rotate alone: {plain:.2f} s, with coordinates within {difference:.0e} of ours")


if __name__ == "__main__":
    main()
