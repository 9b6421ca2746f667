"""Clusters that lie side by side, each longer than the gap between them, which k-means would cut across.

Families of ears that all vary much in size are like this. They are sought as normal clouds of one covariance, by EM,
and believed only if they lie apart, or have valleys between them, when distances are counted in that covariance.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from auricle.core import Floats, Ints
from auricle.stats.blocks import spans
from auricle.stats.kmeans import refined, ward_centres
from auricle.stats.pca import Pca
from auricle.stats.separation import fullest_valley, have_valleys, lie_apart

SAMPLE = 2000
MOST_MODES, ROWS_PER_MODE, LEAST_MODES = 20, 15, 3
FAINT = 1e-3  # of the first mode's variance: no finer difference is looked at
LEAST_SHARE, LEAST_MEMBERS = 0.02, 10
CUTS, PURSUIT_STEPS = 2, 15
MOST_STEPS, SETTLED = 40, 1e-3  # the gain in log likelihood for each row
PATIENCE = 3  # further cuts, after the last that was believed
STRAY = 6  # robust standard deviations on some mode: such a row would bend the covariance
REACH = 2.05  # wider than for k-means, since the line between two clusters was chosen to part them
FILLED, PROBES = 0.6, 300
EMPTY = 0.01  # a valley with no more of the rows than this is a gap, whatever the clusters' shapes


@dataclass(frozen=True, eq=False)
class Mixture:
    """In the coordinates that `whitened` gives, each cluster is a round cloud of variance 1 about its centre."""

    origin: Floats
    axes: Floats
    centres: Floats
    log_shares: Floats
    apart: bool  # or they overlap

    def whitened(self, rows: Floats) -> Floats:
        return (rows - self.origin) @ self.axes

    def labels(self, rows: Floats) -> Ints:
        """Each row's likeliest cluster."""
        odds = (_log_odds(self.whitened(rows[span]), self.centres, self.log_shares) for span in spans(*rows.shape))
        return np.concatenate([each.argmax(axis=0) for each in odds])


class _Fit(NamedTuple):
    likelihood: float
    weights: Floats  # (k, n): how far each row belongs to each cluster
    whitening: Floats
    centres: Floats
    log_shares: Floats


