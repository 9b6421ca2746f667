"""Which permutation tests a population's size and columns allow, and their results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, Ints
from auricle.model.statistics import LEVEL, DifferenceMap, Finding, Kind
from auricle.stats.kmeans import centres
from auricle.stats.permutation import PERMUTATIONS, Anova, compare_groups, holm, map_difference, regress
from auricle.stats.relabelling import People
from auricle.workflows.terms import read_term

SIZE = "log size"
SAME_SIZE = 1e-4  # shapes that were scaled before and then rounded differ less than this in log size
PERMUTATIONS_PER_PAIR = 40  # so that a corrected p-value can still reach 0.025
MOST_PAIRED_GROUPS = 20
MOST_PAIRED_WORK = 2e8  # labels dealt, over all the pairs of a column
MOST_MAPS = 6  # for each column


@dataclass
class Comparisons:
    """Gathers tests, maps and notes. `scores` are Euclidean, and `points_of` gives a row's corresponding points."""

    scores: Floats
    points_of: Callable[[int], Floats]
    people: People
    sizes: Floats | None
    seed: int
    tests: list[Finding] = field(default_factory=list)
    maps: list[DifferenceMap] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_allometry(self) -> None:
        rows = np.flatnonzero(np.isfinite(self._log_sizes))
        if self.sizes is None:
            return
        if not self._differ_in_size(rows):
            self.notes.append("Size was not tested: the shapes all have the same size.")
        else:
            self._add_line(SIZE, "allometry", rows, self._log_sizes[rows])

    def add_column(self, column: str, cells: Sequence[str]) -> None:
        term = read_term(column, cells)
        if len(term.rows) == 0:
            return
        self.notes += term.notes
        if term.labels is not None:
            self._add_groups(column, term.rows, term.labels, term.groups)
        if term.numbers is not None:
            self._add_line(column, "covariate", term.rows, term.numbers)

    def _add_line(self, column: str, kind: Kind, rows: Ints, values: Floats) -> None:
        people = self.people.among(rows)
        if _units(values, people) < 3:
            self.notes.append(f"There are too few people to test {column}.")
        else:
            anova = regress(self.scores[rows], values, people, seed=self.seed)
            self.tests.append(_finding(column, kind, anova, values, people))

    def _add_groups(self, column: str, rows: Ints, labels: Ints, groups: Sequence[str]) -> None:
        if obstacle := _obstacle(labels, self.people.among(rows)):
            self.notes.append(f"The groups of {column} were not tested: {obstacle}.")
            return
        overall = self._compare(column, "groups", rows, labels, groups)
        pairs = self._pairs(column, rows, labels, groups) if len(groups) > 2 else []
        self.tests += [overall, *pairs]

        clearest = sorted(pairs if len(groups) > 2 else [overall], key=lambda pair: (pair.p, -pair.f))
        if len(clearest) > MOST_MAPS:
            self.notes.append(f"Of the {len(pairs)} pairs of {column}, the {MOST_MAPS} that differ most have a map.")
        for pair in clearest[:MOST_MAPS]:
            chosen = _pair(rows, labels, groups.index(pair.first), groups.index(pair.second))
            self.maps.append(self._map(pair, *chosen))

        sized = np.isfinite(self._log_sizes[rows])
        rows, labels = rows[sized], np.unique(labels[sized], return_inverse=True)[1]
        if self._differ_in_size(rows) and not _obstacle(labels, people := self.people.among(rows)):
            anova = compare_groups(self._log_sizes[rows, None], labels, people, seed=self.seed)
            self.tests.append(_finding(column, "size", anova, labels, people))

    def _pairs(self, column: str, rows: Ints, labels: Ints, groups: Sequence[str]) -> list[Finding]:
        several = np.flatnonzero(np.bincount(labels) > 1).tolist()
        permutations = max(PERMUTATIONS, PERMUTATIONS_PER_PAIR * len(several) * (len(several) - 1) // 2 - 1)
        if len(several) > MOST_PAIRED_GROUPS or (len(several) - 1) * len(rows) * permutations > MOST_PAIRED_WORK:
            self.notes.append(f"The {len(groups)} groups of {column} are too many to compare in pairs.")
            return []
        pairs = []
        for first, second in combinations(several, 2):
            both, which = _pair(rows, labels, first, second)
            if not _obstacle(which, self.people.among(both)):
                pairs.append(self._compare(column, "pair", both, which, (groups[first], groups[second]), permutations))
        if left_out := len(groups) * (len(groups) - 1) // 2 - len(pairs):
            self.notes.append(f"Pairs of {column} with too few shapes or people to compare: {left_out}.")
        corrected = holm(np.array([pair.p for pair in pairs])).tolist()
        return [replace(pair, corrected_p=p) for pair, p in zip(pairs, corrected, strict=True)]

    def _compare(
        self, column: str, kind: Kind, rows: Ints, labels: Ints, groups: Sequence[str], permutations: int = PERMUTATIONS
    ) -> Finding:
        scores, people = self.scores[rows], self.people.among(rows)
        anova = compare_groups(scores, labels, people, permutations, self.seed)
        finding = _finding(column, kind, anova, labels, people, permutations)
        if len(groups) > 2:
            return finding
        distance = float(np.linalg.norm(np.subtract(*centres(scores, labels))))
        return replace(finding, first=groups[0], second=groups[1], distance=distance)

    def _map(self, pair: Finding, rows: Ints, labels: Ints) -> DifferenceMap:
        points, second = self._points[rows], labels == 1
        offsets = points[second].mean(axis=0) - points[~second].mean(axis=0)
        f, p = map_difference(points, second, self.people.among(rows), seed=self.seed)
        return DifferenceMap(pair.column, pair.first, pair.second, offsets, f, p)

    def _differ_in_size(self, rows: Ints) -> bool:
        return len(rows) > 1 and self._log_sizes[rows].std() > SAME_SIZE

    @cached_property
    def _log_sizes(self) -> Floats:
        sizes = np.zeros(len(self.scores)) if self.sizes is None else self.sizes
        return np.log(np.where(sizes > 0, sizes, np.nan))

    @cached_property
    def _points(self) -> Floats:
        return np.array([self.points_of(row) for row in range(len(self.scores))], dtype=float)


def _pair(rows: Ints, labels: Ints, first: int, second: int) -> tuple[Ints, Ints]:
    """The rows of two groups, and their labels as 0 and 1."""
    inside = (labels == first) | (labels == second)
    return rows[inside], (labels[inside] == second).astype(int)


def _units(values: NDArray[Any], people: People) -> int:
    """How many values there are to deal out."""
    return people.count if people.one_value_each(values) else len(values)


def _obstacle(labels: Ints, people: People) -> str:
    if labels.max() == 0:
        return "there is only one"
    if _units(labels, people) <= labels.max() + 1:
        return f"each has only one {'shape' if labels.max() + 1 == len(labels) else 'person'}"
    return ""


def _finding(
    column: str, kind: Kind, anova: Anova, values: NDArray[Any], people: People, permutations: int = PERMUTATIONS
) -> Finding:
    df, residual_df, ss, residual_ss, r2, f, p, least_p = anova
    remark = f"too few people for a p-value below {LEVEL}" if least_p > LEVEL and ss + residual_ss else ""
    counts, squares = (len(values), people.count, df, residual_df), (ss, residual_ss, r2, f)
    return Finding(column, kind, "", "", *counts, *squares, p, p, permutations, people.scheme(values), None, remark)
