"""A statistical shape model: principal components in some representation of shape."""

from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from auricle.align.placement import Placement
from auricle.core import Floats, InputError, Landmarks, Outline, Surface
from auricle.core.arguments import checked
from auricle.io.archives import from_arrays, read_arrays, to_arrays, write_arrays
from auricle.io.files import writing
from auricle.stats.outliers import outlier_limit
from auricle.stats.pca import Pca

FORMAT_VERSION = 1
MODEL_FILE = "model.npz"
MOST_SAMPLES = 1_000_000
# By name, so that opening a model imports only its own kind.
REPRESENTATIONS = {
    "lddmm": "auricle.lddmm.space:MomentumSpace",
    "tps": "auricle.model.vertex_space:VertexSpace",
    "landmarks": "auricle.model.landmark_space:LandmarkSpace",
    "contour": "auricle.model.contour_space:ContourSpace",
    "disc": "auricle.model.disc_space:DiscSpace",
    "area": "auricle.model.solid_space:AreaSpace",
    "solid": "auricle.model.solid_space:SolidSpace",
    "ball": "auricle.model.ball_space:BallSpace",
    "tube": "auricle.model.tube_space:TubeSpace",
}
MARKED_LDDMM = "auricle.lddmm.space:MarkedSpace"


class Representation[Shape](Protocol):
    """Shapes as vectors with an inner product."""

    @property
    def template(self) -> Surface | Landmarks | Outline: ...

    @property
    def size(self) -> int:
        """The length of a vector."""

    def encode(self, shape: Any) -> Floats:
        """The vector of a shape of the template's type."""

    def decode(self, vector: Floats) -> Shape: ...

    def metric(self, vectors: Floats) -> Floats:
        """Each row times the matrix of the inner product."""

    def points(self, vector: Floats) -> Floats:
        """(p, d) points of that shape, which correspond from one shape to the next."""


@dataclass(frozen=True, eq=False, repr=False)
class ShapeModel[Shape]:
    """Modes are numbered from 1. `placement` says how scans were aligned, and new ones must be."""

    representation: Representation[Shape]
    pca: Pca
    placement: Placement
    outlier_distance: float

    @classmethod
    def of(cls, representation: Representation[Shape], vectors: Floats, placement: Placement) -> ShapeModel[Shape]:
        pca = Pca.of(vectors, representation.metric)
        if len(pca.variances) == 0:
            raise InputError("the shapes are all the same, so there is no variation to model")
        return cls(representation, pca, placement, outlier_limit(pca.distances(vectors, representation.metric)))

    def __repr__(self) -> str:
        return f"ShapeModel({self.mode_count} modes on {self.template})"

    @property
    def template(self) -> Any:
        """A `Surface`; or for a model of landmarks or outlines their mean, as `Landmarks` or an `Outline`."""
        return self.representation.template

    @property
    def method(self) -> str:
        """The representation's name in `REPRESENTATIONS`; empty for a caller's own."""
        methods = {home: name for name, home in REPRESENTATIONS.items()}
        homes = (f"{kind.__module__}:{kind.__name__}" for kind in type(self.representation).__mro__)
        return next((methods[home] for home in homes if home in methods), "")

    @property
    def mode_count(self) -> int:
        return len(self.pca.variances)

    @property
    def variances(self) -> Floats:
        return self.pca.variances

    @checked
    def scores(self, shape: Surface | Landmarks | Outline) -> Floats:
        """Of landmarks in any pose, or of another shape in the template's frame; `auricle.project` poses scans."""
        if isinstance(shape, Landmarks | Outline) and isinstance(self.template, Surface):
            raise InputError(f"a model of surfaces scores an auricle.Surface, not this {type(shape).__name__}")
        return self.pca.scores(self.representation.encode(shape)[None], self.representation.metric)[0]

    @checked
    def shape(self, scores: ArrayLike = ()) -> Shape:
        """The shape with these scores on the first modes; with none, the mean."""
        scores = np.asarray(scores, dtype=float)
        if scores.ndim != 1 or len(scores) > self.mode_count or not np.isfinite(scores).all():
            raise InputError(f"scores must be at most {self.mode_count} finite numbers")
        return self.representation.decode(self.pca.rebuild(scores))

    @checked
    def mode(self, number: int, sd: float) -> Shape:
        """The shape `sd` standard deviations from the mean along one mode (the paper's eq. 17)."""
        self._require_mode(number)
        return self.shape([0] * (number - 1) + [sd * np.sqrt(self.variances[number - 1])])

    @checked
    def sample(self, count: int, seed: int = 0) -> list[Shape]:
        """Random shapes, with normal scores of each mode's variance."""
        if not 0 <= count <= MOST_SAMPLES:
            raise InputError(f"the count cannot be negative or over {MOST_SAMPLES:,}")
        return [self.shape(scores) for scores in self.pca.draw_scores(count, seed)]

    @checked
    def truncate(self, modes: int) -> ShapeModel[Shape]:
        self._require_mode(modes)
        return replace(self, pca=self.pca.truncated(modes))

    @checked
    def save(self, path: str | Path) -> None:
        if not self.method:
            raise InputError(f"a model in a {type(self.representation).__name__} cannot be stored")
        arrays = to_arrays(_Header(FORMAT_VERSION, self.method, self.pca, self.placement, self.outlier_distance))
        with writing(path) as temporary:
            write_arrays(temporary, arrays | to_arrays(self.representation))

    @staticmethod
    @checked
    def load(path: str | Path) -> ShapeModel[Any]:
        """Open a model file, or the folder that holds one."""
        path = Path(path) / MODEL_FILE if Path(path).is_dir() else Path(path)
        arrays = read_arrays(path)
        if "format_version" not in arrays:
            raise InputError(f"{path} is not an auricle model")
        if (version := arrays["format_version"].tolist()) != FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this auricle reads {FORMAT_VERSION}; upgrade it"
            )
        try:
            header = from_arrays(_Header, arrays)
            if header.method not in REPRESENTATIONS:
                raise InputError(f"this auricle does not know its method, {header.method!r}")
            marked = header.method == "lddmm" and "landmarks.points" in arrays
            kind = resolve_name(MARKED_LDDMM if marked else REPRESENTATIONS[header.method])
            representation: Any = from_arrays(kind, arrays)
            if header.pca.mean.shape != (representation.size,):
                raise InputError("its modes do not suit its template")
        except InputError as error:
            raise InputError(f"{path} cannot be used: {error}") from None
        return ShapeModel(representation, header.pca, header.placement, header.outlier_distance)

    def _require_mode(self, number: int) -> None:
        if not 1 <= number <= self.mode_count:
            raise InputError(f"the model has modes 1 to {self.mode_count}, and no mode {number}")


@dataclass(frozen=True)
class _Header:
    """What a model file holds beside its representation."""

    format_version: int
    method: str
    pca: Pca
    placement: Placement
    outlier_distance: float
