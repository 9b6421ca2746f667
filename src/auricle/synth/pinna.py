"""The anatomy of a made-up left pinna.

x is to the front, y out of the head and z up, in millimetres from the canal entrance. A knot is (x, y, z, radius).
"""

import numpy as np

from auricle.core import Floats
from auricle.synth.clay import Clay, sheet, tube

# Each row is a section through the flap: its root in the scalp, the top of the concha's wall, the floor of the
# scapha, the back of the helix and the helix's lip. Rows run from the front, over the top, to the lobe.
_FLAP = (
    ((-3, 2, 16, 2), (-1, 3, 18, 2), (2, 5, 20, 2), (4, 9, 20, 2), (2, 12, 19, 1.5)),
    ((-4, 4, 18, 2), (-3, 6, 22, 2), (-2, 9, 26, 2), (-1, 13, 29, 2), (-2, 16, 26.5, 1.5)),
    ((-7, 5, 17, 2), (-8, 10, 21, 2), (-10, 15, 27, 2), (-11, 20, 30.5, 1.8), (-10, 23, 27.5, 1.5)),
    ((-10, 4, 15, 2), (-13, 12, 18, 2), (-19, 17, 22.5, 2), (-21.5, 22, 24.5, 1.8), (-18.5, 25, 22.5, 1.5)),
    ((-15, 2, 9, 2), (-17, 12, 10, 2), (-23, 16, 11, 2), (-25.5, 20.5, 12, 1.8), (-23, 24, 11.5, 1.5)),
    ((-16, 0, 1, 2), (-19, 11, 0, 2), (-22.5, 14, -1, 2), (-25, 17.5, -1, 1.8), (-23.5, 20.5, -1, 1.6)),
    ((-12, -2, -7, 2), (-14.5, 8, -9, 2), (-17, 11.5, -11, 2), (-19.5, 14, -12.5, 2), (-19, 16, -12.5, 2)),
    ((-5, -4, -12, 2.5), (-7, 5, -14.5, 3), (-9, 9, -18, 2.5), (-10.5, 10.5, -19.5, 2.5), (-10.5, 12, -20, 2.2)),
    ((3, -3, -15, 2.5), (1, 3, -17, 3), (-1, 6, -20, 3), (-2, 7, -23, 3), (-2, 8, -24.5, 3)),
)
# The other sheets are laid out alike, a row for each section.
_LOBE = (
    ((-10, 10, -14, 2.5), (-10, 10, -17, 2.5), (-11, 11, -19, 2.5)),
    ((-3, 8, -15, 3), (-3, 8.5, -20, 3), (-4.5, 9, -23.5, 3)),
    ((2, 5, -16, 3), (2, 7, -21, 3.5), (1, 7.5, -26, 3)),
    ((7, 2, -15, 3), (6, 3, -19, 3), (5, 5.5, -24, 3)),
)
_CONCHA = (
    ((3, 2, -8, 2.5), (-2, 1.5, -7.5, 3.5), (-7.5, 3, -5, 3.5)),
    ((-1, 3, 0, 3.5), (-6, 3.5, -1, 4), (-11, 5.5, 0, 4)),
    ((-4, 5.5, 9, 2.5), (-8, 4, 9, 3), (-11.5, 5, 6, 3.5)),
)
_HELIX_CRUS = (
    (-13, -1, 2, 1.5),
    (-8, 2, 5, 2),
    (-2, 6, 9, 2.4),
    (2, 9.5, 14, 2.5),
    (2.5, 12.5, 20, 2.3),
    (0, 15, 26, 2),
)
_ANTIHELIX = ((-9, 12, -11, 2), (-14, 13.5, -7, 2.3), (-17.5, 15.5, 0, 2.4), (-17.5, 15.5, 6, 2.5))
_SUPERIOR_CRUS = ((-17.5, 15.5, 6, 2.5), (-16.5, 15.5, 13, 2.8), (-15, 16, 19, 2.6), (-12, 16, 25, 2.2))
_INFERIOR_CRUS = (
    ((-17.5, 16, 5, 2), (-18, 14, 7, 2), (-19, 13, 9, 2)),
    ((-13, 13.5, 10.5, 1.8), (-14, 13, 13, 2), (-15, 12.5, 16, 2)),
    ((-7, 10, 13.5, 1.7), (-7.5, 9.5, 16, 2), (-8, 9, 19, 2)),
    ((0, 6, 16, 1.5), (0, 6, 18, 2), (0, 6, 20, 2)),
)
_HELIX_FOOT = ((2, 4, 11, 3), (5, 6, 17, 4), (4.5, 8, 23, 4), (1.5, 9, 27, 3))
_TRIANGULAR_FOSSA = ((-10.5, 16.5, 17, 2), (-7.5, 14, 20, 3), (-4, 11.5, 22, 3))
_TRAGUS = (
    ((8, 3, 6, 2), (5, 4.5, 5, 2), (3, 5, 4, 1.5)),
    ((10, 4, 1, 2.5), (5.5, 6.5, 0.5, 2.3), (2, 8.5, 0, 1.8)),
    ((11, 3, -4, 2.5), (6.5, 6, -4, 2.3), (3, 8.5, -4, 1.8)),
    ((11, 2, -9, 2), (8.5, 3.5, -9, 2), (6.5, 4, -8.5, 1.5)),
)
_ANTITRAGUS = ((2, 5, -15, 2), (-2, 9, -13, 2.5), (-5.5, 12, -10.5, 2.7), (-11, 11, -10.5, 2))
_INTERTRAGIC_NOTCH = ((1, 3, -7, 2), (3, 5, -9.5, 2), (4, 8, -11.5, 2.2))
_CANAL = ((-2, 3, -1, 3.5), (0, 1, 0, 3.5))


