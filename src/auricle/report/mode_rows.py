"""The section that shows a row of pictures for each of the first modes, for any kind of model."""

from collections.abc import Sequence

from auricle.core import Floats
from auricle.report.artist import Key, Painter, Picture
from auricle.report.page import Section
from auricle.stats.pca import Pca

MODES = 3
NEAR_WEIGHTS = (-3, -2, -1, 0, 1, 2, 3)


def modes_section(pca: Pca, painter: Painter, weights: Sequence[int] = NEAR_WEIGHTS) -> Section:
    modes = range(1, min(MODES, len(pca.variances)) + 1)
    rows = [painter.pictures([pca.along(mode, sd) for sd in weights], pca.mean) for mode in modes]
    return pictured_modes("The first modes", modes, weights, pca.shares, rows, painter.key)


def pictured_modes(
    title: str,
    modes: Sequence[int],
    weights: Sequence[float],
    shares: Floats,
    rows: Sequence[Sequence[Picture]],
    key: Key,
) -> Section:
    return Section("gallery", title, {"modes": modes, "weights": weights, "shares": shares, "rows": rows, "key": key})
