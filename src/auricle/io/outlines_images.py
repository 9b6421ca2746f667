"""The outline of a silhouette: one shape on a plain background, of any two colours."""

import math
import warnings
from pathlib import Path

import numpy as np
from contourpy import contour_generator
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage

from auricle.core import Floats, InputError, Ints
from auricle.io.limits import MOST_PIXELS
from auricle.io.outlines_text import Tracing

Mask = NDArray[np.bool_]

TRACED_PIXELS = 4_000_000  # a larger image is averaged down first
MOST_POINTS = 1000
SAMPLED_PIXELS = 100_000
FEWEST_PIXELS = 25
SEE_THROUGH = 0.02  # the share of transparent pixels from which they, and not the colours, give the shape
PLAIN_COLOUR = 20  # as a standard deviation, out of 255
PLAIN_BORDER = 2 / 3
# As shares of the shape's area:
RIVAL, SPECK, THIRD_TONE = 0.25, 0.05, 0.03
SMOOTHING = 1.5  # in steps along the outline, of about a pixel
FAINT, BLUR = 0.25, 2  # ink that is no longer background, and the pixels over which an edge may have it
FRAME_FILL = 0.9  # of its box: a rectangle, even with tick marks
SHEET, ON_SHEET = 0.5, 0.01  # of a rectangle: more than a drawn line covers, and the least that a shape on it does
PALEST, TWO_TONES = 0.04, 0.85  # the least ink of a paler shape, and the share of the variance that two tones explain
THINNEST, LINE_WIDTH = 0.15, 8  # a line fills less of its box than this, and is fewer pixels wide


def image_tracing(path: Path) -> Tracing:
    """In pixels from the bottom left corner, with y up, so that the shape keeps the hand that it is seen with."""
    tones, pixel = _tones(path)
    ink = _with_paler_shape(_ink(tones))
    shape, doubts = _main_shape(ink)
    # The tones place the edge within a pixel, but only the shape's own pixels may lie above the level.
    # A little more ink keeps pixels that meet at a corner joined, as they are in `_pieces`.
    field = np.pad(np.where(shape, ink.clip(0.51, 1.0) + 0.001, ink.clip(0, 0.49)), 1)
    rings = [np.asarray(ring) for ring in contour_generator(z=field).lines(0.5)]
    ring = max(rings, key=len)[:-1]
    # A staircase is longer than the edge that it stands for, by an amount that depends on its direction.
    ring = ndimage.gaussian_filter1d(ring, SMOOTHING, axis=0, mode="wrap")[:: math.ceil(len(ring) / MOST_POINTS)]
    x, y = (ring - 0.5).T
    return Tracing(np.column_stack([x, len(tones) - y]) * pixel, unit="pixels (no SCALE)", doubts=doubts)


def _tones(path: Path) -> tuple[Floats, int]:
    """One number for each pixel, which tells the two colours apart, and how many of the file's pixels it is wide."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # of size and tags, judged here
        try:
            opened = Image.open(file)
            if opened.width * opened.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            pages = 1 if opened.format == "MPO" else getattr(opened, "n_frames", 1)  # a camera's preview is no page
            image = ImageOps.exif_transpose(opened).convert("F" if opened.mode[0] in "IF" else "RGBA")
        except Image.DecompressionBombError:
            raise InputError(f"it has more than {MOST_PIXELS // 10**6} million pixels; scale it down") from None
        except OSError, ValueError, SyntaxError, EOFError:
            raise InputError("it is damaged, or is not an image") from None
    if pages > 1:
        raise InputError(f"it holds {pages} images; save each in a file of its own")
    pixel = math.ceil(math.sqrt(image.width * image.height / TRACED_PIXELS))
    values = np.nan_to_num(np.asarray(image.reduce(pixel), dtype=np.float32))
    if values.ndim == 2:
        return values, pixel
    opaque = values[..., 3] >= values[..., 3].max() / 2
    if opaque.mean() < 1 - SEE_THROUGH:
        if _box_fill(opaque) > 1 - SEE_THROUGH and values[opaque, :3].std(axis=0).max() > PLAIN_COLOUR:
            raise InputError("there is a transparent frame around the picture; crop it off")
        return values[..., 3], pixel
    colours = values[..., :3].reshape(-1, 3)
    axis = np.linalg.eigh(np.cov(colours[:: len(colours) // SAMPLED_PIXELS + 1].T, bias=True))[1][:, -1]
    return values[..., :3] @ axis.astype(np.float32), pixel


def _ink(tones: Floats) -> Floats:
    """The tones, scaled so that the background is 0 and the shape is 1."""
    if tones.min() == tones.max():
        raise InputError("it is all of one colour")
    level = _threshold(tones, (tones.min() + tones.max()) / 2)
    low, high = np.median(tones[tones <= level]), np.median(tones[tones > level])
    ink = (tones - low) / (high - low)
    return ink if _is_shape(ink > 0.5) else 1 - ink


def _threshold(tones: Floats, level: float) -> float:
    """Ridler and Calvard's, from this first guess."""
    for _ in range(8):
        level = (tones.mean(where=tones <= level, dtype=float) + tones.mean(where=tones > level, dtype=float)) / 2
    return float(level)


