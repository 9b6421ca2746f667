"""What goes wrong with the scans in an archive."""

import igl
import numpy as np

from auricle.core import Floats, Surface
from auricle.synth.impression_sheets import meshed

# A survey should shrug these off. Each comes with the share of an archive that has it.
MILD = {"holes": 0.08, "spikes": 0.06, "debris": 0.06, "inside_out": 0.02, "mixed_winding": 0.01, "cm": 0.01, "m": 0.01}
DUPLICATES = ("copy", "resaved", "moved")
# A survey should catch these, and say why.
BAD = dict.fromkeys(("broken", "empty", "nan", "not_an_ear", "too_short", "large_hole", *DUPLICATES), 0.004)
FAULTS = MILD | BAD


def draw_fault(random: np.random.Generator) -> str:
    """One of `FAULTS`, or an empty string for none."""
    return (*FAULTS, "")[np.searchsorted(np.cumsum(list(FAULTS.values())), random.random())]


def roughened(surface: Surface, noise: float, random: np.random.Generator) -> Surface:
    """With a scanner's noise along the normals."""
    return _raised(surface, random.normal(scale=noise, size=len(surface.vertices)))


def spoiled(surface: Surface, fault: str, skin: Floats, random: np.random.Generator) -> Surface:
    """With the fault, if it is one of the mesh. A large hole lies around one of the (n, 3) points of `skin`."""
    vertices = surface.vertices
    match fault:
        case "holes":
            for centre in random.choice(vertices, random.integers(1, 6)):
                surface = _pierced(surface, centre, random.uniform(0.5, 1.3))
        case "large_hole":
            surface = _pierced(surface, random.choice(skin), random.uniform(7, 9))
        case "spikes":
            lengths = np.zeros(len(vertices))
            lengths[random.choice(len(vertices), 12)] = random.uniform(1, 6, 12) * random.choice([-0.4, 1], 12)
            surface = _raised(surface, lengths)
        case "debris":
            for direction in random.normal(size=(random.integers(1, 5), 3)):
                direction /= np.linalg.norm(direction)
                centre = vertices[(vertices @ direction).argmax()] + random.uniform(3, 12) * direction
                crumb = meshed(centre + _rounded_box(random.uniform(0.5, 2, 3), 1), 60, random)
                faces = np.concatenate([surface.faces, crumb.faces + len(surface.vertices)])
                surface = Surface(np.concatenate([surface.vertices, crumb.vertices]), faces)
        case "inside_out":
            surface = surface.flipped()
        case "mixed_winding":
            turned = random.random((len(surface.faces), 1)) < 0.3
            surface = Surface(vertices, np.where(turned, surface.faces[:, ::-1], surface.faces))
    return surface


def stray_object(faces: float, random: np.random.Generator) -> Surface:
    """Something else of an impression's size: an egg, a block or a rod."""
    sizes, squareness = (((13, 11, 17), 1.0), ((14, 9, 12), 0.3), ((5, 5, 20), 0.7))[random.integers(3)]
    return meshed(_rounded_box(sizes * random.uniform(0.8, 1.2, 3), squareness), faces, random)


def unreadable(surface: Surface, fault: str, random: np.random.Generator) -> bytes:
    """A binary STL file that is "empty", "broken" off part of the way, or has a "nan" for a vertex."""
    vertices = surface.vertices.astype("<f4")
    if fault == "nan":
        vertices[random.integers(len(vertices))] = np.nan
    corners = vertices[surface.faces].reshape(-1, 9).view(np.uint8)
    content = bytes(80) + len(corners).to_bytes(4, "little") + np.pad(corners, ((0, 0), (12, 2))).tobytes()
    share = {"empty": 0, "broken": random.uniform(0.1, 0.9), "nan": 1}[fault]
    return content[: int(share * len(content))]


def _raised(surface: Surface, heights: Floats) -> Surface:
    normals = igl.per_vertex_normals(surface.vertices, surface.faces)
    return surface.with_vertices(surface.vertices + heights[:, None] * normals)


def _pierced(surface: Surface, centre: Floats, radius: float) -> Surface:
    return surface.subset(np.linalg.norm(surface.face_centres - centre, axis=1) > radius)


def _rounded_box(half_sizes: Floats, exponent: float) -> Floats:
    """A superellipsoid's sheet: an ellipsoid for an exponent of 1, and squarer below that."""
    down, around = np.meshgrid(np.linspace(0, np.pi, 41), np.linspace(0, 2 * np.pi, 64, endpoint=False), indexing="ij")
    sphere = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=2)
    return half_sizes * sphere / np.linalg.norm(sphere, ord=2 / exponent, axis=2, keepdims=True)
