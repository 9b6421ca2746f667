"""Pictures of an impression from above and from the front, one over the other, as on an engineer's drawing."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.ndimage import binary_erosion

from auricle.core import Floats, Ints, Surface, Transform
from auricle.report.palette import INK
from auricle.report.raster import SAMPLES, Camera, data_url

# From the head's frame (x front, y left, z up). In both, a left ear's canal leads to the left.
FROM_ABOVE = np.array([[0, 1.0, 0], [-1, 0, 0], [0, 0, 1]])
FROM_THE_FRONT = np.array([[0, 1.0, 0], [0, 0, 1], [1, 0, 0]])
WIDTH = 240  # pixels
MARGIN = 1.06
LINE_OPACITY = 0.8
EDGE_COLOUR = "#0a9b3c"


class TwoViews:
    """Frames these points, at one scale for both views."""

    def __init__(self, points: Floats) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        depth, width, height = MARGIN * (high - low)
        # A narrow shape gets room beside it, so that no picture is over twice as high as it is wide.
        pixel = max(width, (depth + height) / 2) / WIDTH
        centring = Transform.of(shift=-(low + high) / 2)
        self._views = [
            (Transform.of(turn) @ centring, Camera(WIDTH, max(int(np.ceil(extent / pixel)), 1), pixel))
            for turn, extent in ((FROM_ABOVE, depth), (FROM_THE_FRONT, height))
        ]

    def silhouette(self, surface: Surface) -> Image.Image:
        """The line around the surface, as a mask for `picture`."""
        filled = [
            camera.look_at(view.apply(surface.vertices), surface.faces).face_at >= 0 for view, camera in self._views
        ]
        line = np.vstack([_border(area) for area in filled])
        return Image.fromarray((255 * LINE_OPACITY * line).astype(np.uint8)).reduce(SAMPLES)

    def picture(
        self, surface: Surface, colours: Floats, silhouette: Image.Image | None, edges: Ints | tuple[()] = ()
    ) -> str:
        """`edges` are pairs of vertices, and show through the surface, so that a hole at the back is not missed."""
        parts = []
        for view, camera in self._views:
            vertices = view.apply(surface.vertices)
            parts.append(camera.look_at(vertices, surface.faces).painted(colours))
            draw, places = ImageDraw.Draw(parts[-1]), camera.samples_of(vertices)[:, :2] / SAMPLES
            for edge in edges:
                draw.line(places[edge].ravel().tolist(), EDGE_COLOUR, width=2)
        image = Image.fromarray(np.vstack([np.asarray(part) for part in parts]))
        if silhouette:
            image.paste(INK, mask=silhouette)
        return data_url(image)


def _border(area: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return area & ~binary_erosion(area, iterations=SAMPLES, border_value=1)
