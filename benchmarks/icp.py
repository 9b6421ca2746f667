"""Times ICP on 20,000 points beside tuned Open3D and small_gicp, in one run. See docs/icp.md."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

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
TRIALS = 2
THREADS = numba.get_num_threads()
# A peer's pose counts as being as good as ours within this factor, or below this floor.
LEEWAY, FLOOR_MM = 1.5, 1e-3
# The peers' settings that are tried: neighbours for a normal, and the thinnings of the source that are run in turn.
NEIGHBOURS = (6, 12)
SCHEDULES = ((1,), (36, 1), (36, 6), (36,))
REACH_MM = 10.0

Solver = Callable[[np.ndarray, np.ndarray], np.ndarray]
Trial = tuple[np.ndarray, np.ndarray, np.ndarray]  # source, target, and where the source belongs


class Tried(NamedTuple):
    seconds: float
    error: float
    label: str
    solver: Solver
    whole: bool  # whether it ends on every point of the source, as ours does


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


def settings(peer: str) -> Iterator[tuple[str, Solver, bool]]:
    kinds = ("point to plane",) if peer == "Open3D" else ("ICP", "PLANE_ICP", "GICP")
    for kind, neighbours, schedule in product(kinds, NEIGHBOURS, SCHEDULES):
        # Without normals the neighbours play no part, and only a thinned source is quick.
        if kind != "ICP" or (neighbours == NEIGHBOURS[0] and schedule[0] > 1):
            solver = with_open3d if peer == "Open3D" else partial(with_small_gicp, kind=kind)
            label = f"{kind}, {neighbours if kind != 'ICP' else 'no'} neighbours, source thinned by {schedule}"
            yield label, partial(solver, neighbours=neighbours, schedule=schedule), schedule[-1] == 1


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
    return 1e3 * np.mean([best_seconds(partial(solver, source, target), 3) for source, target, _ in trials])


def compare(trials: list[Trial]) -> None:
    time, error = milliseconds(ours, trials), screen(ours, trials)[1]
    print(f"  auricle: {time:.1f} ms, pose error {error:.5f} mm (its defaults)")
    for peer in ("Open3D", "small_gicp"):
        tried = [Tried(*screen(solver, trials), label, solver, whole) for label, solver, whole in settings(peer)]
        for title, allowed in (("ending on every point", [each for each in tried if each.whole]), ("any", tried)):
            # The quickest setting that is as accurate as ours; failing that, about as accurate as the peer can be.
            limit = max(FLOOR_MM, LEEWAY * error, 1.1 * min(each.error for each in allowed))
            best = min((each for each in allowed if each.error <= limit), key=lambda each: each.seconds)
            theirs = milliseconds(best.solver, trials)
            print(f"  {peer}, best setting ({title}): {theirs:.1f} ms, {theirs / time:.1f} times ours")
            print(f"    pose error {best.error:.5f} mm; {best.label}")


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
