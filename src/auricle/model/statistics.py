"""The clusters, tests and maps of differences of one population, and the file that holds them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from auricle.core import Floats, Ints
from auricle.io.archives import NONE, Arrays, from_versioned, read_arrays, versioned, write_arrays
from auricle.stats.pca import Pca

STATISTICS_FILE = "statistics.npz"
FORMAT_VERSION = 1
LEVEL = 0.05  # a corrected p-value up to this counts as a finding

Kind = Literal["groups", "pair", "covariate", "allometry", "size"]


@dataclass(frozen=True)
class Finding:
    """One permutation test, and one row of `tests.csv`. Its `kind` says what it asks:

    groups: does shape differ among the groups of `column`?   pair: between `first` and `second`?
    covariate: does shape follow the numbers in `column`?   allometry: does it follow log size?
    size: does log size differ among the groups of `column`?

    `corrected_p` allows for the other pairs of the column, and is `p` for the other kinds.
    `permuted` is "shapes", "people", "within people" or "people and within them".
    `distance` is between a pair's means, in the unit of the scores.
    """

    column: str
    kind: Kind
    first: str
    second: str
    shapes: int
    people: int
    df: int
    residual_df: int
    ss: float
    residual_ss: float
    r2: float
    f: float
    p: float
    corrected_p: float
    permutations: int
    permuted: str
    distance: float | None = None
    remark: str = ""

    @property
    def significant(self) -> bool:
        return self.corrected_p <= LEVEL


@dataclass(frozen=True, eq=False)
class DifferenceMap:
    """Where two groups differ, with a row for each of `Statistics.points`.

    `offsets` (p, d) lead from the first group's mean points to the second's. `f` (p,) is each point's F, and
    `p` (p,) its p-value, corrected for all the points of this map.
    """

    column: str
    first: str
    second: str
    offsets: Floats = field(repr=False)
    f: Floats = field(repr=False)
    p: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class Cluster:
    """`pca` holds its mean and first modes (none, for one member), as vectors that the representation decodes."""

    number: int  # from 1, the largest first
    members: int
    nearest: str  # the id of the member nearest the centre
    pca: Pca = field(repr=False)
    stability: float | None = None  # its mean Jaccard index with the likeliest cluster of each resample, 0 to 1


@dataclass(frozen=True, eq=False)
class Clustering:
    """`labels` is each shape's cluster number, and `distances` its distance from that centre.

    `distinct` is whether the clusters are tighter than slices of one cloud would be, by a test that gave `p`;
    `statement` says so in a sentence or two. `given` is whether the user chose their number.
    `stability` is the mean adjusted Rand index between these clusters and those of resamples, and `stabilities` has
    each `Cluster`'s own. Older files have neither.
    """

    labels: Ints = field(repr=False)
    distances: Floats = field(repr=False)
    given: bool
    silhouette: float
    p: float
    distinct: bool
    statement: str
    stability: float | None = None
    stabilities: Floats | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Statistics:
    """`ids` are the shapes analysed, in the order of `clustering.labels`. `points` (p, d) are the mean shape's.

    Too few shapes have no `clustering` and no `clusters`. `notes` are sentences on what was left out, and why.
    """

    ids: tuple[str, ...] = field(repr=False)
    points: Floats = field(repr=False)
    clustering: Clustering | None
    clusters: tuple[Cluster, ...]
    tests: tuple[Finding, ...]
    maps: tuple[DifferenceMap, ...]
    notes: tuple[str, ...]

    def save(self, path: str | Path) -> None:
        write_arrays(path, versioned(self, FORMAT_VERSION))


def read_statistics(folder: str | Path) -> Statistics | None:
    """None for a folder that has none."""
    path = Path(folder) / STATISTICS_FILE
    if not path.is_file():
        return None
    return from_versioned(Statistics, _with_stabilities(read_arrays(path)), FORMAT_VERSION, path)


def _with_stabilities(arrays: Arrays) -> Arrays:
    """With None for those that an older file lacks."""
    clusters = {name.partition("/")[0] for name in arrays if name.startswith("clusters.")}
    names = "clustering.stability", "clustering.stabilities", *(f"{cluster}/stability" for cluster in clusters)
    return arrays | {f"{name}.{NONE}": np.array(True) for name in names if name not in arrays}
