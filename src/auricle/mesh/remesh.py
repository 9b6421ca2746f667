"""Even triangles on the same surface, or on a part of it."""

import ctypes
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import mmgpy
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from auricle.core import Floats, InputError, Ints, Surface
from auricle.mesh.parts import component_labels, part_labels
from auricle.mesh.topology import boundary_edges, face_neighbours, half_edges

CREASE = 0.5  # the cosine between two normals, below which their edge is a flaw
SWEEPS = 30
MMG_SIGNALS = (signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV, signal.SIGTERM, signal.SIGINT)

_MMG_RUNNING = Lock()


def remesh(surface: Surface, edge: float) -> Surface:
    """Edges of up to about `edge` mm: 0.7 of that on average, and less in tight curves."""
    return _without_creases(by_mmg(surface, hmax=edge, hmin=edge / 2, hausd=edge / 15, hgrad=1.5))


def by_mmg(surface: Surface, sizes: Floats | None = None, **options: float) -> Surface:
    """One run of Mmg with its own options, and if given an edge length to aim for at each vertex."""
    mesh = mmgpy.MmgMeshS(np.array(surface.vertices), surface.faces.astype(np.int32))
    if sizes is not None:
        mesh.set_field("metric", sizes[:, None])
    # With no angle detection, a scan's noise and ragged rim are not kept as creases and corners.
    try:
        with _process_lent_to_mmg():
            mesh.remesh(**options, angle=0, verbose=-1)
    except RuntimeError:
        raise InputError("the remesher gave up on it") from None
    even = Surface(mesh.get_vertices(), mesh.get_triangles())
    # A neck thinner than an edge is pinched shut, and what lay beyond it hangs on as a bubble.
    return _without_scraps(even, component_labels(len(even.faces), face_neighbours(even.faces)))


@contextmanager
def _process_lent_to_mmg() -> Iterator[None]:
    """Mmg takes over stderr and six signals, and leaves those to the system, so that Ctrl-C would kill Python.

    Python's C functions put the handlers back from any thread, which its `signal` module cannot.
    """
    get = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
    put = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(("PyOS_setsig", ctypes.pythonapi))
    with _MMG_RUNNING:
        handlers = {number: get(number) for number in MMG_SIGNALS}
        try:
            yield
        finally:
            for number, handler in handlers.items():
                put(number, handler)


def trimmed(surface: Surface, kept_vertices: NDArray[np.bool_]) -> Surface:
    """The surface without the unwanted skin that reaches its rim, and with a smooth new rim. No hole is made."""
    unwanted = np.flatnonzero(~kept_vertices[surface.faces].all(axis=1))
    kept = np.ones(len(surface.faces), dtype=bool)
    if len(unwanted):
        patch = part_labels(surface.faces[unwanted])
        at_rim = np.isin(surface.faces[unwanted], boundary_edges(surface.faces)).any(axis=1)
        kept[unwanted] = ~np.isin(patch, patch[at_rim])
    neighbours = face_neighbours(surface.faces)
    for _ in range(SWEEPS):  # wear away teeth and bridges one triangle wide
        kept &= np.bincount(neighbours[kept[neighbours].all(axis=1)].ravel(), minlength=len(kept)) >= 2
    surface = surface.subset(kept)
    surface = _without_scraps(surface, part_labels(surface.faces))

    vertices, rim = np.array(surface.vertices), boundary_edges(surface.faces)
    along_rim, over_skin = averaging(rim, len(vertices)), averaging(half_edges(surface.faces), len(vertices))
    on_rim = np.isin(np.arange(len(vertices)), rim)
    beside_rim = (over_skin @ over_skin @ on_rim > 0) & ~on_rim
    for _ in range(SWEEPS // 3):
        vertices[on_rim] = (vertices + along_rim @ vertices)[on_rim] / 2
        vertices[beside_rim] = (over_skin @ vertices)[beside_rim]
    return _without_creases(surface.with_vertices(vertices))


def _without_scraps(surface: Surface, pieces: Ints) -> Surface:
    """Only the pieces, given for each face, that are not small beside the largest."""
    areas = np.bincount(pieces, surface.face_areas)
    return surface.subset(areas[pieces] > areas.max() / 10)


def _without_creases(surface: Surface) -> Surface:
    """Smooth the few places where neighbouring triangles turn sharply: a deformation would fold them."""
    neighbours = face_neighbours(surface.faces)
    means = averaging(half_edges(surface.faces), len(surface.vertices))
    for _ in range(SWEEPS):
        first, second = surface.face_normals[neighbours.T]
        sharp = np.unique(surface.faces[neighbours[np.einsum("nd,nd->n", first, second) < CREASE]])
        if len(sharp) == 0:
            break
        vertices: Floats = np.array(surface.vertices)
        vertices[sharp] = (vertices[sharp] + means[sharp] @ vertices) / 2
        surface = surface.with_vertices(vertices)
    return surface


def averaging(edges: Ints, count: int) -> csr_array:
    """The matrix that gives each vertex the mean over its neighbours along these edges."""
    tails, heads = np.concatenate([edges, edges[:, ::-1]]).T
    return csr_array((1 / np.bincount(tails)[tails], (tails, heads)), shape=(count, count))
