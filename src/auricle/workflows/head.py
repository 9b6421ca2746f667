"""From a head's mesh to what the solver needs: a sound surface and a vibrating patch for each ear."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from auricle.acoustics import solver
from auricle.anatomy.interaural import find_interaural
from auricle.anatomy.pinnae import CELL, REACH, pinna_points
from auricle.core import Floats, InputError, Ints, Surface, Transform, read_only
from auricle.io.meshes import read_surface
from auricle.io.units import MM_PER_UNIT, SizeRange, require_known_unit, settle_unit
from auricle.mesh.clean import clean
from auricle.mesh.crossings import crossing_faces
from auricle.mesh.grading import checked_remesh, curve_radii
from auricle.mesh.mending import Mended, mended
from auricle.mesh.parts import diagonal
from auricle.mesh.places import inside, nearest, place
from auricle.mesh.splitting import edge_lengths, with_disc
from auricle.mesh.uniform import uniform_remesh

Ear = Literal["left", "right"]
Remeshing = Literal["graded", "uniform"] | None

# Lengths are in millimetres.
HEAD = SizeRange("a head", 200, 1200)
STATED_HEAD = SizeRange("a head or a whole body", 40, 3000)  # with --unit, an odd size is only a remark
MOST_FACES = 3_000_000  # in a file, or after remeshing
SPEED_OF_SOUND = 1000 * solver.SPEED_OF_SOUND
PATCH_RADIUS = 1.0
NEAR_SKIN, FAR_FROM_SKIN = 2.0, 10.0  # for a given point: worth a remark, and refused

PINNA_EDGE = 1.2
SHORTEST_EDGE = 0.6  # in tight curves
PINNA_TURN = 0.4  # radians that the skin may turn along an edge
LONGEST_EDGE = 12.0
EDGE_GROWTH = 0.3  # per millimetre from the pinna
TOLERANCE = 0.6  # between a triangle and the curved skin, anywhere
GRADED_PER_WAVELENGTH = 4
UNIFORM_PER_WAVELENGTH = 6
NEEDED_NEAR_EAR, NEEDED_ELSEWHERE = 6, 3  # edges per wavelength, in a mesh that is solved as given


@dataclass(frozen=True, eq=False)
class EarMesh:
    """A closed, manifold, outward surface in the output frame; the faces that vibrate; and their centre."""

    ear: Ear
    surface: Surface
    patch: Ints
    microphone: Floats


@dataclass(frozen=True, eq=False)
class PreparedHead:
    """The ears, left first; the map from the file's coordinates to the output frame in mm; and what was done."""

    ears: tuple[EarMesh, ...]
    transform: Transform
    remarks: tuple[str, ...]


def prepare_head(
    head: str | Path | Surface,
    *,
    unit: str | None = None,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
    remesh: Remeshing = "graded",
    max_frequency: float,
    refinement: float = 1.0,
) -> PreparedHead:
    """Check and mend a head, place its microphones, and mesh it for frequencies up to `max_frequency` Hz.

    `left` and `right` are in the file's coordinates and unit. With either, the file's frame is kept and only the named
    ears are prepared; with neither, the canals and the interaural frame are found. `refinement=2` halves every edge.
    Raises `InputError` for a head that cannot be solved; places in messages are in the file's frame, in mm.
    """
    require_known_unit(unit)
    if remesh not in ("graded", "uniform", None):
        raise InputError(f"the remeshing must be graded or uniform, not {remesh!r}")
    for name, value in (("highest frequency", max_frequency), ("refinement", refinement)):
        if not 0 < value < np.inf:
            raise InputError(f"the {name} must be a positive number, not {value}")
    points: dict[Ear, ArrayLike | None] = {"left": left, "right": right}
    given = {ear: _point(ear, point) for ear, point in points.items() if point is not None}
    stored = head if isinstance(head, Surface) else read_surface(head)
    try:
        return _prepared(stored, unit, given, remesh, max_frequency, refinement)
    except InputError as error:
        raise InputError(f"{'the head' if isinstance(head, Surface) else head}: {error}") from None


def _point(ear: Ear, given: ArrayLike) -> Floats:
    try:
        return np.asarray_chkfinite(given, dtype=float).reshape(3)
    except (TypeError, ValueError):
        raise InputError(f"--{ear} must be three finite numbers, not {given!r}") from None


def _prepared(
    stored: Surface, unit: str | None, given: dict[Ear, Floats], remesh: Remeshing, frequency: float, refinement: float
) -> PreparedHead:
    scaling, remarks = _to_millimetres(stored, unit)
    sound = mended(scaling.apply(stored))
    surface = sound.surface
    remarks += sound.remarks
    if given:
        frame, points = Transform(), {ear: scaling.apply(point) for ear, point in given.items()}
        remarks += _on_given_points(surface, points)
    else:
        found = find_interaural(surface)
        frame, points = found.frame, {"left": found.left, "right": found.right}
        remarks += found.remarks
    _require_no_cut_at_ear(sound, points)

    wavelength = SPEED_OF_SOUND / frequency
    if remesh == "uniform":
        surface = uniform_remesh(surface, _edge(surface, wavelength / UNIFORM_PER_WAVELENGTH, refinement))
    ears = []
    for ear, point in points.items():
        _, patch, (foot,) = nearest(point[None], sound.surface)
        if remesh is None:
            mesh, microphone = surface, surface.face_centres[patch[0]]
            remarks += _on_coarseness(surface, microphone, ear, frequency)
        else:
            mesh = _graded(surface, foot, wavelength, refinement) if remesh == "graded" else surface
            if remesh == "uniform":
                remarks += _on_blunted_pinna(sound.surface, mesh, foot, ear)
            microphone = nearest(foot[None], mesh)[2][0]
            mesh, patch = with_disc(mesh, microphone, PATCH_RADIUS)
            if len(crossing_faces(mesh)):
                raise InputError(f"the {ear} microphone at {place(microphone)} is in a slit too narrow for its patch")
        ears.append(EarMesh(ear, frame.apply(mesh), read_only(patch, np.int64), read_only(frame.apply(microphone))))
    return PreparedHead(tuple(ears), frame @ scaling, tuple(dict.fromkeys(remarks)))


