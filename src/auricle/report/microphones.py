"""A picture of where the microphones went."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image, ImageDraw

from auricle.core import Floats, Surface
from auricle.io.files import writing
from auricle.mesh.places import place
from auricle.report.raster import SAMPLES, Camera, Sight

SIZE = 400
FIELD_MM = 100.0
SKIN, MARK = (222, 212, 200), (214, 30, 40)
HIDDEN_MM = 1.5  # behind the skin that is seen
# Degrees towards the back of the head, and upward.
VIEWS = {"from the side": (0, 0), "from behind": (20, 0), "from above": (5, 30)}


class Ear(Protocol):
    @property
    def ear(self) -> str: ...
    @property
    def surface(self) -> Surface: ...
    @property
    def microphone(self) -> Floats: ...


def write_microphone_picture(path: str | Path, ears: Sequence[Ear]) -> None:
    """A PNG with a row of views for each ear. The microphone is a dot, or a ring where skin hides it."""
    picture = Image.new("RGB", (SIZE * len(VIEWS), SIZE * len(ears)), "white")
    for row, ear in enumerate(ears):
        for column, (name, angles) in enumerate(VIEWS.items()):
            view = _view(ear, _axes(ear, *np.radians(angles)))
            draw = ImageDraw.Draw(view)
            draw.rectangle((0, 0, SIZE, 24), "white")
            caption = name if column else f"{ear.ear} ear: {place(ear.microphone)}"
            draw.text((6, 4), caption, "black", font_size=14)
            picture.paste(view, (SIZE * column, SIZE * row))
    with writing(path) as temporary:
        picture.save(temporary, "PNG")


def mark_microphone(
    image: Image.Image, camera: Camera, sight: Sight, microphone: Floats, colour: str | tuple[int, int, int]
) -> None:
    """A dot, or a ring where skin hides it. The microphone is in the camera's frame, and within its picture."""
    x, y, depth = camera.samples_of(microphone)
    seen = sight.face_at[int(y), int(x)]
    hidden = seen >= 0 and (sight.points[sight.faces[seen], 2].min() - depth) * camera.pixel / SAMPLES > HIDDEN_MM
    radius = image.height / 80
    ImageDraw.Draw(image).circle(
        (x / SAMPLES, y / SAMPLES), radius, None if hidden else colour, colour, width=round(0.4 * radius)
    )


def _axes(ear: Ear, back: float, raised: float) -> Floats:
    """The picture's right, its up, and the way to the eye."""
    # A file's own frame may be any, so the skin around the ear tells which way is out.
    near = np.linalg.norm(ear.surface.face_centres - ear.microphone, axis=1) < FIELD_MM / 2
    out = ear.surface.area_vectors[near].sum(axis=0) if near.any() else ear.microphone - ear.surface.centroid
    out = out / np.linalg.norm(out)
    up = np.eye(3)[2 if abs(out[2]) < 0.8 else 1]
    behind = np.cross(up, out) * (1 if ear.ear == "left" else -1)
    eye = np.cos(back) * out + np.sin(back) * behind / np.linalg.norm(behind) + np.tan(raised) * up
    right = np.cross(up, eye)
    axes = np.array([right, np.cross(eye, right), eye])
    return axes / np.linalg.norm(axes, axis=1, keepdims=True)


def _view(ear: Ear, axes: Floats) -> Image.Image:
    camera = Camera(SIZE, SIZE, FIELD_MM / SIZE)
    vertices = (ear.surface.vertices - ear.microphone) @ axes.T
    sight = camera.look_at(vertices, ear.surface.faces)
    # Darker with depth, so that hollows read as hollows.
    image = sight.painted(np.outer(np.interp(vertices[:, 2], (-10, 15), (0.7, 1)), SKIN))
    mark_microphone(image, camera, sight, np.zeros(3), MARK)
    return image
