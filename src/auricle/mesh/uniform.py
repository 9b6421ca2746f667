"""Even triangles by approximated centroidal Voronoi diagrams (ACVD; Valette and Chassery, 2004)."""

from importlib import import_module

import numpy as np

from auricle.core import AuricleError, Floats, InputError, Surface, summed_by
from auricle.mesh.grading import checked
from auricle.mesh.places import nearest
from auricle.mesh.splitting import bisected

RETRIES = (1.0, 0.85, 0.7, 0.55, 0.4)  # of the edge: a pinna much thinner than an edge falls apart
MOST_RETRIED_FACES = 200_000  # a try costs seconds at this size, and minutes at a few times it
FINE = 0.5  # of the edge: the longest in the mesh whose vertices are clustered


def uniform_remesh(surface: Surface, edge: float) -> Surface:
    """A closed surface with edges of about `edge` mm, or shorter ones if those cannot hold its shape."""
    for share in RETRIES:
        if share < 1 and 2 * _vertex_count(surface, share * edge) > MOST_RETRIED_FACES:
            break
        try:
            return checked(_clustered(surface, share * edge), surface, lambda points: _all(edge, points))
        except InputError as error:
            fault = error
    raise InputError(f"even edges cannot hold its shape (in the last try, {fault}); use --remesh graded")


def _vertex_count(surface: Surface, edge: float) -> int:
    return round(surface.area / (3**0.5 / 2 * edge**2))


def _all(edge: float, points: Floats) -> Floats:
    return np.full(len(points), edge)


def _clustered(surface: Surface, edge: float) -> Surface:
    try:
        pyacvd, pyvista = import_module("pyacvd"), import_module("pyvista")
    except ImportError:
        raise AuricleError("uniform remeshing needs pyacvd: pip install 'auricle[acvd]'") from None
    fine = bisected(surface, lambda points: _all(FINE * edge, points))
    clustering = pyacvd.Clustering(pyvista.PolyData.from_regular_faces(np.array(fine.vertices), np.array(fine.faces)))
    labels = np.unique(clustering.cluster(_vertex_count(surface, edge)), return_inverse=True)[1]
    centres = (
        summed_by(labels, fine.vertices * clustering.area[:, None]) / np.bincount(labels, clustering.area)[:, None]
    )
    # A face where three clusters meet becomes a face, and so keeps its winding, which pyacvd would only guess.
    faces = labels[fine.faces]
    return Surface(nearest(centres, surface)[2], faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)])
