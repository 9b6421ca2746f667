import json
from itertools import pairwise, permutations

import igl
import numpy as np
import pytest
from scipy.cluster.vq import kmeans2
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from auricle.align.icp import icp
from auricle.core import InputError, Transform
from auricle.io.meshes import read_surface
from auricle.mesh.crossings import crossing_faces
from auricle.mesh.topology import boundary_edges, half_edges
from auricle.stats.agreement import adjusted_rand
from auricle.synth.impression_faults import BAD, FAULTS, MILD, draw_fault
from auricle.synth.impressions import draw_impression, typical_canal, typical_impression


@pytest.fixture(scope="module")
def population():
    return [draw_impression(number, faces=1000, faults=False) for number in range(240)]


def in_common_frame(made):
    return made.transform.inverse().apply(made.surface)


def distances(points, surface):
    return np.sqrt(igl.point_mesh_squared_distance(points, surface.vertices, surface.faces)[0])


def volume(surface):
    return (surface.face_centres * surface.area_vectors).sum() / 3


def rim_count(surface):
    """From Euler's formula, for one piece with no handles."""
    edges = len(np.unique(np.sort(half_edges(surface.faces), axis=1), axis=0))
    return 2 - (len(surface.vertices) - edges + len(surface.faces))


def section(surface, centre, normal):
    """Where edges cross the plane near the centre, in the plane's own coordinates."""
    ends = surface.vertices[half_edges(surface.faces)] - centre
    ends = ends[(ends[:, 0] @ normal > 0) & (ends[:, 1] @ normal <= 0)]
    heights = ends @ normal
    points = ends[:, 0] + (ends[:, 1] - ends[:, 0]) * (heights[:, :1] / (heights[:, :1] - heights[:, 1:]))
    return points[np.linalg.norm(points, axis=1) < 8] @ np.linalg.svd(normal[None])[2][1:].T


@pytest.mark.parametrize("number", range(4))
def test_slices_of_the_stored_mesh_have_the_true_centres_areas_and_axes(number):
    made = draw_impression(number, faults=False)
    centreline = made.transform.apply(made.canal.centreline)
    for row in range(16, len(centreline) - 2, 6):
        points = section(made.surface, centreline[row], centreline[row + 1] - centreline[row - 1])
        outline = points[np.argsort(np.arctan2(*points.T))]
        following = np.roll(outline, 1, axis=0)
        area = abs((outline[:, 0] * following[:, 1] - outline[:, 1] * following[:, 0]).sum()) / 2
        assert area == pytest.approx(made.canal.areas[row], rel=0.01)
        radii = np.linalg.norm(points, axis=1)
        assert 2 * radii.max() == pytest.approx(made.canal.major[row], abs=0.3)
        assert 2 * radii.min() == pytest.approx(made.canal.minor[row], abs=0.3)


def test_bends_are_the_centrelines_peaks_of_curvature(population):
    for canal in (made.canal for made in population if made.depth > 18):
        steps = np.diff(canal.centreline, axis=0)
        assert np.linalg.norm(steps, axis=1) == pytest.approx(np.diff(canal.positions), rel=1e-3)
        curvature = np.linalg.norm(np.diff(steps, axis=0), axis=1)
        for position, point in zip(canal.bend_positions, canal.bend_points, strict=True):
            peak = 1 + np.argmax(curvature * (np.abs(canal.positions[1:-1] - position) < 2))
            assert np.linalg.norm(canal.centreline[peak] - point) < 0.2


def test_the_typical_canal_runs_forward_then_back_and_up_then_forward():
    canal = typical_canal()
    steps = np.diff(canal.centreline, axis=0)[[0, 34, -1]]
    first, second, third = courses = steps / np.linalg.norm(steps, axis=1, keepdims=True)
    assert (courses[:, 1] < -0.8).all()
    assert first[0] > 0.2 and second[0] < -0.2 and third[0] > 0.2
    assert second[2] > first[2] + 0.2
    assert np.degrees(np.arccos([first @ second, second @ third])) == pytest.approx(canal.bend_angles, abs=0.5)


def test_areas_have_the_statistics_of_real_canals(data, population):
    rows = np.loadtxt(data / "canal_area_functions.csv", delimiter=",", skiprows=1)
    stations = np.arange(-3, 13.0)  # we take the file's zero for the first bend
    real = np.log([np.interp(stations, *rows[rows[:, 0] == subject, 1:].T) for subject in np.unique(rows[:, 0])])
    canals = [made.canal for made in population if made.depth > 18]
    ours = np.log([np.interp(stations, each.positions - each.bend_positions[0], each.areas) for each in canals])
    spread = real.std(axis=0, ddof=1)
    assert (np.abs(ours.mean(axis=0) - real.mean(axis=0)) < 1.5 * spread / np.sqrt(len(real))).all()
    assert (np.abs(np.log(ours.std(axis=0) / spread)) < np.log(1.5)).all()