def scalp_height(x: Floats, z: Floats) -> Floats:
    """The y of the bare head, which falls away behind the ear and towards the neck."""
    skull = 5 + 0.14 * x + 0.17 * z - 0.0015 * x**2 - 0.004 * x * z - 0.0002 * z**2
    behind_jaw = np.exp(-((x + 5) ** 2) / 200 - (z + 23) ** 2 / 400)
    return skull - 3 * behind_jaw


def with_pinna(head: Clay) -> Clay:
    """Model the ear on a head whose skin, around the origin, follows `scalp_height`."""
    return (
        head.adding(sheet(_FLAP), blend_mm=3)
        .adding(tube(_HELIX_FOOT), blend_mm=3)
        .adding(sheet(_LOBE), blend_mm=2.5)
        .adding(sheet(_INFERIOR_CRUS), blend_mm=1)
        .carving(sheet(_CONCHA), blend_mm=2.5)
        .carving(tube(_CANAL), blend_mm=2)
        .adding(tube(_HELIX_CRUS), blend_mm=2)
        .adding(np.vstack([tube(_ANTIHELIX), tube(_SUPERIOR_CRUS)]), blend_mm=1.5)
        .carving(tube(_TRIANGULAR_FOSSA), blend_mm=1.5)
        .adding(tube(_ANTITRAGUS), blend_mm=2)
        .adding(sheet(_TRAGUS), blend_mm=2.5)
        .carving(tube(_INTERTRAGIC_NOTCH), blend_mm=1.5)
        .softened(0.7)
    )


def pinna_on_scalp(spacing: float) -> Clay:
    """The ear on a square of scalp about 100 mm wide."""
    corner = np.array([-57.0, -14.0, -46.0])
    x, y, z = np.ogrid[corner[0] : 42 : spacing, corner[1] : 31 : spacing, corner[2] : 53 : spacing]
    return with_pinna(Clay((y - scalp_height(x, z)).astype(np.float32), corner, spacing))
