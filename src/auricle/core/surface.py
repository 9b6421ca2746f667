"""The triangle mesh that all of auricle works on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auricle.core.arrays import Floats, Ints, chosen_rows, read_only
from auricle.core.errors import InputError


def vertex_numbers(values: ArrayLike) -> Ints:
    """As `read_only`, which alone would cut a fraction off."""
    if not (isinstance(values, np.ndarray) and values.dtype.kind in "iu"):
        values = read_only(values)
        if (values != np.round(values)).any():
            raise InputError("a face has a vertex number that is not whole")
        values = values.clip(-(2**62), 2**62)
    return read_only(values, np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class Surface:
    """A finite, validly indexed triangle mesh, open or closed.

    `vertices` is (n, 3), in millimetres; `faces` is (m, 3), anticlockwise seen from outside.
    """

    vertices: Floats
    faces: Ints

    def __post_init__(self) -> None:
        vertices, faces = read_only(self.vertices), vertex_numbers(self.faces)
        if faces.size == 0:
            raise InputError("it has no triangles")
        if vertices.shape[1:] != (3,) or faces.shape[1:] != (3,):
            raise InputError(f"vertices and faces must be (n, 3) arrays, not {vertices.shape} and {faces.shape}")
        if not np.isfinite(vertices).all():
            raise InputError(f"vertex {np.argwhere(~np.isfinite(vertices))[0, 0]} is not finite (NaN or infinity)")
        if faces.min() < 0 or faces.max() >= len(vertices):
            raise InputError(f"a face refers to a vertex outside 0 to {len(vertices) - 1}")
        object.__setattr__(self, "vertices", vertices)
        object.__setattr__(self, "faces", faces)

    def __repr__(self) -> str:
        return f"Surface({len(self.vertices)} vertices, {len(self.faces)} faces)"

    def __reduce__(self) -> tuple[type[Surface], tuple[Floats, Ints]]:
        # Workers get the two arrays, frozen again, and none of the cached ones.
        return Surface, (self.vertices, self.faces)

    @cached_property
    def face_centres(self) -> Floats:
        a, b, c = self.vertices.take(self.faces.T, axis=0)
        return read_only((a + b + c) / 3)

    @cached_property
    def area_vectors(self) -> Floats:
        """Each face's outward normal times its area."""
        a, b, c = self.vertices.take(self.faces.T, axis=0)
        (x, y, z), (u, v, w) = (b - a).T, (c - a).T  # by columns, since np.cross is slow on short rows
        return read_only(np.column_stack([y * w - z * v, z * u - x * w, x * v - y * u]) / 2)

    @cached_property
    def face_areas(self) -> Floats:
        x, y, z = self.area_vectors.T
        return read_only(np.sqrt(x * x + y * y + z * z))

    @cached_property
    def face_normals(self) -> Floats:
        """Unit normals; zero for a face with no area."""
        return read_only(self.area_vectors / np.maximum(self.face_areas, np.finfo(float).tiny)[:, None])

    @property
    def area(self) -> float:
        return float(self.face_areas.sum())

    @property
    def centroid(self) -> Floats:
        """The centre of area, which does not depend on the meshing."""
        return np.average(self.face_centres, axis=0, weights=self.face_areas)

    def with_vertices(self, vertices: Floats) -> Surface:
        return Surface(vertices, self.faces)

    def flipped(self) -> Surface:
        """The same surface, inside out."""
        return Surface(self.vertices, self.faces[:, ::-1])

    def subset(self, kept_faces: NDArray[np.bool_] | Ints) -> Surface:
        """The chosen faces, without the vertices that they no longer use."""
        used, faces = np.unique(chosen_rows(self.faces, kept_faces), return_inverse=True)
        return Surface(self.vertices[used], faces.reshape(-1, 3))

    def shuffled(self, random: np.random.Generator) -> Surface:
        """The same surface, with its vertices and faces in a random order."""
        order = random.permutation(len(self.vertices))
        return Surface(self.vertices[order], random.permutation(np.argsort(order)[self.faces]))
