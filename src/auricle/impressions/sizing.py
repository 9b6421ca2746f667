"""Ranges of sizes for a population of ears, and how many other people's ears each range fits."""

from dataclasses import dataclass, field

import numpy as np

from auricle.core import Floats, InputError, Ints, Surface
from auricle.mesh.measures import vertex_areas, vertex_normals
from auricle.stats.blocks import spans
from auricle.stats.kmeans import centres, kmeans
from auricle.stats.outliers import outlier_limit, to_company
from auricle.stats.pca import Pca
from auricle.stats.relabelling import People

LEAST_PEOPLE = 9
HELD_OUT = 1 / 3  # of the people
LEAST_EARS = 3  # for each size, on average, among those that the sizes are made from
MODES = 20
SURE = 1.96  # standard errors, for 95 %


@dataclass(frozen=True, eq=False)
class Sizing:
    """Ranges of 1, 2, 3, ... sizes, made from `made_from` ears and tried on `held_out` ears of other people.

    `ranges[k - 1]` is (k, V, 3), smallest first. `fitted[k - 1]` counts the held-out ears that each of those fits;
    an ear counts for its nearest size alone.
    """

    tolerance: float
    made_from: int
    held_out: int
    held_out_people: int
    ranges: tuple[Floats, ...] = field(repr=False)
    fitted: tuple[Ints, ...]

    @property
    def counts(self) -> Ints:
        return np.arange(1, len(self.ranges) + 1)

    @property
    def shares(self) -> Floats:
        """For each of `counts`, the share of the held-out ears that some size fits."""
        return np.array([each.sum() for each in self.fitted]) / self.held_out

    def shapes(self, count: int) -> Floats:
        return self.ranges[self._index(count)]

    def size_shares(self, count: int) -> Floats:
        """Each size's part of that range's share."""
        return self.fitted[self._index(count)] / self.held_out

    @property
    def statement(self) -> str:
        """The rule, and how far to trust the shares."""
        # Wilson's interval at its widest, counting a person's ears as one.
        margin = SURE / 2 / np.sqrt(self.held_out_people + SURE**2)
        words = (
            "A size fits an ear if the root mean square distance between them, across the surface and over the whole "
            f"region, is at most {self.tolerance:g} mm. The sizes were made from {self.made_from:,} ears and tried on "
            f"{self.held_out:,} ears of other people, so a share may be up to {100 * margin:.0f} points off."
        )
        shares = self.shares
        if falls := self.counts[shares < np.maximum.accumulate(shares)].tolist():
            words += (
                f" A range of {' or '.join(map(str, falls))} sizes fits fewer than a smaller range does. Each range is "
                "made anew, so that is chance: it gains nothing that this sample can show."
            )
        return words

    def _index(self, count: int) -> int:
        if not 1 <= count <= len(self.ranges):
            raise InputError(f"there are ranges of 1 to {len(self.ranges)} sizes, and none of {count}")
        return count - 1


def size_range(
    laid: Floats, region: Surface, people: People, *, tolerance: float = 1.0, most: int = 10, seed: int = 0
) -> Sizing | None:
    """From (n, V, 3) places of the region's vertices on aligned ears. None if the people are too few.

    A size is the mean of a k-means cluster. Few or equal ears give fewer ranges than `most`.
    """
    if not (np.isfinite(tolerance) and tolerance > 0) or most < 1:
        raise InputError("the tolerance and the number of sizes must be positive")
    if people.count < LEAST_PEOPLE:
        return None
    if laid.shape != (len(people.of_row), *region.vertices.shape):
        raise InputError("each ear needs a person, and a place for every vertex of the region")
    chosen = np.random.default_rng(seed).permutation(people.count)[: round(HELD_OUT * people.count)]
    held = np.isin(people.of_row, chosen)
    weights = vertex_areas(region) / region.area
    known = laid[~held]
    scores = _scores(known, region, weights)
    reaches = to_company(scores, LEAST_EARS)
    if (lone := reaches > max(outlier_limit(reaches), tolerance)).any():  # each would take a size for itself
        known = known[~lone]
        scores = _scores(known, region, weights)
    different = len(np.unique(scores.round(6), axis=0)) if scores.size else 1

    tried = laid[held].astype(np.float32)
    normals = _normals(tried, region)
    ranges, fitted = [], []
    for count in range(1, max(1, min(most, len(known) // LEAST_EARS, different)) + 1):
        labels = kmeans(scores, count, seed) if count > 1 else np.zeros(len(known), int)
        sizes = centres(known.reshape(len(known), -1), labels).reshape(count, -1, 3)
        sizes = sizes[np.argsort([region.with_vertices(size).area for size in sizes])]
        misfits = np.array(
            [_misfits(tried, normals, *pair, weights) for pair in zip(sizes, _normals(sizes, region), strict=True)]
        )
        ranges.append(sizes)
        fitted.append(np.bincount(misfits.argmin(axis=0)[misfits.min(axis=0) <= tolerance], minlength=count))
    return Sizing(tolerance, len(known), len(tried), len(chosen), tuple(ranges), tuple(fitted))


def _scores(laid: Floats, region: Surface, weights: Floats) -> Floats:
    """Of the offsets across the region, so that distances between them are root mean squares in mm."""
    offsets = np.einsum("nvd,vd->nv", laid - region.vertices, vertex_normals(region)) * np.sqrt(weights)
    return Pca.streamed(lambda: [offsets], lambda rows: rows, MODES).scores(offsets, lambda rows: rows)


def _normals(shapes: Floats, region: Surface) -> Floats:
    return np.array([vertex_normals(region.with_vertices(shape)) for shape in shapes], np.float32)


def _misfits(ears: Floats, ear_normals: Floats, size: Floats, size_normals: Floats, weights: Floats) -> Floats:
    """Root mean square distances across the surface.

    They are taken along the mean of the two normals, so that a vertex which slid along a curved wall counts for none.
    """
    squares = []
    for span in spans(len(ears), size.size):
        across = ear_normals[span] + size_normals
        offsets = np.einsum("nvd,nvd->nv", ears[span] - size.astype(np.float32), across)
        squares.append(offsets**2 / np.einsum("nvd,nvd->nv", across, across).clip(1e-12) @ weights)
    return np.sqrt(np.concatenate(squares))
