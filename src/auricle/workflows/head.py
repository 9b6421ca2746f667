"""From a head's mesh to what the solver needs: a sound surface and a vibrating patch for each ear."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from auricle.acoustics import solver
from auricle.anatomy.pinnae import CELL, REACH, pinna_points
from auricle.core import Floats, InputError, Ints, Surface, Transform, read_only
from auricle.io.meshes import read_surface
from auricle.io.units import HEAD, MM_PER_UNIT, SizeRange, require_known_unit, settle_unit
from auricle.mesh.clean import clean
from auricle.mesh.crossings import crossing_faces
from auricle.mesh.grading import checked_remesh, curve_radii
from auricle.mesh.mending import Mended, mended
from auricle.mesh.parts import diagonal
from auricle.mesh.places import nearest, place
from auricle.mesh.splitting import edge_lengths, with_disc
from auricle.mesh.uniform import uniform_remesh
from auricle.workflows.band import require_positive
from auricle.workflows.microphones import Ear, found_microphones, given_microphones

Remeshing = Literal["graded", "uniform"] | None

# Lengths are in millimetres.
STATED_HEAD = SizeRange("a head or a whole body", 40, 3000)  # with --unit, an odd size is only a remark
MOST_FACES = 3_000_000  # in a file, or after remeshing
SPEED_OF_SOUND = 1000 * solver.SPEED_OF_SOUND
PATCH_RADIUS = 1.0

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

    def moved(self, frame: Transform) -> EarMesh:
        patch = read_only(self.patch, np.int64)
        ear = self.ear if not frame.mirrors else "right" if self.ear == "left" else "left"
        return EarMesh(ear, frame.apply(self.surface), patch, read_only(frame.apply(self.microphone)))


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
    ears are prepared; with neither, the interaural frame is found, and the canal of each ear that has a pinna.
    `refinement=2` halves every edge; one under 1 lengthens only those that the frequency allows.
    Raises `InputError` for a head that cannot be solved; places in messages are in the file's frame, in mm.
    """
    require_known_unit(unit)
    if remesh not in ("graded", "uniform", None):
        raise InputError(f"the remeshing must be graded or uniform, not {remesh!r}")
    require_positive("highest frequency", max_frequency)
    require_positive("refinement", refinement)
    points: dict[Ear, ArrayLike | None] = {"left": left, "right": right}
    given = {ear: _point(ear, point) for ear, point in points.items() if point is not None}
    with naming(head):
        return _prepared(head, unit, given, remesh, max_frequency, refinement)


@contextmanager
def naming(head: str | Path | Surface) -> Iterator[None]:
    """Start the message of any `InputError` with the head's name."""
    name = "the head" if isinstance(head, Surface) else str(head)
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {str(error).removeprefix(f'{Path(name)}: ')}") from None


def _point(ear: Ear, given: ArrayLike) -> Floats:
    try:
        return np.asarray_chkfinite(given, dtype=float).reshape(3)
    except TypeError, ValueError:
        raise InputError(f"--{ear} must be three finite numbers, not {given!r}") from None


def sound_head(head: str | Path | Surface, unit: str | None) -> tuple[Mended, Transform]:
    """The head mended and in mm, with a remark on any unit that was assumed; and the scaling from its file."""
    stored = head if isinstance(head, Surface) else read_surface(head)
    scaling, remarks = _to_millimetres(stored, unit)
    sound = mended(scaling.apply(stored))
    return replace(sound, remarks=(*remarks, *sound.remarks)), scaling


def _prepared(
    given_head: str | Path | Surface,
    unit: str | None,
    given: dict[Ear, Floats],
    remesh: Remeshing,
    frequency: float,
    refinement: float,
) -> PreparedHead:
    head, scaling = sound_head(given_head, unit)
    if given:
        placed = given_microphones(head, {ear: scaling.apply(point) for ear, point in given.items()}, remesh is None)
    else:
        placed = found_microphones(head)

    surface, remarks = placed.surface, [*head.remarks, *placed.remarks]
    if remesh == "uniform":
        for_sound = SPEED_OF_SOUND / frequency / UNIFORM_PER_WAVELENGTH
        surface = uniform_remesh(surface, _edge(surface, for_sound, refinement))
    ears = []
    for ear, point in placed.points.items():
        _, patch, (foot,) = nearest(point[None], placed.surface)
        if remesh is None:
            mesh = EarMesh(ear, surface, patch, surface.face_centres[patch[0]])
            remarks += _on_coarseness(surface, mesh.microphone, ear, frequency)
        elif remesh == "uniform":
            remarks += _on_blunted_pinna(placed.surface, surface, foot, ear)
            mesh = with_patch(ear, surface, foot)
        else:
            try:
                mesh = with_patch(ear, graded(surface, foot, frequency, refinement), foot)
            except InputError as error:
                raise InputError(f"{error}; smooth it there, or use --no-remesh") from None
        ears.append(mesh.moved(placed.frame))
    return PreparedHead(tuple(ears), placed.frame @ scaling, tuple(dict.fromkeys(remarks)))


def with_patch(ear: Ear, surface: Surface, point: Floats) -> EarMesh:
    """Cut the vibrating disc into the skin that is nearest to a point."""
    microphone = nearest(point[None], surface)[2][0]
    mesh, patch = with_disc(surface, microphone, PATCH_RADIUS)
    if len(crossing_faces(mesh)):
        raise InputError(f"the {ear} microphone at {place(microphone)} is in a slit too narrow for its patch")
    return EarMesh(ear, mesh, patch, microphone)


def _to_millimetres(stored: Surface, unit: str | None) -> tuple[Transform, list[str]]:
    if len(stored.faces) > MOST_FACES:
        raise InputError(f"it has {len(stored.faces):,} faces, and the limit is {MOST_FACES:,}; decimate it")
    size = diagonal(clean(stored).surface)
    unit, remarks = settle_unit(size, unit, HEAD)
    if not STATED_HEAD.holds(size * MM_PER_UNIT[unit]):
        raise InputError(f"a diagonal of {size:.4g} {unit} is not that of {STATED_HEAD}; check --unit")
    return Transform.of(MM_PER_UNIT[unit]), list(remarks)


def _edge(surface: Surface, for_sound: float, refinement: float) -> float:
    edge = min(for_sound / max(refinement, 1), LONGEST_EDGE / refinement)
    if surface.area > MOST_FACES * np.sqrt(3) / 4 * edge**2:
        raise InputError(f"edges of {edge:.2g} mm would give it over {MOST_FACES:,} faces; lower the highest frequency")
    return edge


def graded(surface: Surface, microphone: Floats, frequency: float, refinement: float) -> Surface:
    """Fine on the pinna around the microphone, and elsewhere fine enough for the frequency."""
    longest = _edge(surface, SPEED_OF_SOUND / frequency / GRADED_PER_WAVELENGTH, refinement)
    pinna, radii = KDTree(pinna_points(surface, microphone)), curve_radii(surface)

    def sizes(points: Floats) -> Floats:
        away = np.maximum(pinna.query(points, distance_upper_bound=LONGEST_EDGE / EDGE_GROWTH + CELL)[0] - CELL, 0)
        edges = PINNA_EDGE + EDGE_GROWTH * away
        edges[away == 0] = np.clip(PINNA_TURN * radii(points[away == 0]), SHORTEST_EDGE, PINNA_EDGE)
        return np.minimum(edges / refinement, longest)

    tolerance = TOLERANCE / max(refinement, 1) ** 2  # any looser, and a helix would be cut off
    return checked_remesh(surface, sizes, min(SHORTEST_EDGE / refinement, longest / 2), tolerance)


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