@pytest.fixture(scope="module")
def real_conchae(data):
    """As left ears, about their canals' entrances, in their heads' frames."""
    conchae = []
    for head, microphone in json.loads((data / "heads" / "microphones.json").read_text()).items():
        side = microphone["ear"][0].upper()
        ear = read_surface(data / "ears" / f"{head.split('_')[0]}_{side}.ply")
        ear = Transform.of(shift=-np.array(microphone["point_mm"])).apply(ear)
        ear = Transform.mirror().apply(ear) if side == "R" else ear
        # Microphones sit at different depths, so the cavum's floor is put at 0.
        floor = ear.face_centres[np.linalg.norm(ear.face_centres[:, ::2] - [-3, 0], axis=1) < 3, 1].min()
        ear = Transform.of(shift=[0, -floor, 0]).apply(ear)
        conchae.append((head.split("_")[0], ear.subset(np.linalg.norm(ear.face_centres - [-5, 5, 2], axis=1) < 24)))
    return conchae


def scattered(surface, kept):
    weights = surface.face_areas * kept
    return surface.face_centres[np.random.default_rng(0).choice(len(kept), 300, p=weights / weights.sum())]


def bowl(surface):
    x, y, z = surface.face_centres.T
    return scattered(surface, (x**2 + y**2 + z**2 < 16**2) & (y > 1) & (y < 9) & (x < 4) & (z > -12))


def gaps(points, surface):
    return distances(icp(points, surface, max_iterations=30).transform.apply(points), surface)


def misfit(points, surface):
    return np.median(gaps(points, surface))


def test_the_typical_concha_fits_real_left_ones_better_than_its_mirror_image_does(real_conchae):
    typical = typical_impression(8000)
    x, y, _ = typical.face_centres.T
    points = scattered(typical, (y > 0.5) & (y < 9 - 0.3 * x))  # up to the rim, whose overhangs tell most of the hand
    centre = points.mean(axis=0)
    turns = Rotation.from_rotvec(np.outer(np.arange(0, 360, 45), [0, 1, 0]), degrees=True).as_matrix()
    for _, concha in real_conchae:
        left, right = (((points - centre) * hand @ turns + centre) for hand in ([1, 1, 1], [-1, 1, 1]))
        limit = min(1, *(gaps(start, concha).mean() for start in right))
        assert any(gaps(start, concha).mean() < limit for start in left)


def test_conchae_of_one_family_differ_about_as_much_as_real_ones(real_conchae):
    real = [misfit(bowl(a), b) for (one, a), (other, b) in permutations(real_conchae, 2) if one != other]
    ours = [in_common_frame(draw_impression(number, faces=3000, families=1, faults=False)) for number in range(25)]
    assert np.median([misfit(bowl(a), b) for a, b in pairwise(ours)]) == pytest.approx(np.median(real), rel=0.3)


def test_the_true_pose_is_the_best_rigid_fit_to_the_mean_shape(population):
    points = np.array([made.points for made in population])
    mean = points.mean(axis=0)
    assert distances(mean, typical_impression()).max() < 0.5
    for made in population[:20]:
        turn = Rotation.align_vectors(mean - mean.mean(axis=0), made.points - made.points.mean(axis=0))[0]
        assert np.degrees(turn.magnitude()) < 0.2
        assert made.transform.mirrors == (made.side == "R")
        assert made.transform.linear @ made.transform.linear.T == pytest.approx(np.eye(3), abs=1e-9)
        assert np.percentile(distances(made.transform.apply(made.points), made.surface), 95) < 0.5


def test_families_can_be_told_by_shape_but_not_by_size_or_cut(population):
    families = np.array([made.family for made in population])
    points = np.array([made.points[::4].ravel() for made in population])
    assert adjusted_rand(families, kmeans2(points, 3, minit="++", rng=0)[1]) > 0.95
    sizes = [ConvexHull(made.points).volume for made in population]
    for values in map(np.array, (sizes, [made.depth for made in population], [made.rim for made in population])):
        assert np.var([values[families == family].mean() for family in range(3)]) < 0.1 * values.var()