def find_mixtures(sample: Floats, most: int) -> dict[int, Mixture]:
    """By their number of clusters, from 2 to `most`: those that are believed. Each row is another person's."""
    pca = Pca.streamed(lambda: [sample], lambda rows: rows, max(1, min(MOST_MODES, len(sample) // ROWS_PER_MODE)))
    modes = pca.modes[pca.variances > FAINT * pca.variances.max(initial=0)]
    if len(sample) < LEAST_MODES * ROWS_PER_MODE or len(modes) < 2:
        return {}
    rows = (sample - pca.mean) @ modes.T
    typical = np.abs(rows - np.median(rows, axis=0))
    rows = rows[(typical <= STRAY * np.quantile(typical, 0.9, axis=0) / 1.645).all(axis=1)]
    if len(rows) < LEAST_MODES * ROWS_PER_MODE:
        return {}

    found: dict[int, Mixture] = {}
    fit = _fitted(rows, np.zeros(len(rows), int))
    for count in range(2, min(most, len(rows) // LEAST_MEMBERS) + 1):
        starts = [*_cuts(rows @ fit.whitening, fit), refined(rows, ward_centres(rows[:PROBES], count), 3)]
        fit = max((_fitted(rows, start) for start in starts), key=lambda each: each.likelihood)
        white, labels = rows @ fit.whitening, fit.weights.argmax(axis=0)
        clusters = [white[labels == label] for label in range(len(fit.weights))]
        large = len(clusters) == count and min(map(len, clusters)) >= max(LEAST_MEMBERS, LEAST_SHARE * len(rows))
        # Each fitted dimension is a chance to find a gap among few rows.
        apart = large and lie_apart(clusters, REACH, doubt=len(modes))
        if large and (apart or have_valleys(clusters, doubt=len(modes))) and not _is_bent_cloud(clusters):
            found[count] = Mixture(pca.mean, modes.T @ fit.whitening, fit.centres, fit.log_shares, apart)
        elif count >= max(found, default=2) + PATIENCE:
            break
    return found


def _fitted(rows: Floats, labels: Ints) -> _Fit:
    weights, before = (labels == np.arange(labels.max() + 1)[:, None]).astype(float), -np.inf
    scatter = rows.T @ rows
    floor = FAINT**2 * scatter.max() / len(rows) * np.eye(len(scatter))
    for _ in range(MOST_STEPS):
        counts = weights.sum(axis=1) + 1e-9
        means = weights @ rows / counts[:, None]
        root = np.linalg.cholesky((scatter - means.T * counts @ means) / len(rows) + floor)
        whitening, log_shares = np.linalg.inv(root).T, np.log(counts / len(rows))
        white, middles = rows @ whitening, means @ whitening
        odds = _log_odds(white, middles, log_shares)
        best = odds.max(axis=0)
        weights = np.exp(odds - best)
        sums = weights.sum(axis=0)
        weights /= sums
        likelihood = np.mean(best + np.log(sums)) - np.vdot(white, white) / len(rows) / 2 - np.log(np.diag(root)).sum()
        if likelihood - before < SETTLED:
            break
        before = likelihood
    return _Fit(float(likelihood), weights, whitening, middles, log_shares)


def _log_odds(white: Floats, middles: Floats, log_shares: Floats) -> Floats:
    return middles @ white.T + (log_shares - (middles**2).sum(axis=1) / 2)[:, None]


def _cuts(white: Floats, fit: _Fit) -> list[Ints]:
    """Labels with one cluster more: the few best ways to cut one in two."""
    labels, cuts = fit.weights.argmax(axis=0), []
    for label in range(len(fit.weights)):
        members = np.flatnonzero(labels == label)
        if len(members) >= 2 * LEAST_MEMBERS:
            for along in _projections(white[members]).T:
                gain, second = _best_cut(along)
                cut = labels.copy()
                cut[members[second]] = len(fit.weights)
                cuts.append((gain, cut))
    return [cut for _, cut in sorted(cuts, key=lambda each: -each[0])[:CUTS]]


def _projections(rows: Floats) -> Floats:
    """The rows along their longest axis, and along directions in which they are least like a bell (FastICA)."""
    axes, lengths, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    round_cloud = axes[:, lengths >= FAINT * lengths[0]] * np.sqrt(len(rows))
    flat: Floats = np.eye(round_cloud.shape[1])
    lopsided = flat
    for _ in range(PURSUIT_STEPS):
        bent = np.tanh(round_cloud @ flat)
        flat = _unit(round_cloud.T @ bent - flat * (1 - bent**2).sum(axis=0))
        lopsided = _unit(round_cloud.T @ (round_cloud @ lopsided) ** 2)
    # Two equal clusters make a projection flat, and two unequal ones make it lopsided.
    flats, lopsideds = round_cloud @ flat, round_cloud @ lopsided
    flattest, most_lopsided = np.abs(flats).sum(axis=0).argmax(), (lopsideds**2 * lopsideds).sum(axis=0).argmax()
    return np.column_stack([round_cloud[:, 0], flats[:, flattest], lopsideds[:, most_lopsided]])


def _unit(columns: Floats) -> Floats:
    return columns / (np.linalg.norm(columns, axis=0) + np.finfo(float).tiny)


def _best_cut(along: Floats) -> tuple[float, Ints]:
    """For values of mean 0 and variance 1: the gain in log likelihood from two clusters, and the second's rows."""
    order, count = np.argsort(along), len(along)
    shares = np.arange(1, count) / count
    between = (np.cumsum(along[order])[:-1] / count) ** 2 / (shares * (1 - shares))
    gains = shares * np.log(shares) + (1 - shares) * np.log(1 - shares) - np.log((1 - between).clip(FAINT**2)) / 2
    # On a bell, cutting off next to nothing loses least.
    least = max(LEAST_MEMBERS // 2, int(LEAST_SHARE * count))
    place = least + int(gains[least - 1 : count - least].argmax())
    return count * float(gains[place - 1]), order[place:]


def _is_bent_cloud(clusters: list[Floats]) -> bool:
    """Whether whitening made the gaps. Where faint modes are functions of the first, it can open one anywhere.

    The rows then have less room than in a normal cloud, or the pieces are flat in different directions with a bridge
    of rows between them.
    """
    offsets = np.concatenate([rows[: PROBES // len(clusters)] - rows.mean(axis=0) for rows in clusters])
    clouds = offsets, np.random.default_rng(0).standard_normal(offsets.shape)
    real, normal = (np.median(KDTree(cloud).query(cloud, 2)[0][:, 1]) for cloud in clouds)
    return bool(real < FILLED * normal or fullest_valley(clusters) > EMPTY + min(map(_thinnest, clusters)))


def _thinnest(white: Floats) -> float:
    """The least variance in any direction, over what so many rows of a round cloud give (Marchenko and Pastur)."""
    ratio = white.shape[1] / len(white)
    return float(np.linalg.eigvalsh(np.cov(white.T))[0] / (1 - np.sqrt(ratio)) ** 2) if ratio < 0.5 else 1.0
