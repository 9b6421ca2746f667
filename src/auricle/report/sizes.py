"""The section on which sizes to make."""

from collections.abc import Sequence

import numpy as np

from auricle.core import Surface
from auricle.impressions.summary import SizeSet, SizingRule
from auricle.report.artist import Key
from auricle.report.offsets import Offsets
from auricle.report.page import Section
from auricle.report.palette import signed_limit
from auricle.report.two_views import TwoViews

NEAR_THE_BEST = 0.05  # of the ears


def first_shown(ranges: Sequence[SizeSet]) -> SizeSet:
    """The fewest sizes that fit nearly as many ears as any number does."""
    best = max(each.share for each in ranges)
    return next(each for each in ranges if each.share >= best - NEAR_THE_BEST)


def sizing_section(ranges: Sequence[SizeSet], rule: SizingRule, region: Surface) -> Section:
    shapes, offsets = np.concatenate([each.shapes for each in ranges]), Offsets(region)
    views, limit = TwoViews(shapes.reshape(-1, 3)), signed_limit(offsets.of(shapes, region.vertices))
    pictured = [(each, offsets.pictures(list(each.shapes), region.vertices, views, limit)) for each in ranges]
    return Section(
        "sizing",
        "Which sizes to make",
        {"rule": rule, "ranges": pictured, "chosen": first_shown(ranges), "key": Key("offset", limit=limit)},
        scripts=("sizing",),
        data={
            "counts": [len(each.shapes) for each in ranges],
            "shares": [each.share for each in ranges],
            "tolerance": rule.tolerance,
        },
    )
