"""Landmarks in a correspondence: pinned to a mesh so that they follow it, or tied to their places on another."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from auricle.core import Floats, Ints, Landmarks, Surface
from auricle.mesh.places import nearest


@dataclass(frozen=True, eq=False)
class Pins:
    """Each landmark is a mix of three `corners`, with `weights` that are NaN if it is missing."""

    names: tuple[str, ...]
    corners: Ints
    weights: Floats

    @classmethod
    def of(cls, landmarks: Landmarks, surface: Surface, reach: float = np.inf) -> Pins:
        """At the nearest points of the surface. A landmark farther than `reach` from it becomes missing."""
        distances, faces, feet = nearest(np.nan_to_num(landmarks.points), surface)
        corners = surface.faces[faces]
        triangles = surface.vertices[corners]
        along = np.einsum("nd,nde->ne", feet - triangles[:, 0], np.linalg.pinv(triangles[:, 1:] - triangles[:, :1]))
        weights = np.column_stack([1 - along.sum(axis=1), along])
        weights[landmarks.missing | (distances > reach)] = np.nan
        return cls(landmarks.names, corners, weights)

    def on(self, surface: Surface) -> Landmarks:
        """The same places on any mesh with the same numbering."""
        return Landmarks(np.einsum("nc,ncd->nd", self.weights, surface.vertices[self.corners]), self.names)


@dataclass(frozen=True, eq=False)
class Ties:
    """Points of a source, and how far each must move to reach its place on a target."""

    points: Floats
    displacements: Floats

    @classmethod
    def between(cls, source: Landmarks | None, target: Landmarks | None) -> Ties | None:
        if source is None or target is None:
            return None
        points, places = shared_points(source, target)
        return cls(points, places - points) if len(points) else None


def shared_points(first: Landmarks, second: Landmarks) -> tuple[Floats, Floats]:
    """The points of the landmarks that both have."""
    both = ~(first.missing | second.missing)
    return first.points[both], second.points[both]


def pulled_back(landmarks: Landmarks, before: Floats, after: Floats) -> Landmarks:
    """Where the landmarks were before a smooth motion, which is known at points closely spread around them."""
    closest = np.argmin(cdist(np.nan_to_num(landmarks.points), after), axis=1)
    return landmarks.with_points(landmarks.points + before[closest] - after[closest])


def typical_places(sets: list[Landmarks], known: Landmarks | None = None) -> Landmarks:
    """Each landmark where it is `known` to be, or else at its median over the sets that have it."""
    points = np.ma.median(np.ma.masked_invalid([each.points for each in sets]), axis=0).filled(np.nan)
    return sets[0].with_points(points if known is None else np.where(known.missing[:, None], points, known.points))
