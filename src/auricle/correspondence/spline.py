"""The smoothest map of space that carries one set of landmarks onto another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from auricle.align.naming import rows_in
from auricle.align.procrustes import best_transform
from auricle.core import Floats, InputError, Landmarks, SpatialMap, Transform, read_only
from auricle.core.arguments import checked, checked_fields

FEWEST = 4
# Shares of the landmarks' extent. They are wide enough to see through coordinates that a file has rounded.
COINCIDENT = 1e-4
FLAT = 1e-3
MOST_NAMED = 20
PAIRS_AT_ONCE = 2**20


@checked_fields
@dataclass(frozen=True, eq=False)
class ThinPlateSpline(SpatialMap):
    """x ↦ affine(x) + Σ weightᵢ·|x − centreᵢ|, which has the least bending energy in three dimensions."""

    centres: Floats
    weights: Floats
    affine: Transform

    def __post_init__(self) -> None:
        object.__setattr__(self, "centres", read_only(self.centres))
        object.__setattr__(self, "weights", read_only(self.weights))

    @classmethod
    @checked
    def through(cls, source: Landmarks | ArrayLike, target: Landmarks | ArrayLike) -> ThinPlateSpline:
        """The spline through the 3D landmarks that both have: paired by name if both have names, else in order.

        Raises `InputError`, naming the landmarks, if two coincide or all lie in a plane.
        """
        source, target = _shared(source, target)
        require_spread(source, "the source's")
        require_spread(target, "the target's")
        # Centred and scaled, the system is as well conditioned in metres as in millimetres.
        centre, size = source.points.mean(axis=0), _extent(source.points)
        unit, count = (source.points - centre) / size, len(source.points)
        linear = np.column_stack([unit, np.ones(count)])
        system = np.block([[cdist(unit, unit), linear], [linear.T, np.zeros((4, 4))]])
        solved = np.linalg.solve(system, np.vstack([target.points, np.zeros((4, 3))]))
        affine = Transform.of(solved[count:-1].T / size, solved[-1]) @ Transform.of(shift=-centre)
        return cls(source.points, solved[:count] / size, affine)

    @property
    def mirrors(self) -> bool:
        """Whether it turns the landmarks as a whole into their mirror image, as from a left ear to a right one."""
        return best_transform(self.centres, self._move(self.centres), np.ones(len(self.centres)), "affine").mirrors

    def _move(self, points: Floats) -> Floats:
        moved, step = self.affine.apply(points), max(1, PAIRS_AT_ONCE // len(self.centres))
        for start in range(0, len(points), step):
            moved[start : start + step] += cdist(points[start : start + step], self.centres) @ self.weights
        return moved


def require_spread(landmarks: Landmarks, whose: str = "the") -> None:
    """Raise `InputError` unless the placed landmarks can carry a spline."""
    points, names = landmarks.points[~landmarks.missing], np.array(landmarks.names)[~landmarks.missing]
    if landmarks.dimension != 3:
        raise InputError(f"{whose} landmarks are 2D, and a spline needs 3D ones")
    if len(points) < FEWEST:
        raise InputError(f"a spline needs {FEWEST} landmarks or more, and only {len(points)} are placed")
    pairs = np.argwhere(np.triu(cdist(points, points) <= COINCIDENT * _extent(points), 1))
    if len(pairs):
        raise InputError(f"{whose} landmarks {_listed([' and '.join(names[pair]) for pair in pairs])} coincide")
    spans = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    if spans[2] < FLAT * spans[0]:
        where = "on one line" if spans[1] < FLAT * spans[0] else "in one plane"
        raise InputError(f"{whose} landmarks {_listed(list(names))} all lie {where}, and a spline needs some off it")


def _shared(source: Landmarks | ArrayLike, target: Landmarks | ArrayLike) -> tuple[Landmarks, Landmarks]:
    """The landmarks that are placed in both, in the same order and under the same names."""
    first, second = (each if isinstance(each, Landmarks) else Landmarks(np.asarray(each)) for each in (source, target))
    rows = rows_in(first, second, ("the source", "the target"))
    in_first = np.array([rows.get(name, -1) for name in second.names])
    in_second = np.flatnonzero((in_first >= 0) & ~first.missing[in_first] & ~second.missing)
    in_first = in_first[in_second]
    names = np.take(second.names, in_second) if first.numbered else np.take(first.names, in_first)
    shared = tuple(names.tolist())
    if len(shared) < FEWEST:
        raise InputError(
            f"a spline needs {FEWEST} landmarks or more, and those placed in both source and target are: "
            + (_listed(list(shared)) or "none")
        )
    return Landmarks(first.points[in_first], shared), Landmarks(second.points[in_second], shared)


def _extent(points: Floats) -> float:
    return float(np.sqrt(points.var(axis=0).sum()))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else "")
