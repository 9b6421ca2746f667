"""Times a solid's series and its Zernike moments beside winding numbers and an FFT. See docs/descriptors.md."""

from itertools import count

import igl
import numpy as np
from scipy.fft import rfftn
from shape import best_seconds

from auricle.core import Surface
from auricle.descriptors.ball import Ball
from auricle.descriptors.series import Series
from auricle.descriptors.spreading import cell_count
from auricle.model.ball_space import BALL_ORDER
from auricle.model.solid_space import SOLID_ORDER
from auricle.synth.impressions import draw_impression

FACES = 100_000
ORDERS = SOLID_ORDER, 12  # the second's grid is 64³, in cells


def by_winding_numbers(solid: Surface, series: Series, cells: int) -> np.ndarray:
    """The FFT of the voxels whose centres lie inside, on all cores."""
    axes = series.centre + series.half_sides * ((2 * np.arange(cells) + 1) / cells - 1)[:, None]
    centres = np.stack(np.meshgrid(*axes.T, indexing="ij"), axis=-1).reshape(-1, 3)
    inside = igl.fast_winding_number(np.array(solid.vertices), np.array(solid.faces), centres) > 0.5
    return rfftn(inside.reshape((cells,) * 3), norm="forward", workers=-1)


def main() -> None:
    # The baseline needs a closed scan. Our times include finding out that it is one, and checking its winding.
    number = next(number for number in count() if draw_impression(number, faces=1000, faults=False).closed)
    solid = draw_impression(number, faces=FACES, faults=False).surface
    ball = Ball.around([solid], BALL_ORDER)
    moments = best_seconds(lambda: ball.encode(solid), 20)
    print(f"A made-up impression of {len(solid.faces):,} faces, in random order")
    print(f"Zernike moments to order {BALL_ORDER}: {1e3 * moments:.1f} ms")
    for order in ORDERS:
        series = Series.around([solid], order)
        cells = cell_count(order)
        ours = best_seconds(lambda series=series: series.coefficients(solid), 20)
        theirs = best_seconds(lambda series=series, cells=cells: by_winding_numbers(solid, series, cells), 3)
        found = np.abs(series.coefficients(solid)[order:, order:, order:])
        peer = np.abs(by_winding_numbers(solid, series, cells)[: order + 1, : order + 1, : order + 1])
        print(
            f"Series to order {order}: {1e3 * ours:.1f} ms; "
            f"winding numbers and FFT on {cells}³: {1e3 * theirs:.0f} ms, which is {theirs / ours:.0f} times that "
            f"and {theirs / moments:.0f} times Zernike; magnitudes differ by "
            f"{np.linalg.norm(found - peer) / np.linalg.norm(found):.1%}"
        )


if __name__ == "__main__":
    main()