def test_sound_scans_are_manifold_with_the_stated_ends_and_do_not_cross_themselves(population):
    assert len({(made.side, made.tip_closed, made.base_closed) for made in population[:60]}) == 6
    for made in population[:60]:
        edges = half_edges(made.surface.faces)
        assert len(np.unique(edges, axis=0)) == len(edges)
        assert rim_count(made.surface) == 2 - made.tip_closed - made.base_closed
        assert not len(crossing_faces(made.surface))
        assert not made.closed or 2500 < volume(made.surface) < 12_000


def test_numbering_and_face_counts_tell_nothing():
    scans = [draw_impression(number, faces=4000, faults=False) for number in range(8)]
    assert len({len(made.surface.faces) for made in scans}) == 8
    for made in scans:
        surface = in_common_frame(made)
        assert 3300 < len(surface.faces) < 4700
        for points in (surface.vertices, surface.face_centres):
            assert abs(np.corrcoef(np.arange(len(points)), points[:, 1])[0, 1]) < 0.1


def test_a_number_is_one_ear_whatever_its_faces_and_faults_but_not_its_seed():
    one, other = draw_impression(3, faces=1000, faults=False), draw_impression(3, faces=2000, faults="spikes")
    assert np.array_equal(one.points, other.points)
    assert np.array_equal(one.transform.matrix, other.transform.matrix)
    assert one.depth == other.depth
    assert not np.allclose(one.points, draw_impression(3, seed=1, faces=1000).points, atol=0.5)


def test_faults_come_at_their_stated_rates():
    random = np.random.default_rng(0)
    drawn = np.array([draw_fault(random) for _ in range(10_000)])
    for fault, share in FAULTS.items():
        assert np.mean(drawn == fault) == pytest.approx(share, abs=4 * np.sqrt(share / len(drawn)))


def test_each_fault_of_the_mesh_is_what_it_says():
    number = next(number for number in range(20) if draw_impression(number, faces=500, faults=False).closed)
    clean = draw_impression(number, faults=False).surface
    made = {fault: draw_impression(number, faults=fault) for fault in (*MILD, "large_hole", "too_short", "not_an_ear")}
    assert all(each.bad == (fault in BAD) for fault, each in made.items())
    assert len(boundary_edges(made["holes"].surface.faces)) and clean.area - made["holes"].surface.area < 30
    assert clean.area - made["large_hole"].surface.area > 120
    assert 1 <= (distances(made["spikes"].surface.vertices, clean) > 0.9).sum() <= 12
    assert distances(made["debris"].surface.vertices, clean).max() > 3
    assert volume(made["inside_out"].surface) == pytest.approx(-volume(clean))
    edges = half_edges(made["mixed_winding"].surface.faces)
    assert len(np.unique(edges, axis=0)) < 0.9 * len(edges)
    for unit, factor in (("cm", 10), ("m", 1000)):
        assert made[unit].surface.area * factor**2 == pytest.approx(clean.area)
        assert made[unit].transform.scale * factor == pytest.approx(1)
    assert in_common_frame(made["too_short"]).vertices[:, 1].min() > made["too_short"].canal.bend_points[1, 1] + 2
    assert volume(made["not_an_ear"].surface) > 0.98 * ConvexHull(made["not_an_ear"].surface.vertices).volume > 0


@pytest.mark.parametrize(("fault", "cause"), [("empty", "empty"), ("broken", "cut short"), ("nan", "not finite")])
def test_unreadable_files_fail_for_their_own_reason(tmp_path, fault, cause):
    made = draw_impression(1, faces=1000, faults=fault)
    path = tmp_path / f"{made.id}{made.suffix}"
    path.write_bytes(made.surface)
    with pytest.raises(InputError, match=rf"stl: .*{cause}"):
        read_surface(path)


@pytest.mark.parametrize("fault", ["copy", "resaved", "moved"])
def test_a_duplicate_is_an_earlier_scan_of_the_archive(fault):
    made = draw_impression(30, faces=1000, faults=fault)
    original = draw_impression(int(made.original.removeprefix("scan")), faces=1000)
    assert original.id < made.id and not original.fault
    assert distances(in_common_frame(made).vertices, in_common_frame(original)).max() < 1e-9
    assert (made.suffix != original.suffix) == (fault == "resaved")
    assert np.array_equal(made.surface.vertices, original.surface.vertices) == (fault == "copy")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"number": -1}, "negative"),
        ({"seed": -1}, "negative"),
        ({"faces": 10}, "faces"),
        ({"faces": 10**9}, "faces"),
        ({"families": 6}, "1 to 5 families"),
        ({"faults": "wax"}, "one of holes"),
        ({"faults": "copy"}, "no sound one before it"),
    ],
)
def test_impossible_requests_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        draw_impression(**{"number": 0} | arguments)
