"""Laying a template on a scan through its landmarks: a thin-plate spline, then projection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from auricle.align.procrustes import best_transform
from auricle.anatomy.hands import Marked, pose_by_landmarks
from auricle.anatomy.pose import Pose
from auricle.core import Floats, InputError, Landmarks, Surface, Transform
from auricle.correspondence.pins import shared_points
from auricle.correspondence.projection import project_onto
from auricle.correspondence.spline import ThinPlateSpline
from auricle.model.vertex_space import VertexSpace

LEAST_COVERED = 0.2
NEARLY_FLAT = 0.15  # the landmarks' least extent over their greatest


@dataclass(frozen=True)
class Laid:
    """The template's `vertices` and `landmarks` on a scan that `pose` has moved to the template's frame.

    `gap` is how far the spline left the `covered` vertices from the scan, on average.
    """

    pose: Pose
    vertices: Floats
    covered: NDArray[np.bool_]
    landmarks: Landmarks
    gap: float

    def aligned(self, space: VertexSpace) -> Transform:
        """The similarity that lays it on the template, judged by the skin that the scan has."""
        return best_transform(self.vertices, space.template.vertices, space.weights * self.covered, "similarity")


def lay(scan: Marked, space: VertexSpace, mirror: bool) -> tuple[Laid, Surface]:
    """Returns also the scan, posed and facing outward."""
    pose = pose_by_landmarks(scan, Marked(space.template, space.landmarks), mirror)
    posed = scan.moved(pose.transform)
    target = posed.surface.flipped() if pose.inside_out else posed.surface
    spline = _spline(space.landmarks, posed.landmarks)
    found = project_onto(space.template.with_vertices(spline.apply(space.template.vertices)), target)
    if space.weights @ found.covered < LEAST_COVERED:
        raise InputError("its landmarks do not lay the template on it; check their order")
    guessed = spline.apply(space.landmarks)
    landmarks = guessed.with_points(np.where(posed.landmarks.missing[:, None], guessed.points, posed.landmarks.points))
    gap = np.average(found.distances[found.covered], weights=space.weights[found.covered])
    return Laid(pose, found.points, found.covered, landmarks, float(gap)), target


def _spline(source: Landmarks, posed: Landmarks) -> ThinPlateSpline:
    """Landmarks near one plane would stretch the template wildly across it, so two points there then keep the pose."""
    points, places = shared_points(source, posed)
    centre = points.mean(axis=0)
    _, spans, axes = np.linalg.svd(points - centre, full_matrices=False)
    if spans[2] >= NEARLY_FLAT * spans[0]:
        return ThinPlateSpline.through(source, posed)
    held = centre + np.outer([-2, 2], axes[2]) * spans[0] / np.sqrt(len(points))
    return ThinPlateSpline.through(np.vstack([points, held]), np.vstack([places, held]))
