"""What the report on a survey shows, in a file whose size does not grow with the archive."""

from collections.abc import Sized
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from auricle.core import Floats, InputError, Ints, Surface
from auricle.io.archives import NONE, Arrays, from_versioned, read_arrays, versioned, write_arrays
from auricle.model.statistics import Cluster, Clustering

SUMMARY_FILE = "survey.npz"
FORMAT_VERSION = 2
MOST_SAMPLED, MOST_REASONS, MOST_DOUBTFUL, MOST_OUTLIERS = 5000, 40, 24, 12
PERCENTILES = (5, 25, 50, 75, 95)


@dataclass(frozen=True)
class Counts:
    """Over the whole archive. The model is made of the `modelled` scans."""

    ok: int
    doubtful: int
    failed: int
    left: int
    right: int
    modelled: int
    outliers: int


@dataclass(frozen=True)
class Reason:
    """One kind of trouble, worded without any one file's name or numbers. `example` is the id of a scan that has it."""

    status: Literal["doubtful", "failed"]
    text: str
    count: int
    example: str


@dataclass(frozen=True, eq=False)
class Basis:
    """What every scan was compared with. The first four are the `Reference`'s surface and its other fields."""

    region: Surface
    share: float
    sample_size: int
    hand_statement: str
    descriptor: str  # as the user names it: "surface", "solid", "zernike" or "tube"


@dataclass(frozen=True, eq=False)
class CanalScores:
    """For clusters that go by the canal alone. Offsets times `axes` give scores like the sample's and the centres'."""

    axes: Floats = field(repr=False)
    scores: Floats = field(repr=False)
    centres: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class Sample:
    """Scans drawn evenly from those that have scores, with an entry for each in every field.

    `scores` is (n, k), on the first modes. `outliers` are row numbers. `clustering` is that of the whole archive,
    with the `labels` and `distances` of these rows only.
    """

    ids: tuple[str, ...] = field(repr=False)
    sides: tuple[str, ...] = field(repr=False)
    statuses: tuple[str, ...] = field(repr=False)
    scores: Floats = field(repr=False)
    outliers: Ints = field(repr=False)
    clustering: Clustering | None
    canals: CanalScores | None = None

    def __post_init__(self) -> None:
        _require_at_most(MOST_SAMPLED, self.ids, "sampled scans")
        labels = self.clustering.labels if self.clustering else self.ids
        if any(len(entries) != len(self.ids) for entries in (self.sides, self.statuses, self.scores, labels)):
            raise InputError("the sample's ids, sides, statuses, scores and labels differ in number")


@dataclass(frozen=True, eq=False)
class Measure:
    """The `PERCENTILES` of one column of measurements.csv, such as "first_bend_angle", over `count` canals."""

    name: str
    count: int
    percentiles: Floats


@dataclass(frozen=True, eq=False)
class Profile:
    """Along the canal: `counts` (m,) canals reach `positions` (m,), in mm from the entrance.

    `areas`, `major` and `minor` are (5, m), with a row for each of `PERCENTILES`.
    """

    positions: Floats
    counts: Ints
    areas: Floats
    major: Floats
    minor: Floats


@dataclass(frozen=True, eq=False)
class SizeSet:
    """A range of k sizes, which together fit `share` of the held-out ears.

    `shapes` (k, V, 3) are the region's vertices, smallest first, and `shares` (k,) is each one's share of the ears.
    """

    share: float
    shapes: Floats = field(repr=False)
    shares: Floats


@dataclass(frozen=True)
class SizingRule:
    """`tolerance` is in mm. `statement` says in a few sentences when an ear counts as fitted, and what to beware of."""

    tolerance: float
    statement: str


@dataclass(frozen=True, eq=False)
class ShownScan:
    """A scan to be pictured, as `auricle.report.light_mesh.shown_scan` makes it. A cloud has no `faces`.

    One that is `placed` lies in the reference's frame, and the others as they were stored.
    """

    id: str
    reason: str
    placed: bool
    points: Floats = field(repr=False)
    faces: Ints | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class SurveySummary:
    """The model is not in it. `reasons` are the commonest, and `notes` are sentences on what was left out, and why."""

    counts: Counts
    basis: Basis
    sample: Sample
    reasons: tuple[Reason, ...] = ()
    clusters: tuple[Cluster, ...] = ()
    measures: tuple[Measure, ...] = ()
    profile: Profile | None = None
    sizes: tuple[SizeSet, ...] = ()  # for rising k
    sizing: SizingRule | None = None
    doubtful: tuple[ShownScan, ...] = ()
    outliers: tuple[ShownScan, ...] = ()  # the farthest first
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _require_at_most(MOST_REASONS, self.reasons, "reasons")
        _require_at_most(MOST_DOUBTFUL, self.doubtful, "doubtful scans")
        _require_at_most(MOST_OUTLIERS, self.outliers, "outliers")
        if self.sizes and not self.sizing:
            raise InputError("its sizes lack their rule")

    def save(self, path: str | Path) -> None:
        write_arrays(path, versioned(self, FORMAT_VERSION))


def read_summary(folder: str | Path) -> SurveySummary:
    path = Path(folder) / SUMMARY_FILE
    return from_versioned(SurveySummary, _migrated(read_arrays(path)), FORMAT_VERSION, path)


def _migrated(arrays: Arrays) -> Arrays:
    """In format 1, clusters never go by the canal alone."""
    if not np.array_equal(arrays.get("format_version", 0), 1):
        return arrays
    return arrays | {"format_version": np.array(2), f"sample.canals.{NONE}": np.array(True)}


def _require_at_most(most: int, entries: Sized, what: str) -> None:
    if len(entries) > most:
        raise InputError(f"a summary holds at most {most:,} {what}, not {len(entries):,}")
