"""The survey that a user would script today: trimesh, Open3D's global registration and ICP, voxels, FFT, scikit-learn.

It is handed the true mean shape as its reference, and neither measures canals nor writes a report.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import open3d
import trimesh
from scipy import fft, ndimage
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from auricle.synth.impressions import typical_impression

registration = open3d.pipelines.registration
SPACING_MM = 1.5  # the radii below are the multiples of it that Open3D's tutorial uses
RANSAC_TRIES = {"tuned": 3000, "as in Open3D's tutorial": 100_000}  # more take longer, and find no more poses
GRID, PITCH_MM, ORDER = 64, 1.0, 6
MIRROR = np.diag([1.0, -1.0, 1.0, 1.0])


class Examined(NamedTuple):
    transform: np.ndarray
    vector: np.ndarray


def timed_survey(paths: Sequence[Path], clusters: int, tries: int) -> tuple[float, dict[str, Examined], np.ndarray]:
    """Seconds, without start-up, on a single-threaded process for each core; the scans that it read; their clusters."""
    examine = partial(_examine, tries=tries)
    cores = len(os.sched_getaffinity(0))
    with (
        patch.dict(os.environ, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"),
        ProcessPoolExecutor(cores, get_context("spawn")) as pool,
    ):
        list(pool.map(examine, paths[: 3 * cores]))
        start = perf_counter()
        found = {path.stem: each for path, each in zip(paths, pool.map(examine, paths), strict=True) if each}
        scores = PCA(10, random_state=0).fit_transform(np.array([each.vector for each in found.values()]))
        labels = KMeans(clusters, n_init=10, random_state=0).fit_predict(scores)
        return perf_counter() - start, found, labels


def _examine(path: Path, tries: int) -> Examined | None:
    try:
        mesh = trimesh.load_mesh(path)
        labels = trimesh.graph.connected_component_labels(mesh.edges, len(mesh.vertices))[mesh.faces[:, 0]]
        mesh.update_faces(labels == np.bincount(labels).argmax())
    except ValueError, IndexError:
        return None
    unit = next((factor for factor in (1, 10, 1000) if factor * mesh.scale > 20), 1)
    points, faces = trimesh.sample.sample_surface(mesh, 20_000, seed=0)
    points, normals = unit * points, mesh.face_normals[faces]

    open3d.utility.random.seed(0)
    hands = [(_register(points @ hand[:3, :3], normals @ hand[:3, :3], tries), hand) for hand in (np.eye(4), MIRROR)]
    best, hand = max(hands, key=lambda each: each[0].fitness)
    pose = best.transformation @ hand

    cells = np.floor(trimesh.transform_points(points, pose) / PITCH_MM + GRID / 2).astype(int).clip(0, GRID - 1)
    voxels = np.zeros((GRID,) * 3, dtype=bool)
    voxels[tuple(cells.T)] = True
    solid = ndimage.binary_fill_holes(voxels, axes=(0, 2))  # slice by slice, since the ends may be open
    low = np.r_[-ORDER : ORDER + 1]
    series = fft.rfftn(solid.astype(np.float32))[np.ix_(low, low, range(ORDER + 1))]
    return Examined(pose @ np.diag([unit, unit, unit, 1]), np.r_[series.real.ravel(), series.imag.ravel()])


def _register(points: np.ndarray, normals: np.ndarray, tries: int) -> registration.RegistrationResult:
    (source, source_features), (target, target_features) = _described(points, normals), _reference()
    reach = 1.5 * SPACING_MM
    checks = [
        registration.CorrespondenceCheckerBasedOnEdgeLength(0.9),
        registration.CorrespondenceCheckerBasedOnDistance(reach),
    ]
    rough = registration.registration_ransac_based_on_feature_matching(
        source,
        target,
        source_features,
        target_features,
        mutual_filter=True,
        max_correspondence_distance=reach,
        checkers=checks,
        criteria=registration.RANSACConvergenceCriteria(tries, 0.999),
    )
    method = registration.TransformationEstimationPointToPlane()
    return registration.registration_icp(source, target, reach, rough.transformation, method)


def _described(points: np.ndarray, normals: np.ndarray) -> tuple[open3d.geometry.PointCloud, registration.Feature]:
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(np.array(points)))
    cloud.normals = open3d.utility.Vector3dVector(np.array(normals))
    cloud = cloud.voxel_down_sample(SPACING_MM).normalize_normals()
    return cloud, registration.compute_fpfh_feature(cloud, open3d.geometry.KDTreeSearchParamHybrid(5 * SPACING_MM, 100))


@cache
def _reference() -> tuple[open3d.geometry.PointCloud, registration.Feature]:
    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    typical = typical_impression()
    return _described(typical.face_centres, typical.face_normals)
