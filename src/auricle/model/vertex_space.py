"""Shapes as the places of a template's vertices: the point distribution model of Cootes and of Paulsen."""

from dataclasses import dataclass
from functools import cached_property

from auricle.align.placement import Group
from auricle.align.procrustes import best_transform
from auricle.core import Floats, InputError, Landmarks, Surface, Transform, read_only
from auricle.mesh.measures import vertex_areas


@dataclass(frozen=True, eq=False)
class MovedMesh:
    """A template with its vertices moved. Unlike a flow, it says nothing of the space around it."""

    surface: Surface


@dataclass(frozen=True, eq=False)
class VertexSpace:
    """Vectors are the displacements of the template's vertices, flattened.

    Their inner product is a mean over the template's area, so a length is a root mean square distance in mm, however
    the template is meshed. `landmarks` lie on the template. Shapes are aligned to `consensus`, their Procrustes mean.
    `feature_size` is the length of the features that matter: 10 mm on ears.
    """

    template: Surface
    landmarks: Landmarks
    consensus: Floats
    feature_size: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "consensus", read_only(self.consensus))
        if self.consensus.shape != self.template.vertices.shape or self.landmarks.dimension != 3:
            raise InputError("its consensus and landmarks do not suit its template")

    @classmethod
    def on(cls, template: Surface, landmarks: Landmarks, feature_size: float) -> VertexSpace:
        """A space in which shapes are aligned to the template itself."""
        return cls(template, landmarks, template.vertices, feature_size)

    @property
    def size(self) -> int:
        return self.template.vertices.size

    @cached_property
    def weights(self) -> Floats:
        """Each vertex's share of the template's area."""
        areas = vertex_areas(self.template)
        return areas / areas.sum()

    def alignment(self, vertices: Floats, group: Group) -> Transform:
        """The map that lays a shape's vertices on the consensus."""
        return best_transform(vertices, self.consensus, self.weights, group)

    def encode(self, shape: Surface | Landmarks) -> Floats:
        """The vector of an aligned surface that has the template's numbering."""
        if not isinstance(shape, Surface) or shape.vertices.shape != self.template.vertices.shape:
            raise InputError("a tps model scores only meshes numbered as its template; for scans, use project")
        return (shape.vertices - self.template.vertices).ravel()

    def decode(self, vector: Floats) -> MovedMesh:
        return MovedMesh(self.template.with_vertices(self.points(vector)))

    def metric(self, vectors: Floats) -> Floats:
        return vectors * self.weights.repeat(3)

    def points(self, vector: Floats) -> Floats:
        return self.template.vertices + vector.reshape(-1, 3)
