"""Even triangles by approximated centroidal Voronoi diagrams (ACVD; Valette and Chassery, 2004)."""

from importlib import import_module

import numpy as np

from auricle.core import AuricleError, Floats, InputError, Surface, summed_by
from auricle.mesh.grading import checked, remeshing_failed
from auricle.mesh.places import nearest
from auricle.mesh.splitting import bisected

RETRIES = (1.0, 0.85, 0.7, 0.55, 0.4)  # of the edge: a pinna much thinner than an edge falls apart
FINE = 0.5  # of the edge: the longest in the mesh whose vertices are clustered


def uniform_remesh(surface: Surface, edge: float) -> Surface:
    """A closed surface with edges of about `edge` mm, or shorter ones if those cannot hold its shape."""
    for share in RETRIES:
        try:
            return checked(_clustered(surface, share * edge), surface, lambda points: _all(edge, points))
        except InputError as error:
            fault = error
    raise remeshing_failed(fault)


def _all(edge: float, points: Floats) -> Floats:
    return np.full(len(points), edge)


def _clustered(surface: Surface, edge: float) -> Surface:
    try:
        pyacvd, pyvista = import_module("pyacvd"), import_module("pyvista")
    except ImportError:
        raise AuricleError("uniform remeshing needs pyacvd: pip install 'auricle[acvd]'") from None
    fine = bisected(surface, lambda points: _all(FINE * edge, points))
    clustering = pyacvd.Clustering(pyvista.PolyData.from_regular_faces(np.array(fine.vertices), np.array(fine.faces)))
    labels = np.unique(clustering.cluster(round(surface.area / (np.sqrt(3) / 2 * edge**2))), return_inverse=True)[1]
    centres = (
        summed_by(labels, fine.vertices * clustering.area[:, None]) / np.bincount(labels, clustering.area)[:, None]
    )
    # A face where three clusters meet becomes a face, and so keeps its winding, which pyacvd would only guess.
    faces = labels[fine.faces]
    return Surface(nearest(centres, surface)[2], faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)])
