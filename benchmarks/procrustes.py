"""Times generalised Procrustes analysis beside morphops, on the same specimens. See docs/benchmarks.md."""

import argparse
from time import perf_counter

import morphops
import numpy as np
from scipy.spatial.transform import Rotation
from shape import best_seconds

from auricle.align.generalised import procrustes
from auricle.align.procrustes import fit_points


def specimens(count: int, landmarks: int) -> np.ndarray:
    """One 3D shape with noise, in every pose and many sizes."""
    random = np.random.default_rng(0)
    shapes = random.normal(size=(landmarks, 3)) * [15, 10, 5] + random.normal(size=(count, landmarks, 3))
    turns = Rotation.from_quat(random.normal(size=(count, 4))).as_matrix()
    return shapes @ turns * random.uniform(0.5, 2, (count, 1, 1)) + random.normal(0, 100, (count, 1, 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--specimens", type=int, default=10_000)
    parser.add_argument("--landmarks", type=int, default=18)
    given = parser.parse_args()
    points = specimens(given.specimens, given.landmarks)

    ours, our_seconds = procrustes(points), best_seconds(lambda: procrustes(points), repeats=3)
    start = perf_counter()
    # Its default tolerance needs more rounds, which would flatter the ratio. The difference below shows that two do.
    theirs = morphops.gpa(points, max_iters=2, no_reflect=True)["aligned"]
    their_seconds = perf_counter() - start

    turn = fit_points(theirs.mean(axis=0), ours.mean, scale=False)
    print(f"{given.specimens:,} specimens of {given.landmarks} landmarks in 3D")
    print(f"auricle: {our_seconds:.2f} s, {'converged' if ours.converged else 'not converged'}")
    print(f"morphops, at most two rounds: {their_seconds:.2f} s, {their_seconds / our_seconds:.0f} times as long")
    print(f"Largest difference of a coordinate: {np.abs(turn.apply(theirs) - ours.aligned).max():.1e}")


if __name__ == "__main__":
    main()
