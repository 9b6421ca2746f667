"""Which of the two hands is left, and how the mean shape sits in a head."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auricle.core import Surface, Transform
from auricle.impressions.laying import FINE, bend, both_hands
from auricle.impressions.mould import Mould
from auricle.impressions.skin import skin_of
from auricle.synth.impressions import typical_impression

SURE = 0.9  # the confidence below which a side is doubted
SHARPNESS = 15.0  # the log odds of a hand, per unit of the logarithm of the other hand's cost over its own


class Hand(NamedTuple):
    """The map, rigid or mirrored, that makes a left ear of the shape in a head's frame; and what settled it."""

    to_head: Transform
    statement: str


def confidence(cost: float, other_cost: float) -> float:
    """From 0, if both hands fit equally well, to 1. It ranks scans, and is not a calibrated probability."""
    return float(np.tanh(SHARPNESS / 2 * np.log(other_cost / cost)))


def settle_hand(mould: Mould, labelled_left: Sequence[bool]) -> Hand:
    """`labelled_left` has, for each labelled scan, whether its label makes the mould a left ear."""
    anatomy: Surface = typical_impression(6000)
    skin = skin_of(anatomy)
    fits = sorted((bend(skin, mould, fit, FINE) for fit in both_hands(skin, mould)), key=lambda fit: fit.cost)
    best, other = ((fit.pose @ skin.frame).inverse() for fit in fits)
    sureness = confidence(fits[0].cost, fits[1].cost)
    by_anatomy = f"{'clearly' if sureness >= SURE else 'only just'} (confidence {sureness:.2f})"

    agreeing = sum(left != best.mirrors for left in labelled_left)
    against = len(labelled_left) - agreeing
    if agreeing == against:
        tie = f"The {len(labelled_left)} labelled scans are evenly split. " if labelled_left else ""
        advice = "" if sureness >= SURE else " Every side may be swapped: label a few scans to settle it."
        return Hand(best, f"{tie}Built-in anatomy settled which hand is left, {by_anatomy}.{advice}")
    labels = f"Labels settled which hand is left: {max(agreeing, against)} of {len(labelled_left)} agree."
    if agreeing > against:
        return Hand(best, f"{labels} So does built-in anatomy, {by_anatomy}.")
    # If anatomy is sure, its pose is the true one, and only the names of the hands differ.
    to_head = Transform.mirror() @ best if sureness >= SURE else other
    return Hand(to_head, f"{labels} Built-in anatomy says the opposite, {by_anatomy}: check the labels.")
