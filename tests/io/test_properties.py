"""What must hold for any file, tried on seeded random ones."""

import numpy as np
import pytest
from mesh_files import NUMBERED, ascii_stl, lines, off
from scan_shapes import assert_same, assert_same_triangles, crown, cube, joined
from scipy.spatial.transform import Rotation

import auricle
from auricle.core import Surface, Transform
from auricle.io.units import MM_PER_UNIT

pytestmark = pytest.mark.parametrize("seed", range(4))


@pytest.fixture
def random(seed):
    return np.random.default_rng(seed)


@pytest.fixture
def saved(tmp_path):
    def save(suffix, content):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def numbers(random, *shape):
    return random.normal(size=shape) * 10.0 ** random.integers(-9, 9, shape)


def test_any_mesh_reads_back_in_every_format(random, saved):
    count = random.integers(3, 40)
    surface = Surface(numbers(random, count, 3), random.integers(count, size=(random.integers(1, 40), 3)))
    for suffix, encode in NUMBERED:
        assert_same(auricle.read_surface(saved(suffix, encode(surface.vertices, surface.faces))), surface)
        auricle.write_surface(path := saved(suffix, ""), surface)
        assert_same(auricle.read_surface(path), surface)
    assert_same_triangles(auricle.read_surface(saved(".stl", ascii_stl(surface.vertices, surface.faces))), surface, 0)


def test_any_star_in_any_pose_is_cut_into_triangles_that_cover_it_once(random, saved):
    count = random.integers(6, 30)
    radii, turns = random.uniform(0.2, 1, count), np.arange(count) * 2 * np.pi / count
    area = radii @ np.roll(radii, 1) * np.sin(turns[1]) / 2
    turn = Rotation.random(rng=random)
    star = turn.apply(np.column_stack([radii * np.cos(turns), radii * np.sin(turns), 0 * turns]))
    surface = auricle.read_surface(saved(".off", off(star, [range(count)])))
    assert surface.area == pytest.approx(area)
    assert surface.area_vectors.sum(axis=0) == pytest.approx(turn.apply([0, 0, area]))


def test_a_scan_is_the_same_in_any_pose_unit_numbering_and_winding(random, tmp_path):
    ear = crown(9, pit=random.uniform(0, 15))
    for unit, scale in MM_PER_UNIT.items():
        pose = Transform.of(Rotation.random(rng=random).as_matrix() * random.choice([-1, 1]), random.normal(0, 500, 3))
        stored = (Transform.of(1 / scale) @ pose).apply(joined(ear, cube(1, 300))).shuffled(random)
        faces = np.where(random.random((len(stored.faces), 1)) < random.random(), stored.faces[:, ::-1], stored.faces)
        auricle.write_surface(path := tmp_path / f"{unit}.ply", Surface(stored.vertices, faces))
        scan = auricle.read_scan(path)
        found = pose.inverse().apply(scan.surface)
        order = np.linalg.norm(found.face_centres - ear.face_centres[:, None], axis=2).argmin(axis=1)
        assert (scan.unit, len(found.faces)) == (unit, len(ear.faces))
        np.testing.assert_allclose(found.face_centres[order], ear.face_centres, atol=1e-9)
        np.testing.assert_allclose(found.area_vectors[order], ear.area_vectors, atol=1e-9)


def test_any_specimens_read_alike_in_every_format_and_order_of_rows(random, saved):
    count, size = random.integers(2, 6), random.integers(4, 9)
    shapes = numbers(random, count, size, 3)
    shapes[1, random.integers(size)] = np.nan
    ids, flat = [f"s{number}" for number in range(count)], shapes.reshape(count, -1)
    long = [
        f"{ids[row]},{place + 1},{','.join(map(str, shapes[row, place]))}\n" for row, place in np.ndindex(count, size)
    ]
    table = "id,landmark,x,y,z\n" + "".join(random.permutation(long))
    wide = lines([["id", *(f"{axis}{place + 1}" for place in range(size) for axis in "xyz")]])
    for suffix, text in [
        (".tps", "".join(f"LM3={size}\n{lines(shape)}ID={name}\n" for name, shape in zip(ids, shapes, strict=True))),
        (".nts", f"1 {count}L {3 * size} 0 DIM=3\n{lines([ids])}{lines(flat)}"),
        (
            ".txt",
            f"[individuals]\n{count}\n[landmarks]\n{size}\n[dimensions]\n3\n[names]\n{lines(zip(ids))}"
            f"[rawpoints]\n{lines(shapes.reshape(-1, 3))}",
        ),
        (".csv", table),
        (".csv", "A title\n\n" + table.replace(",", ";").replace(".", ",").replace("x;y;z", "X;Y;Z") + ";;;;\n"),
        (".txt", wide + lines([name, *row] for name, row in zip(ids, flat, strict=True))),
    ]:
        found = auricle.read_landmarks(saved(suffix, text))
        np.testing.assert_array_equal([found.pop(name).points for name in ids], shapes)
        assert not found
    for suffix in (".fcsv", ".mrk.json"):
        auricle.write_landmarks(path := saved(suffix, ""), auricle.Landmarks(shapes[1]))
        np.testing.assert_array_equal(auricle.read_landmarks(path).popitem()[1].points, shapes[1])


def test_procrustes_distances_ignore_pose_unit_numbering_and_order(random):
    shapes = random.normal(size=(7, 3)) + random.normal(0, 0.1, (5, 7, 3))
    order, numbering = random.permutation(5), random.permutation(7)
    moved = shapes @ Rotation.random(5, rng=random).as_matrix() * random.choice([1e-3, 1, 1e3], (5, 1, 1))
    moved = (moved + random.normal(0, 9, (5, 1, 3)))[order][:, numbering]
    np.testing.assert_allclose(auricle.procrustes(moved).distances, auricle.procrustes(shapes).distances[order], 1e-6)
