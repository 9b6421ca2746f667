import numpy as np
import pytest
from plane_shapes import lobed, scrambled

from auricle.align.placement import Placement
from auricle.core import InputError, Landmarks
from auricle.io.outlines_writing import write_outline_table
from auricle.model.disc_space import DiscSpace
from auricle.model.landmark_space import LandmarkSpace
from auricle.model.results import write_scores
from auricle.model.shape_model import ShapeModel
from auricle.workflows.outlines import outlines
from auricle.workflows.similar import similar

IDS = ["007", "=1+1", 'a,"b"', "#c", " é\nf", "sub/ear_L"]
VECTORS = np.random.default_rng(0).normal(size=(6, 6))


def stored(folder, space, vectors, ids):
    model = ShapeModel.of(space, vectors, Placement())
    model.save(folder / "model.npz")
    scores = model.pca.scores(vectors, space.metric)
    write_scores(folder / "scores.csv", dict(zip(ids, scores, strict=True)), model.mode_count)
    return folder


@pytest.fixture
def marks(tmp_path):
    corners = np.eye(3, 2)
    return stored(tmp_path, LandmarkSpace(Landmarks(corners), corners, corners, scale=False), VECTORS, IDS)


@pytest.mark.parametrize("row", range(6))
def test_any_id_gets_the_others_by_distance(marks, row):
    distances = np.linalg.norm(VECTORS - VECTORS[row], axis=1)
    ids, lengths = zip(*similar(marks / "model.npz", IDS[row], count=99)[IDS[row]], strict=True)
    assert list(ids) == [IDS[other] for other in np.argsort(distances)[1:]]
    assert lengths == pytest.approx(np.sort(distances)[1:])


def test_the_command_prints_as_many_as_asked_for(run, marks):
    ran = run("similar", marks, "007", "--count", 2)
    assert ran.code == 0 and len(ran.out.splitlines()) == 3
    assert f"{similar(marks, '007')['007'][0].distance:.3f}" in ran.out.splitlines()[1]
    assert run("similar", marks, "007", "--count", 0).code == 2
    ran = run("similar", marks, "sub/ear_l")
    assert ran.code == 1 and "did you mean 'sub/ear_L'?" in ran.err


def test_what_cannot_be_answered_is_told(marks):
    with pytest.raises(InputError, match="auricle project"):
        similar(marks, marks / "scores.csv")
    with pytest.raises(InputError, match="no magnitudes"):
        similar(marks, "007", any_pose=True)
    header = "id,pc1,pc2,pc3,pc4,pc5\n"
    for text, cause in (
        ("", "its columns"),
        ("id,pc1\n007,1\n", "its columns"),
        (header, "missing"),
        (header + "007,1,2\n", "not a table"),
        (header + "007,1,2,3,4,nan\n", "not finite"),
    ):
        (marks / "scores.csv").write_text(text)
        with pytest.raises(InputError, match=f"scores.csv: .*{cause}"):
            similar(marks, "007")


def test_new_outlines_in_any_pose_find_their_originals(tmp_path):
    shapes = {f"s{row}": lobed({2: 0.3, 3: 0.05 * row + 0.05j}) for row in range(4)}
    outlines(shapes, tmp_path / "model")
    random = np.random.default_rng(1)
    write_outline_table(tmp_path / "new.csv", {f"new {name}": scrambled(shapes[name], random, 3) for name in shapes})
    found = similar(tmp_path / "model", tmp_path / "new.csv", count=2)
    assert [each[0].id for each in found.values()] == list(shapes) and list(found) == [f"new {name}" for name in shapes]
    assert all(first.distance < 0.02 * second.distance for first, second in found.values())


def test_magnitudes_see_through_a_turn(tmp_path):
    shapes = {"query": lobed({2: 0.3}), "turned": lobed({2: -0.3}), "rounder": lobed({2: 0.25})}
    space = DiscSpace.around(list(shapes.values()), 8)
    stored(tmp_path, space, np.array([space.encode(shape) for shape in shapes.values()]), shapes)
    assert similar(tmp_path, "query")["query"][0].id == "rounder"
    first, second = similar(tmp_path, "query", any_pose=True)["query"]
    assert first.id == "turned" and first.distance < 0.01 * second.distance
