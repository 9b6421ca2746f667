"""Each scan's fit: pictures of the worst, and a table of all."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from auricle.core import Surface, Transform
from auricle.io.meshes import read_surface
from auricle.mesh.distances import distances_over
from auricle.report.page import Section
from auricle.report.palette import colours_of
from auricle.report.raster import Camera, data_url
from auricle.report.saved import SavedScan, read_transforms

PICTURES = 24
SIZE = 280
MARGIN = 1.04
FULL_COLOUR = 0.05  # in kernel widths: a mean error this large makes a fit doubtful
VOXEL = 3  # pixels; vertices that share one share a distance, so a dense scan costs little more than a light one


def fits_section(folder: Path, scans: Sequence[SavedScan], template: Surface, view: Transform, width: float) -> Section:
    """`scans` are worst first, and `width` is the kernel's."""
    camera = Camera.around(view.apply(template.face_centres), SIZE, MARGIN)
    full_colour = FULL_COLOUR * width

    def picture(scan: SavedScan, transform: Transform) -> str:
        aligned = view.apply(read_surface(folder / "aligned" / f"{scan.id}.ply"))
        fitted = (view @ transform).apply(read_surface(folder / "fitted" / f"{scan.id}.ply"))
        sight = camera.look_at(aligned.vertices, aligned.faces)
        visible, distances = sight.visible_vertices, np.full(len(aligned.vertices), np.nan)
        distances[visible] = distances_over(aligned.vertices[visible], fitted, VOXEL * camera.pixel)
        distances *= float(scan.cells["scale"])  # at the scan's own size, like the errors in the table
        return data_url(sight.painted(colours_of(distances / full_colour)))

    transforms = read_transforms(folder)
    worst = [scan for scan in scans if scan.id in transforms][:PICTURES]
    pictures = [(scan, picture(scan, transforms[scan.id])) for scan in worst]
    return Section("fits", "Each scan’s fit", {"scans": scans, "pictures": pictures, "full_colour": full_colour})
