"""Times ICP on 20,000 points beside tuned Open3D and small_gicp, in one run. See docs/icp.md."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter

import numba
import numpy as np
import open3d
import small_gicp
import trimesh
from scipy.spatial.transform import Rotation
from shape import best_seconds

from auricle import Surface, Transform, read_scan
from auricle.align.icp import icp

POINTS = 20_000
DEGREES, SHIFT_MM = 10, 3
TRIALS = 3
THREADS = numba.get_num_threads()
# A peer's pose counts as being as good as ours within this factor, or below this floor.
LEEWAY, FLOOR_MM = 1.5, 1e-3
# The peers' settings that are tried: neighbours for a normal, and the thinnings of the source that are run in turn.
NEIGHBOURS = (6, 12)
SCHEDULES = ((1,), (36, 1), (36, 6), (36,))
REACH_MM = 10.0

Solver = Callable[[np.ndarray, np.ndarray], np.ndarray]
Trial = tuple[np.ndarray, np.ndarray, np.ndarray]  # source, target, and where the source belongs


def ours(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return icp(source, target).transform.matrix


def with_open3d(source: np.ndarray, target: np.ndarray, neighbours: int, schedule: tuple[int, ...]) -> np.ndarray:
    registration = open3d.pipelines.registration
    fixed, pose = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(target)), np.eye(4)
    fixed.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(neighbours))
    for stride in schedule:
        moving = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(source[::stride].copy()))
        method = registration.TransformationEstimationPointToPlane()
        stop = registration.ICPConvergenceCriteria(1e-3, 1e-3, 50)
        pose = registration.registration_icp(moving, fixed, REACH_MM, pose, method, stop).transformation
    return pose


def with_small_gicp(
    source: np.ndarray, target: np.ndarray, kind: str, neighbours: int, schedule: tuple[int, ...]
) -> np.ndarray:
    fixed, pose = small_gicp.PointCloud(target), np.eye(4)
    tree = small_gicp.KdTree(fixed, num_threads=THREADS)
    if kind != "ICP":
        estimate = small_gicp.estimate_covariances if kind == "GICP" else small_gicp.estimate_normals
        estimate(fixed, tree, num_neighbors=neighbours, num_threads=THREADS)
    for stride in schedule:
        moving = small_gicp.PointCloud(source[::stride])
        if kind == "GICP":
            own_tree = small_gicp.KdTree(moving, num_threads=THREADS)
            small_gicp.estimate_covariances(moving, own_tree, num_neighbors=neighbours, num_threads=THREADS)
        options = {"registration_type": kind, "max_correspondence_distance": REACH_MM, "max_iterations": 50}
        pose = small_gicp.align(fixed, moving, tree, pose, num_threads=THREADS, **options).T_target_source
    return pose


def settings(peer: str) -> Iterator[tuple[str, Solver]]:
    for neighbours, schedule in product(NEIGHBOURS, SCHEDULES):
        label = f"{neighbours} neighbours, source thinned by {schedule}"
        if peer == "Open3D":
            yield f"point to plane, {label}", partial(with_open3d, neighbours=neighbours, schedule=schedule)
        else:
            for kind in ("PLANE_ICP", "GICP"):
                yield f"{kind}, {label}", partial(with_small_gicp, kind=kind, neighbours=neighbours, schedule=schedule)


def draw_trial(ear: Surface, same_points: bool, seed: int) -> Trial:
    random, mesh = np.random.default_rng(seed), trimesh.Trimesh(ear.vertices - ear.centroid, ear.faces, process=False)
    target, truth = np.array(trimesh.sample.sample_surface(mesh, 2 * POINTS, seed=seed)[0]).reshape(2, POINTS, 3)
    truth = random.permutation(target) if same_points else truth
    axis, way = (vector / np.linalg.norm(vector) for vector in random.normal(size=(2, 3)))
    pose = Transform.of(Rotation.from_rotvec(np.radians(DEGREES) * axis).as_matrix(), SHIFT_MM * way)
    return pose.apply(truth), target, truth


def screen(solver: Solver, trials: list[Trial]) -> tuple[float, float]:
    """Rough seconds, and the pose error: how far the source's points end from where they belong, as an RMS."""
    seconds, squares = [], []
    for source, target, truth in trials:
        start = perf_counter()
        pose = solver(source, target)
        seconds.append(perf_counter() - start)
        squares.append(np.square(Transform(pose).apply(source) - truth).sum(axis=1).mean())
    return float(np.median(seconds)), float(np.sqrt(np.mean(squares)))


def milliseconds(solver: Solver, trials: list[Trial]) -> float:
    return 1e3 * np.mean([best_seconds(partial(solver, source, target)) for source, target, _ in trials])


def compare(trials: list[Trial]) -> None:
    time, error = milliseconds(ours, trials), screen(ours, trials)[1]
    print(f"  auricle: {time:.1f} ms, pose error {error:.5f} mm (its defaults)")
    for peer in ("Open3D", "small_gicp"):
        tried = [(*screen(solver, trials), label, solver) for label, solver in settings(peer)]
        # The quickest setting that is as accurate as ours; failing that, about as accurate as the peer can be.
        allowed = max(FLOOR_MM, LEEWAY * error, 1.1 * min(each[1] for each in tried))
        finalists = sorted((each for each in tried if each[1] <= allowed), key=lambda each: each[0])[:2]
        theirs, reached, label = min((milliseconds(each[3], trials), *each[1:3]) for each in finalists)
        print(f"  {peer}: {theirs:.1f} ms, pose error {reached:.5f} mm ({label}): {theirs / time:.1f} times ours")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ear", type=Path, help="a scan of an ear")
    ear = read_scan(parser.parse_args().ear).surface
    print(f"{POINTS} points, {DEGREES}° and {SHIFT_MM} mm off, trees and normals included, {THREADS} threads")
    for title, same_points in (("The same points", True), ("Different samples of the surface", False)):
        print(title)
        compare([draw_trial(ear, same_points, seed) for seed in range(TRIALS)])


if __name__ == "__main__":
    main()