def _with_paler_shape(ink: Floats) -> Floats:
    """Beside a black scale bar or label, a pale specimen passes for background. Scaled to its tone, both are ink."""
    inked = ink > 0.5
    rest = ink[_shrunk(~inked, BLUR)]
    if not rest.size or np.ptp(rest) < PALEST:
        return ink
    level = _threshold(rest, rest.mean(dtype=float))
    paper, pale = rest[rest <= level], rest[rest > level]
    contrast = pale.mean() - paper.mean()
    if contrast < PALEST or paper.size * pale.size * contrast**2 < TWO_TONES * rest.size**2 * rest.var():
        return ink
    piece = _pieces(ink > level)[0] == 1
    # A small one is a smudge. One that holds the ink or runs off the image is a sheet, a dish or a table.
    if piece.sum() < inked.sum() or (piece & inked).any() or any(side.any() for side in _sides(piece)):
        return ink
    return (ink - np.median(paper)) / (np.median(pale) - np.median(paper))


def _is_shape(mask: Mask) -> bool:
    """Whether these pixels are the shape, and the others its background."""
    border = np.concatenate(_sides(mask)).mean()
    if 0 < border < 1 and (own := _fills_crop(mask)) != _fills_crop(~mask):
        return own
    if max(border, 1 - border) < PLAIN_BORDER:
        raise InputError("there is no telling the shape from its background; leave a margin around it")
    return bool(border < 0.5)


def _fills_crop(mask: Mask) -> bool:
    """A shape that its image was cropped to may hold most of the border, but it cuts the background into corners."""
    piece = _pieces(mask)[0] == 1
    corners = ndimage.label(~piece)[0][[0, 0, -1, -1], [0, -1, 0, -1]]
    return all(side.any() for side in _sides(piece)) and len(np.unique(corners[corners > 0])) > 1


def _main_shape(ink: Floats) -> tuple[Mask, tuple[str, ...]]:
    """The largest piece with its holes filled, so that a drawn line counts as what it encloses; and any doubts."""
    mask = ink > 0.5
    labels, areas = _pieces(_filled(mask))
    shape, area, next_area = labels == 1, areas[0], areas[1:2].sum()
    if area < FEWEST_PIXELS:
        raise InputError(f"its shape has fewer than {FEWEST_PIXELS} pixels")
    if next_area > RIVAL * area:
        raise InputError("it shows more than one shape; save each in a file of its own")
    (box,) = ndimage.find_objects(shape.view(np.uint8))
    if _box_fill(shape) > FRAME_FILL and _is_frame(mask & shape, shape):
        raise InputError("there is a frame, or the edge of a sheet, around the shape; crop it off")
    if area < THINNEST * shape[box].size and area < LINE_WIDTH * _edge_length(shape) / 2:
        raise InputError("it shows a line that does not close; close it, or fill the shape")
    faint = _pieces(ink > FAINT)[0]
    touching = np.isin(faint, np.unique(faint[shape & mask]))
    if _shrunk(touching & ~shape, BLUR + int(np.sqrt(area) / 50)).sum() > THIRD_TONE * area:
        raise InputError("a third tone, such as a shadow, adjoins the shape; make it a silhouette of two colours")
    doubts = {
        "a smaller shape beside it was left out": next_area > SPECK * area,
        "it may be cut off by the edge of the image": 0 < sum(side.any() for side in _sides(shape)) < 4,
    }
    return shape, tuple(doubt for doubt, holds in doubts.items() if holds)


def _is_frame(own: Mask, rectangle: Mask) -> bool:
    """Whether a rectangle has a shape of its own within it; or a hole, while it is a sheet or nearly all the image."""
    labels, areas = _pieces(own)
    outer = labels.flat[rectangle.argmax()] - 1
    hole = 1 - own.sum() / rectangle.sum()
    nested = np.delete(areas, outer).max(initial=0) > SPECK * areas[outer]
    return bool(nested or ON_SHEET < hole < SHEET or (rectangle.mean() > FRAME_FILL and hole > SPECK))


def _box_fill(mask: Mask) -> float:
    """The share that it fills of the tightest box at any angle."""
    rows = np.flatnonzero(mask.any(axis=1))
    ends = np.concatenate([mask[rows].argmax(axis=1), mask.shape[1] - 1 - mask[rows, ::-1].argmax(axis=1)])
    turned = np.outer(ends + 1j * np.tile(rows, 2), np.exp(1j * np.radians(np.arange(0, 90, 0.25))))
    return float(mask.sum() / ((np.ptp(turned.real, axis=0) + 1) * (np.ptp(turned.imag, axis=0) + 1)).min())


def _pieces(mask: Mask) -> tuple[Ints, Ints]:
    """Each pixel's piece, from 1 for the largest, and their areas."""
    labels = ndimage.label(mask, np.ones((3, 3)))[0]
    areas = np.bincount(labels.ravel())[1:]
    order = np.argsort(-areas, kind="stable")
    return np.append(0, np.argsort(order) + 1)[labels], areas[order]


def _filled(mask: Mask) -> Mask:
    background = ndimage.label(np.pad(~mask, 1, constant_values=True))[0]
    return (background != background[0, 0])[1:-1, 1:-1]


def _shrunk(mask: Mask, pixels: int) -> Mask:
    return ndimage.minimum_filter(mask, 2 * pixels + 1)


def _edge_length(mask: Mask) -> int:
    return int((mask & ~_shrunk(mask, 1)).sum())


def _sides(mask: Mask) -> list[Mask]:
    return [mask[0], mask[-1], mask[:, 0], mask[:, -1]]
