"""Where a head's microphones go, and in which frame. Lengths are in millimetres."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from auricle.anatomy.blocking import INWARD, blocked, open_canal
from auricle.anatomy.crops import Crop, find_crops
from auricle.anatomy.interaural import Interaural, find_interaural
from auricle.anatomy.names import Side
from auricle.anatomy.pinnae import REACH, find_pinnae
from auricle.core import Floats, InputError, Surface, Transform
from auricle.mesh.mending import Mended
from auricle.mesh.places import inside, nearest, place

Ear = Literal["left", "right"]
Points = dict[Ear, Floats]

EAR_OF: dict[Side, Ear] = {"L": "left", "R": "right"}
NEAR_SKIN, FAR_FROM_SKIN = 2.0, 10.0  # for a given point: worth a remark, and refused
WITHIN_CANAL = 4.0  # a given point that is deeper than this is meant to be
ASIDE = 20.0  # degrees from the y axis, beyond which a given point casts doubt on the file's frame
MOST_TURN, MOST_SHIFT = 30.0, 40.0  # between the file's frame and the head's own
COARSER = 1.5  # times the other pinna's edges, on a head that was graded for that one


@dataclass(frozen=True, eq=False)
class Microphones:
    """`points` lie on `surface`, in the file's frame, and `frame` leads from there to that of the results."""

    surface: Surface
    frame: Transform
    points: Points
    remarks: tuple[str, ...]


def found_microphones(head: Mended) -> Microphones:
    """Only for the ears that the mesh has. One that it lacks is best taken as the other's mirror image."""
    crops = seen_crops(head.surface)
    try:
        surface, found = found_canals(head, crops)
    except InputError as error:
        raise InputError(f"{error}; give the microphones with --left X,Y,Z and --right X,Y,Z") from None
    finest = min(crop.edge for crop in crops.values())
    points, remarks = {}, []
    for (side, ear), point in zip(EAR_OF.items(), (found.left, found.right), strict=True):
        if (crop := crops.get(side)) is None or (crop.coarse and crop.edge > COARSER * finest):
            fault = f"the {ear} pinna is too coarsely meshed" if crop else f"no {ear} pinna was found"
            remarks.append(f"{fault}, so that ear is the mirror image of the other; --{ear} X,Y,Z solves it as it is")
            continue
        points[ear] = point
        if crop.coarse:
            remarks.append(f"the {ear} pinna has edges of {crop.edge:.0f} mm, and remeshing cannot restore its detail")
    return Microphones(surface, found.frame, points, (*remarks, *found.remarks))


def seen_crops(head: Surface) -> dict[Side, Crop]:
    return {side: crop for side, crop in find_crops(head).items() if crop.seen}


def found_canals(head: Mended, crops: dict[Side, Crop]) -> tuple[Surface, Interaural]:
    """The head with its canals blocked, and its frame and microphones."""
    poses = {side: crop.pose for side, crop in crops.items()}
    surface, found = head.surface, find_interaural(head.surface, poses)
    points: Points = {"left": found.left, "right": found.right}
    _require_no_cut_at_ear(head, points)
    remarks = []
    for ear, point in points.items():
        if canal := open_canal(surface, point, found.frame.linear.T @ _inward(ear)):
            surface = blocked(surface, canal)
            remarks.append(f"blocked the open {ear} canal at {place(canal.entrance)}")
    if remarks:
        found = find_interaural(surface, poses)
    return surface, replace(found, remarks=(*remarks, *found.remarks))


def given_microphones(head: Mended, given: Points, as_it_is: bool) -> Microphones:
    """An open canal is blocked if its point is at the entrance, unless the mesh must stay `as_it_is`."""
    surface, points = head.surface, dict(given)
    remarks = [*_on_distances(surface, given), *_on_frame(surface, given)]
    _require_no_cut_at_ear(head, given)
    for ear, point in given.items():
        if not (canal := open_canal(surface, point, _inward(ear))):
            continue
        if as_it_is or canal.depth_of(point) > WITHIN_CANAL:
            reason = "the mesh is solved as it is" if as_it_is else f"--{ear} lies within it"
            remarks.append(f"the {ear} canal is left open, since {reason}: the result includes its resonance")
        else:
            surface, points[ear] = blocked(surface, canal), canal.entrance
            remarks.append(f"blocked the open {ear} canal at {place(canal.entrance)}, and put the microphone there")
    return Microphones(surface, Transform(), points, tuple(remarks))


def _inward(ear: Ear) -> Floats:
    return INWARD if ear == "left" else Transform.mirror().apply(INWARD)


def _on_distances(surface: Surface, points: Points) -> Iterator[str]:
    for ear, point in points.items():
        (gap,), _, (foot,) = nearest(point[None], surface)
        off = f"--{ear} is {gap:.1f} mm from the surface, which is nearest at {place(foot)}"
        if gap > FAR_FROM_SKIN:
            raise InputError(f"{off}; give the point in the file's own coordinates and unit")
        if gap > NEAR_SKIN:
            yield off


def _on_frame(surface: Surface, points: Points) -> list[str]:
    """A ball may lie as it likes. A head in another frame would give every direction the wrong name."""
    outward = {ear: point[1] * (1 if ear == "left" else -1) for ear, point in points.items()}
    remarks = [
        f"--{ear} is on the other side of the file's frame, whose y is taken to point left"
        for ear in points
        if outward[ear] < -NEAR_SKIN
    ]
    if not inside(np.zeros((1, 3)), surface)[0]:
        remarks.append("the file's origin is taken as the head's centre, but lies outside the head")
    aside = any(outward[ear] < np.cos(np.radians(ASIDE)) * np.linalg.norm(point) for ear, point in points.items())
    if (remarks or aside) and (pinnae := find_pinnae(surface)):
        _require_own_frame(find_interaural(surface, pinnae), points)
    return remarks


def _require_own_frame(found: Interaural, points: Points) -> None:
    turn = np.degrees(np.arccos(np.clip((np.trace(found.frame.linear) - 1) / 2, -1, 1)))
    shift = np.linalg.norm(found.frame.shift)
    if turn > MOST_TURN or shift > MOST_SHIFT:
        raise InputError(
            "--left and --right keep the file's frame, which must have x to the front, y to the left and the origin "
            f"between the ears, but this head is {turn:.0f}° and {shift:.0f} mm from that; move the mesh, or leave "
            "them out to have the frame and the microphones found"
        )
    for ear, point in points.items():
        if np.linalg.norm(point - (found.right if ear == "left" else found.left)) < REACH:
            raise InputError(f"--{ear} is at the other ear; y points to the head's left")


def _require_no_cut_at_ear(sound: Mended, points: Points) -> None:
    for rim in sound.wide_rims:
        for ear, point in points.items():
            if np.linalg.norm(np.vstack([rim, rim.mean(axis=0)]) - point, axis=1).min() < REACH / 2:
                raise InputError(f"it has a wide hole at {place(rim.mean(axis=0))}, too near the {ear} ear to close")
