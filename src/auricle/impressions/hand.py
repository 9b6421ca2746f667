"""Which of the two hands is left, and how the mean shape sits in a head."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from auricle.core import Transform
from auricle.impressions.laying import both_hands
from auricle.impressions.mould import Mould
from auricle.impressions.pose_search import likely_poses
from auricle.impressions.settling import CLOSE_CALL
from auricle.impressions.skin import Skin, skin_of
from auricle.synth.ears import typical_ear
from auricle.synth.impressions import typical_impression

SURE = 0.9  # the confidence below which a side is doubted
SHARPNESS = 15.0  # the log odds of a hand, per unit of the logarithm of the other hand's cost over its own
OVERRULING = 0.75  # the share of labels that must agree, to win over clear anatomy
PINNA_RADIUS = 24.0  # mm from the entrance


class Hand(NamedTuple):
    """The map, rigid or mirrored, that makes a left ear of the shape in a head's frame; and what settled it."""

    to_head: Transform
    statement: str


def confidence(cost: float, other_cost: float) -> float:
    """From 0, if both hands fit equally well, to 1. It ranks scans, and is not a calibrated probability."""
    return float(np.tanh(SHARPNESS / 2 * np.log(other_cost / cost)))


def settle_hand(mould: Mould, labelled_left: Sequence[bool]) -> Hand:
    """`labelled_left` has, for each labelled scan, whether its label makes the mould a left ear."""
    skin = max(_anatomies(), key=lambda skin: max(poses[0].likeness for poses in likely_poses(skin, mould, 1)))
    fits = both_hands(skin, mould)
    best, other = ((fit.pose @ skin.frame).inverse() for fit in fits)
    ratio = fits[1].cost / fits[0].cost
    clear = ratio >= CLOSE_CALL
    by_anatomy = f"{'clearly' if clear else 'only just'} (the other hand fits {ratio:.2f} times worse)"

    agreeing = sum(left != best.mirrors for left in labelled_left)
    against = len(labelled_left) - agreeing
    if clear and agreeing < against < OVERRULING * len(labelled_left):
        labels = f"{against} of {len(labelled_left)} labels say the opposite, too few to overrule it: check the labels."
        return Hand(best, f"Built-in anatomy settled which hand is left, {by_anatomy}. {labels}")
    if agreeing == against:
        tie = f"The {len(labelled_left)} labelled scans are evenly split. " if labelled_left else ""
        advice = "" if clear else " Every side may be swapped: label a few scans to settle it."
        return Hand(best, f"{tie}Built-in anatomy settled which hand is left, {by_anatomy}.{advice}")
    labels = f"Labels settled which hand is left: {max(agreeing, against)} of {len(labelled_left)} agree."
    if agreeing > against:
        return Hand(best, f"{labels} So does built-in anatomy, {by_anatomy}.")
    # If anatomy is sure, its pose is the true one, and only the names of the hands differ.
    to_head = Transform.mirror() @ best if clear else other
    return Hand(to_head, f"{labels} Built-in anatomy says the opposite, {by_anatomy}: check the labels.")


@cache
def _anatomies() -> tuple[Skin, Skin]:
    """Made-up left ears: an impression, and for scans that have no canal, the middle of a pinna."""
    ear = typical_ear(1.5)
    middle = ear.subset(np.linalg.norm(ear.face_centres, axis=1) < PINNA_RADIUS)
    return skin_of(typical_impression(6000)), skin_of(middle)
