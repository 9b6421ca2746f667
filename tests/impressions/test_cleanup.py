import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auricle.core import InputError, Surface, Transform
from auricle.impressions.cleanup import impression_of, read_impression
from auricle.impressions.duplicates import TOLERANCE, originals
from auricle.io.meshes import read_shape, read_surface, write_surface
from auricle.synth.impressions import draw_impression

POSE = Transform.of(Rotation.from_rotvec([0.4, -2, 1]).as_matrix(), [80, -300, 15])
PLY = "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\nend_header\n"


@pytest.fixture(scope="module")
def scan():
    return draw_impression(0, faces=2000, faults=False).surface


def lines(points, form):
    return "".join(form.format(*point) + "\n" for point in points)


@pytest.mark.parametrize(
    ("name", "head", "form"),
    [
        ("a.ply", PLY, "{} {} {}"),
        ("a.obj", "", "v {} {} {}"),
        ("a.off", "OFF\n{} 0 0\n", "{} {} {}"),
        ("a.xyz", "", "{} {} {} 0 0 1"),
        ("a.XYZ", "x,y,z\n", "{},{},{}"),
        ("a.xyz", "# scanner\n{}\n", "{:e}\t{:e}\t{:e}"),
    ],
)
def test_a_file_without_faces_is_a_cloud(tmp_path, scan, name, head, form):
    (tmp_path / name).write_text(head.format(len(scan.vertices)) + lines(scan.vertices, form))
    assert read_shape(tmp_path / name) == pytest.approx(scan.vertices, abs=1e-4)
    with pytest.raises(InputError):
        read_surface(tmp_path / name)


def test_decimal_commas_are_not_columns(tmp_path):
    (tmp_path / "a.xyz").write_text("1,5 -2,25 3,0\n4,5 5,5 6,5\n")
    assert read_shape(tmp_path / "a.xyz").tolist() == [[1.5, -2.25, 3], [4.5, 5.5, 6.5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("# nothing\n", "no points"),
        ("1 2 3\n4 nan 6\n", "point 1 is not finite"),
        ("1 2 3\n4 5\n", "damaged"),
        ("1 2 3\n4 5 6\n", "needs 200 points, not 2"),
    ],
)
def test_a_bad_cloud_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.xyz").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.xyz: .*{cause}"):
        read_impression(tmp_path / "bad.xyz")


def test_strays_do_not_change_the_unit_of_a_cloud(scan):
    points = scan.vertices / 10
    cloud = impression_of(np.vstack([points, points[:2], [[900, 0, 0]]]))
    assert cloud.unit == "cm"
    assert cloud.shape == pytest.approx(scan.vertices)
    assert {"2 repeated points dropped", "1 stray point dropped"} < set(cloud.remarks)


def test_a_stated_unit_that_gives_an_odd_size_is_doubted_or_refused(scan):
    assert impression_of(scan, "mm").doubts == ()
    assert "odd for an ear" in impression_of(Transform.of(0.3).apply(scan), "mm").doubts[0]
    with pytest.raises(InputError, match="not in m:"):
        impression_of(scan, "m")


def test_copies_are_found_but_a_mirror_image_or_a_second_scan_is_none(tmp_path, scan):
    random = np.random.default_rng(0)
    crumb = Surface(np.vstack([scan.vertices, np.eye(3) + 200]), [*scan.faces, len(scan.vertices) + np.arange(3)])
    files = {
        "first.ply": scan,
        "mirrored.ply": Transform.mirror().apply(scan),
        "again.ply": scan.with_vertices(scan.vertices + random.normal(0, 0.03, scan.vertices.shape)),
        "moved.stl": POSE.apply(scan).shuffled(random),
        "metres.stl": Transform.of(0.001).apply(scan).flipped(),
        "rounded.obj": scan.with_vertices(scan.vertices.round(3)),
        "crumb.off": crumb,
    }
    for name, surface in files.items():
        write_surface(tmp_path / name, surface)
    signatures = np.array([read_impression(tmp_path / name).signature for name in files])
    assert originals(signatures).tolist() == [0, 1, 2, 0, 0, 0, 0]


def test_originals_agree_with_comparing_all_pairs():
    random = np.random.default_rng(1)
    rows = random.normal(size=(60, 8))[random.integers(60, size=300)] + random.uniform(0, TOLERANCE, (300, 8))
    rows[[3, 7]] = np.nan
    same = (np.abs(rows[:, None] - rows).max(axis=2) <= TOLERANCE) | np.eye(300, dtype=bool)
    assert originals(rows).tolist() == same.argmax(axis=1).tolist()
    assert len(originals(np.empty((0, 8)))) == 0
