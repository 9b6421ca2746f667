"""Times Fourier contours beside pyefd, and Zernike moments beside mahotas. See docs/benchmarks.md."""

import argparse
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any

import numpy as np
import pyefd
from mahotas.features import zernike_moments
from PIL import Image, ImageDraw

from auricle.core import Outline
from auricle.descriptors.contours import contour_coefficients, elliptic_coefficients
from auricle.descriptors.disc_moments import disc_indices, outline_moments, pixel_moments


def made_up(count: int, points: int) -> list[Outline]:
    """Blobs within the unit disc."""
    random, lobes = np.random.default_rng(0), np.arange(2, 9)
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    waves = random.normal(size=(count, len(lobes), 2)) @ [1, 1j] * 0.2 / lobes
    radii = np.exp((waves @ np.exp(1j * np.outer(lobes, angles))).real)
    places = 0.9 * radii / radii.max(axis=1, keepdims=True) * np.exp(1j * angles)
    return [Outline(np.column_stack([each.real, each.imag])) for each in places]


def silhouette(outline: Outline, side: int) -> np.ndarray:
    image = Image.new("L", (side, side))
    ImageDraw.Draw(image).polygon(((outline.points + 1) * side / 2).ravel().tolist(), fill=1)
    return np.array(image)


def timed(job: Callable[[Any], np.ndarray], inputs: Sequence[Any], repeats: int) -> tuple[float, np.ndarray]:
    """The best time over all the inputs, after one call that compiles; and the results."""
    job(inputs[0])
    seconds = []
    for _ in range(repeats):
        start = perf_counter()
        results = [job(each) for each in inputs]
        seconds.append(perf_counter() - start)
    return min(seconds), np.array(results)


def contours(outlines: list[Outline], order: int) -> None:
    closed = [np.vstack([outline.points, outline.points[:1]]) for outline in outlines]
    ours, found = timed(lambda outline: contour_coefficients(outline, order), outlines, 5)
    theirs, expected = timed(lambda points: pyefd.elliptic_fourier_descriptors(points, order), closed, 5)
    difference = np.abs(np.array([elliptic_coefficients(each) for each in found]) - expected).max()
    print(f"Contours: auricle {ours:.4f} s, pyefd {theirs:.3f} s, {theirs / ours:.0f} times; within {difference:.0e}")


def zernike(outlines: list[Outline], order: int, side: int) -> None:
    images, radius = [silhouette(outline, side) for outline in outlines], side / 2
    centre = (radius - 0.5, radius - 0.5)
    ours, found = timed(lambda image: pixel_moments(image, order, centre, radius), images, 2)
    exact, _ = timed(lambda outline: outline_moments(outline, order), outlines, 2)
    theirs, expected = timed(lambda image: zernike_moments(image, radius, order, cm=centre), images, 1)
    areas = np.sum(images, axis=(1, 2))[:, None] / radius**2
    difference = np.abs(np.abs(found) * np.sqrt((disc_indices(order)[0] + 1) / np.pi) / areas - expected).max()
    print(
        f"Zernike of {side} x {side} pixels: auricle {ours:.2f} s, mahotas {theirs:.1f} s, {theirs / ours:.0f} times; "
        f"within {difference:.0e}\nZernike of the polygons: auricle {exact:.2f} s, {theirs / exact:.0f} times"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", type=int, default=1000)
    parser.add_argument("--points", type=int, default=200)
    parser.add_argument("--order", type=int, default=20)
    parser.add_argument("--side", type=int, default=96, help="of the silhouettes, in pixels")
    given = parser.parse_args()
    outlines = made_up(given.shapes, given.points)
    print(f"{given.shapes:,} outlines of {given.points} points, to order {given.order}")
    contours(outlines, given.order)
    zernike(outlines, given.order, given.side)


if __name__ == "__main__":
    main()