def _to_millimetres(stored: Surface, unit: str | None) -> tuple[Transform, list[str]]:
    if len(stored.faces) > MOST_FACES:
        raise InputError(f"it has {len(stored.faces):,} faces, and the limit is {MOST_FACES:,}; decimate it")
    size = diagonal(clean(stored).surface)
    unit, remarks = settle_unit(size, unit, HEAD)
    if not STATED_HEAD.holds(size * MM_PER_UNIT[unit]):
        raise InputError(f"a diagonal of {size:.4g} {unit} is not that of {STATED_HEAD}; check --unit")
    return Transform.of(MM_PER_UNIT[unit]), list(remarks)


def _on_given_points(surface: Surface, points: dict[Ear, Floats]) -> Iterator[str]:
    for ear, point in points.items():
        (gap,), _, (foot,) = nearest(point[None], surface)
        off = f"--{ear} is {gap:.1f} mm from the surface, which is nearest at {place(foot)}"
        if gap > FAR_FROM_SKIN:
            raise InputError(f"{off}; give the point in the file's own coordinates and unit")
        if gap > NEAR_SKIN:
            yield off
        if point[1] * (1 if ear == "left" else -1) < -NEAR_SKIN:
            yield f"--{ear} is on the other side of the file's frame, whose y is taken to point left"
    if not inside(np.zeros((1, 3)), surface)[0]:
        yield "the file's origin is taken as the head's centre, but lies outside the head"


def _require_no_cut_at_ear(sound: Mended, points: dict[Ear, Floats]) -> None:
    for rim in sound.wide_rims:
        for ear, point in points.items():
            if np.linalg.norm(np.vstack([rim, rim.mean(axis=0)]) - point, axis=1).min() < REACH / 2:
                raise InputError(f"it has a wide hole at {place(rim.mean(axis=0))}, too near the {ear} ear to close")


def _edge(surface: Surface, for_sound: float, refinement: float) -> float:
    edge = min(for_sound, LONGEST_EDGE) / refinement
    if surface.area > MOST_FACES * np.sqrt(3) / 4 * edge**2:
        raise InputError(f"edges of {edge:.2g} mm would give it over {MOST_FACES:,} faces; lower the highest frequency")
    return edge


def _graded(surface: Surface, microphone: Floats, wavelength: float, refinement: float) -> Surface:
    longest = _edge(surface, wavelength / GRADED_PER_WAVELENGTH, refinement)
    pinna, radii = KDTree(pinna_points(surface, microphone)), curve_radii(surface)

    def sizes(points: Floats) -> Floats:
        away = np.maximum(pinna.query(points, distance_upper_bound=LONGEST_EDGE / EDGE_GROWTH + CELL)[0] - CELL, 0)
        edges = PINNA_EDGE + EDGE_GROWTH * away
        edges[away == 0] = np.clip(PINNA_TURN * radii(points[away == 0]), SHORTEST_EDGE, PINNA_EDGE)
        return np.minimum(edges / refinement, longest)

    return checked_remesh(surface, sizes, min(SHORTEST_EDGE / refinement, longest / 2), TOLERANCE / refinement**2)


def _on_blunted_pinna(original: Surface, mesh: Surface, microphone: Floats, ear: Ear) -> Iterator[str]:
    near = original.vertices[np.linalg.norm(original.vertices - microphone, axis=1) < REACH]
    moved = nearest(np.vstack([microphone, near]), mesh)[0].max()
    if moved > PINNA_EDGE:
        yield f"even edges moved the {ear} pinna by up to {moved:.1f} mm; graded remeshing keeps it closer"


def _on_coarseness(surface: Surface, microphone: Floats, ear: Ear, frequency: float) -> Iterator[str]:
    edges = edge_lengths(surface).mean(axis=1)
    near = np.linalg.norm(surface.face_centres - microphone, axis=1) < REACH / 2 + edges
    for where, region, needed in (
        (f"near the {ear} ear", near, NEEDED_NEAR_EAR),
        ("away from the ear", ~near, NEEDED_ELSEWHERE),
    ):
        coarse = region & (edges > SPEED_OF_SOUND / frequency / needed)
        if coarse.any():
            worst = np.argmax(edges * coarse)
            there = place(surface.face_centres[worst])
            share = surface.face_areas[coarse].sum() / surface.face_areas[region].sum()
            yield (
                f"too coarse for {frequency:g} Hz on {np.ceil(100 * share):.0f} % of the skin "
                f"{where}: edges of {edges[worst]:.1f} mm at {there} "
                f"serve up to {SPEED_OF_SOUND / needed / edges[worst]:.0f} Hz"
            )
