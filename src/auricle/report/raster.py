"""Pictures of meshes by a z-buffer, so that writing a report needs neither a browser nor a graphics card."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from auricle.core import Floats, Ints
from auricle.kernels.compiled import serial
from auricle.mesh.topology import used_vertices

SAMPLES = 2  # along each side of a pixel, to smooth edges
# In image axes: x right, y down, z towards the eye. The light is above and to the left.
LIGHT = (-0.42, -0.54, 0.73)
AMBIENT, KEY, HEADLIGHT = 0.3, 0.5, 0.3


@dataclass(frozen=True)
class Camera:
    """Looks down the z axis at the origin, without perspective. `pixel` is in mm."""

    width: int
    height: int
    pixel: float

    @classmethod
    def around(cls, points: Floats, size: int, margin: float) -> Camera:
        """Frames the points, enlarged by `margin`, in a picture whose longer side has `size` pixels."""
        extent = 2 * margin * np.abs(points[:, :2]).max(axis=0)
        pixel = float(extent.max() / size)
        width, height = np.maximum(np.round(extent / pixel), size // 2)
        return cls(int(width), int(height), pixel)

    def samples_of(self, points: Floats) -> Floats:
        """Column, row and nearness to the eye, all in samples."""
        return (points * [1, -1, 1] / self.pixel + np.array([self.width, self.height, 0]) / 2) * SAMPLES

    def look_at(self, vertices: Floats, faces: Ints) -> Sight:
        points = self.samples_of(vertices)
        faces = np.array(faces, order="C")  # one array type, so one compilation
        size = self.height * SAMPLES, self.width * SAMPLES
        face_at, shows = np.full(size, -1, np.int32), np.zeros(len(faces), bool)
        _nearest_faces(points, faces, np.full(size, -3e38, np.float32), face_at, shows)
        return Sight(points, faces, face_at, shows)


@dataclass(frozen=True, eq=False)
class Sight:
    """What a camera sees of a mesh: at each sample the nearest face, or −1, and which faces show at all."""

    points: Floats
    faces: Ints
    face_at: Ints
    shows: NDArray[np.bool_]

    @property
    def visible_vertices(self) -> Ints:
        return used_vertices(self.faces[self.shows])

    def painted(self, colours: Floats) -> Image.Image:
        """Smoothly shaded on white, given (n, 3) colours of the vertices."""
        normals, image = np.zeros(self.points.shape), np.full((*self.face_at.shape, 3), 255, np.uint8)
        _add_normals(self.points, self.faces, np.flatnonzero(self.shows), normals)
        _shade(self.points, self.faces, self.face_at, normals, np.array(colours, float, order="C"), image)
        return Image.fromarray(image).reduce(SAMPLES)


def data_url(image: Image.Image, size: int | None = None) -> str:
    """Shrunk, if its longer side has more than `size` pixels."""
    if size and max(image.size) > size:
        image = ImageOps.contain(image, (size, size), Image.Resampling.LANCZOS)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88, subsampling=0)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()


@serial
def _nearest_faces(points: Floats, faces: Ints, depth: Floats, face_at: Ints, shows: NDArray[np.bool_]) -> None:
    height, width = depth.shape
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay, bx, by, cx, cy = points[a, 0], points[a, 1], points[b, 0], points[b, 1], points[c, 0], points[c, 1]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        # Clipped while still floats: a scan's debris can lie beyond what an integer holds.
        left, right = max(np.ceil(min(ax, bx, cx) - 0.5), 0.0), min(np.floor(max(ax, bx, cx) - 0.5), width - 1.0)
        top, bottom = max(np.ceil(min(ay, by, cy) - 0.5), 0.0), min(np.floor(max(ay, by, cy) - 0.5), height - 1.0)
        if area == 0 or left > right or top > bottom:
            continue
        for row in range(int(top), int(bottom) + 1):
            for column in range(int(left), int(right) + 1):
                x, y = column + 0.5 - ax, row + 0.5 - ay
                v, w = (x * (cy - ay) - y * (cx - ax)) / area, (y * (bx - ax) - x * (by - ay)) / area
                if min(v, w, 1 - v - w) >= -1e-9:
                    z = (1 - v - w) * points[a, 2] + v * points[b, 2] + w * points[c, 2]
                    if z > depth[row, column]:
                        depth[row, column], face_at[row, column] = z, face
    for nearest in face_at.flat:
        if nearest >= 0:
            shows[nearest] = True


@serial
def _add_normals(points: Floats, faces: Ints, showing: Ints, normals: Floats) -> None:
    """At vertices, from the faces that show, each turned to the eye: scans come wound in any way."""
    for face in showing:
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        u0, u1, u2 = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
        v0, v1, v2 = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
        x, y, z = u1 * v2 - u2 * v1, u2 * v0 - u0 * v2, u0 * v1 - u1 * v0
        scale = np.sign(z) / np.sqrt(x * x + y * y + z * z)
        for vertex in (a, b, c):
            normals[vertex, 0] += x * scale
            normals[vertex, 1] += y * scale
            normals[vertex, 2] += z * scale


@serial
def _shade(
    points: Floats, faces: Ints, face_at: Ints, normals: Floats, colours: Floats, image: NDArray[np.uint8]
) -> None:
    """Light each vertex's colour in place, and blend across the faces."""
    for vertex in range(len(points)):
        x, y, z = normals[vertex, 0], normals[vertex, 1], normals[vertex, 2]
        direct = KEY * max(x * LIGHT[0] + y * LIGHT[1] + z * LIGHT[2], 0.0) + HEADLIGHT * z
        light = AMBIENT + direct / np.sqrt(x * x + y * y + z * z + 1e-30)
        for channel in range(3):
            colours[vertex, channel] = min(light * colours[vertex, channel], 255.0)
    for row in range(face_at.shape[0]):
        for column in range(face_at.shape[1]):
            face = face_at[row, column]
            if face < 0:
                continue
            a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
            ax, ay = points[a, 0], points[a, 1]
            bx, by, cx, cy = points[b, 0] - ax, points[b, 1] - ay, points[c, 0] - ax, points[c, 1] - ay
            x, y, area = column + 0.5 - ax, row + 0.5 - ay, bx * cy - by * cx
            v, w = (x * cy - y * cx) / area, (y * bx - x * by) / area
            for channel in range(3):
                at_a, at_b, at_c = colours[a, channel], colours[b, channel], colours[c, channel]
                image[row, column, channel] = (1 - v - w) * at_a + v * at_b + w * at_c
