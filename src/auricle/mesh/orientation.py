"""Which faces of a surface point inward.

An open patch encloses nothing, and the sign of its volume is a poor guide: a deep concha outweighs the helix.
What holds is that the outside is the more exposed side.
"""

import numpy as np
from numpy.typing import NDArray

from auricle.core import Floats, Ints, Surface
from auricle.mesh.parts import component_labels
from auricle.mesh.topology import half_edges, twin_half_edges

PLANE_COUNT = 256
CLEAR_MAJORITY = 0.8  # net share of the planes; tightly cropped ears reach 0.7 for the wrong side
FEWEST_PLANES = 12
RAY_COUNTS = (2_000, 20_000)  # the second only for a close call
CLEAR_EXPOSURE = 0.12
SMALLEST_SHEET = 0.1  # of the largest sheet's area
MOST_SHEETS = 100


def inward_faces(surface: Surface) -> NDArray[np.bool_]:
    """The faces to reverse for a consistent, outward winding. The surface must be welded."""
    twins = twin_half_edges(surface.faces)
    sheets, reverse = _consistent_sheets(surface, twins)
    on_rim = np.bincount(twins.ravel() // 3, minlength=len(sheets)) < 3
    areas = np.bincount(sheets, surface.face_areas)
    inside_out = np.zeros(len(areas), dtype=bool)
    # A scrap, such as the floor of the canal, has too little shape to be judged alone: it follows the largest sheet.
    judged = (areas >= SMALLEST_SHEET * areas.max()) & (np.bincount(sheets) > 1)
    judged[np.argsort(areas)[:-MOST_SHEETS]] = False
    for number in np.flatnonzero(judged):
        member = sheets == number
        sheet = surface if member.all() else surface.subset(member)
        inside_out[number] = outwardness(reverse_faces(sheet, reverse[member]), on_rim[member]) < 0
    inside_out[~judged] = inside_out[areas.argmax()]
    return reverse ^ inside_out[sheets]


def reverse_faces(surface: Surface, chosen: NDArray[np.bool_]) -> Surface:
    """The surface with the winding of the chosen faces reversed."""
    if not chosen.any():
        return surface
    return Surface(surface.vertices, np.where(chosen[:, None], surface.faces[:, ::-1], surface.faces))


def outwardness(sheet: Surface, on_rim: NDArray[np.bool_]) -> float:
    """From −1 (plainly inside out) to 1, for one consistently wound sheet; 0 if it is flat.

    `on_rim` marks the faces that have a free edge.
    """
    if not on_rim.any():
        return float(np.sign(np.vdot(sheet.face_centres - sheet.centroid, sheet.area_vectors)))
    votes = _plane_votes(sheet, on_rim)
    if len(votes) >= FEWEST_PLANES and abs(votes.mean()) >= CLEAR_MAJORITY:
        return float(votes.mean())
    return _exposure(sheet)


def _consistent_sheets(surface: Surface, twins: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """Each face's sheet (faces joined by edges), and the fewest faces to reverse to make each sheet consistent."""
    count = len(surface.faces)
    tails = half_edges(surface.faces)[:, 0]
    clash = tails[twins[:, 0]] == tails[twins[:, 1]]
    first, second = twins.T // 3
    if not clash.any():
        return component_labels(count, twins // 3), np.zeros(count, dtype=bool)

    # Node f is the front of face f and node f + count its back, so a component is one side of a sheet.
    # A one-sided sheet has a single component, and stays as it is.
    fronts = np.column_stack([first, second + count * clash])
    backs = np.column_stack([first + count, second + count * ~clash])
    front, back = component_labels(2 * count, np.vstack([fronts, backs])).reshape(2, count)
    shown = np.bincount(front, minlength=2 * count)
    reverse = (shown[front] < shown[back]) | ((shown[front] == shown[back]) & (front > back))
    return np.unique(np.minimum(front, back), return_inverse=True)[1], reverse


def _plane_votes(sheet: Surface, on_rim: NDArray[np.bool_]) -> Floats:
    """Bring a plane up to the sheet from every direction: +1 if it first touches a front, −1 a back.

    A plane that lands on the rim could have come from either side, and has no vote.
    """
    directions = even_directions(PLANE_COUNT)
    offsets = sheet.face_centres - sheet.face_centres[0]
    points = np.ascontiguousarray((offsets / np.abs(offsets).max()).T, dtype=np.float32)
    touched = np.array([(direction @ points).argmax() for direction in directions.astype(np.float32)])
    near_rim = np.isin(sheet.faces[touched], sheet.faces[on_rim]).any(axis=1)
    return np.sign(np.einsum("ij,ij->i", directions, sheet.area_vectors[touched]))[~near_rim]


def _exposure(sheet: Surface) -> float:
    """How much more often the sheet blocks the view from its back than from its front, from −1 to 1."""
    import igl  # slow to load, and most scans are settled without it

    vertices = (sheet.vertices - sheet.centroid) / np.sqrt(sheet.area)
    faces = np.array(sheet.faces)
    tree = igl.AABB()
    tree.init(vertices, faces)

    def blocked(origins: Floats, normals: Floats, lines: Floats) -> float:
        # Both sides look along the same lines, so reversing the winding exactly negates the answer.
        slopes = np.einsum("ij,ij->i", lines, normals)
        hit = tree.intersect_ray_first(vertices, faces, origins + 1e-5 * normals, lines * np.sign(slopes)[:, None])[0]
        return float(np.abs(slopes[hit >= 0]).sum())

    for count in RAY_COUNTS:
        starts = np.searchsorted(np.cumsum(sheet.face_areas), (np.arange(count) + 0.5) / count * sheet.area)
        origins, normals = vertices[faces[starts]].mean(axis=1), sheet.face_normals[starts]
        lines = np.random.default_rng(0).permutation(even_directions(count))
        front, back = blocked(origins, normals, lines), blocked(origins, -normals, lines)
        exposure = (back - front) / (back + front) if back + front else 0.0
        if abs(exposure) >= CLEAR_EXPOSURE:
            break
    return exposure


def even_directions(count: int) -> Floats:
    """Unit vectors on a Fibonacci spiral."""
    steps = np.arange(count) + 0.5
    height, angle = 1 - 2 * steps / count, np.pi * (1 + np.sqrt(5)) * steps
    radius = np.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), height])
