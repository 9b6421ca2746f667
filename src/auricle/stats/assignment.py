"""Putting further rows into clusters that exist."""

import numpy as np

from auricle.core import Floats, Ints

SHRINKAGE = 1e-4  # of the mean variance: few rows leave the pooled covariance singular


def assigned(rows: Floats, centres: Floats, known: Floats, labels: Ints) -> Ints:
    """The cluster of each row, from 0, given the centres and a sample of `known` rows with their `labels`.

    Clusters come from k-means or from a mixture with one covariance, so this takes the nearest centre or the
    likeliest, whichever gives the sample its own labels more often.
    """
    residuals = known - centres[labels]
    pooled = residuals.T @ residuals / len(known)
    pooled += np.eye(len(pooled)) * (SHRINKAGE * np.trace(pooled) / len(pooled) or 1)
    log_shares = np.log(np.bincount(labels, minlength=len(centres)) + 1)

    def by(pulls: Floats, priors: Floats | float, these: Floats) -> Ints:
        return (these @ pulls - np.einsum("kd,dk->k", centres, pulls) / 2 + priors).argmax(axis=1)

    rules: list[tuple[Floats, Floats | float]] = [(centres.T, 0.0), (np.linalg.solve(pooled, centres.T), log_shares)]
    pulls, priors = max(rules, key=lambda rule: (by(rule[0], rule[1], known) == labels).sum())
    return by(pulls, priors, rows)
