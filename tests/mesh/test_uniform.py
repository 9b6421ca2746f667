import pytest
from references import sphere

from auricle.core import InputError
from auricle.mesh import uniform


@pytest.mark.parametrize(("edge", "tries"), [(5.0, 5), (1.6, 2), (0.8, 1)])
def test_a_failed_mesh_is_made_again_only_while_that_is_quick(monkeypatch, edge, tries):
    edges = []

    def torn(surface, edge):
        edges.append(edge)
        raise InputError("it tore")

    monkeypatch.setattr(uniform, "_clustered", torn)
    with pytest.raises(InputError, match=r"it tore.*--remesh graded"):
        uniform.uniform_remesh(sphere(100, 500), edge)
    assert len(edges) == tries
