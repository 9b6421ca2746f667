"""Which frequencies of a grid to solve, round by round, so that the rest can be interpolated."""

from dataclasses import dataclass, field, replace

import numpy as np

from auricle.acoustics.directions import DISTANCE
from auricle.acoustics.interpolation import decibels_apart, interpolate
from auricle.core import Complexes, Floats, Ints, Surface
from auricle.mesh.orientation import even_directions

FIRST_SPACING_HZ = 900.0
FEWEST_FIRST = 8
CHECKS = 8  # the fewest solves in a later round; never the number of workers, which must not change the result
MEAN_LIMIT_DB = 0.08
WORST_LIMIT_DB = 0.25
GUIDE_LIMIT_DB = 0.08
GUIDED_CHECKS = 2
GUIDED_SHARE = 0.77  # for a forecast: of the solves of a sweep with no guide
ROUGH_NEIGHBOURS = 8
PROBES = 300


@dataclass(frozen=True, eq=False)
class Sweep:
    """One ear's progress. Solve at `next_frequencies()` and pass the values to `with_solved`, until none are asked for.

    `grid` holds the positive frequencies wanted, in rising order, and `delays` is as for `interpolate`. What is asked
    for depends on nothing but the values given so far.
    """

    grid: Floats
    delays: Floats
    solved: dict[float, Complexes] = field(default_factory=dict)
    misses_db: Floats | None = None
    """How far the last round's solves were from what had been predicted for them."""
    guide: Floats | None = None
    """The frequencies that a nearly equal shape needed. They are solved first, and few checks then follow."""

    @property
    def error_db(self) -> float:
        """The last check's mean miss. It errs high: the checks lie where doubt was greatest, and have been added."""
        return 0.0 if self.misses_db is None or not len(self._unsolved) else float(self.misses_db.mean())

    def next_frequencies(self) -> Floats:
        if not self.solved:
            return first_frequencies(self.grid) if self.guide is None else self.guide
        passed = (
            self.misses_db is not None and self.error_db <= MEAN_LIMIT_DB and self.misses_db.max() <= WORST_LIMIT_DB
        )
        return np.empty(0) if passed or not len(self._unsolved) else self._most_doubtful()

    def with_solved(self, frequencies: Floats, values: Complexes) -> Sweep:
        """`values` is (frequencies, directions)."""
        misses = decibels_apart(self.at(frequencies), values) if self.solved else None
        return replace(
            self, solved=self.solved | dict(zip(frequencies.tolist(), values, strict=True)), misses_db=misses
        )

    def at(self, frequencies: Floats) -> Complexes:
        return interpolate(*self._known, frequencies, self.delays)

    def needed_frequencies(self) -> Floats:
        """Of a finished sweep: few frequencies from which the rest follow, each added where the error was greatest."""
        values = self.at(self.grid)
        chosen = _evenly(self.grid, FEWEST_FIRST)
        while True:
            misses = decibels_apart(interpolate(self.grid[chosen], values[chosen], self.grid, self.delays), values)
            if misses.max() <= GUIDE_LIMIT_DB or len(chosen) >= len(self.solved):
                return self.grid[chosen]
            chosen = np.sort(np.append(chosen, misses.argmax()))

    @property
    def _known(self) -> tuple[Floats, Complexes]:
        frequencies = sorted(self.solved)
        return np.array(frequencies), np.array([self.solved[frequency] for frequency in frequencies])

    @property
    def _unsolved(self) -> Floats:
        return np.setdiff1d(self.grid, list(self.solved))

    def _most_doubtful(self) -> Floats:
        """Where an interpolant of lower degree disagrees most; one in a gap, since it may settle the whole gap."""
        (known, values), unsolved = self._known, self._unsolved
        doubt = decibels_apart(self.at(unsolved), interpolate(known, values, unsolved, self.delays, ROUGH_NEIGHBOURS))
        ranked = unsolved[np.argsort(-doubt, kind="stable")]
        _, first_in_gap = np.unique(np.searchsorted(known, ranked), return_index=True)
        count = max(CHECKS, len(known) // 6) if self.guide is None else max(GUIDED_CHECKS, len(known) // 12)
        return np.sort(ranked[np.sort(first_in_gap)[:count]])


def first_frequencies(grid: Floats) -> Floats:
    """Evenly spread, with both ends, so that nothing is extrapolated."""
    count = max(FEWEST_FIRST, round((grid[-1] - grid[0]) / FIRST_SPACING_HZ) + 1)
    return grid[_evenly(grid, count)]


def _evenly(grid: Floats, count: int) -> Ints:
    return np.unique(np.linspace(0, len(grid) - 1, count).round().astype(int))


def probe_points(body: Surface) -> Floats:
    """Sources all round, in metres, to add to those wanted: a few directions alone cannot pin the poles down."""
    return max(DISTANCE, 1.5 * np.linalg.norm(body.vertices, axis=1).max() / 1000) * even_directions(PROBES)


def likely_solves(grid: Floats, extent_m: float) -> int:
    """For a forecast. A longer body has later echoes, and so finer ripples: a fit to heads with and without torsos."""
    spacing = np.interp(extent_m, [0.3, 0.6], [550.0, 330.0])
    return min(len(grid), max(len(first_frequencies(grid)) + CHECKS, round(grid[-1] / spacing)))
