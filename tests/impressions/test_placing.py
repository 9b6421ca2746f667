import igl
import numpy as np
import pytest
import trimesh
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from auricle.batch.runner import Batch
from auricle.core import InputError, Surface, Transform
from auricle.impressions.cleanup import impression_of, read_impression
from auricle.impressions.hand import settle_hand
from auricle.impressions.laying import TURNING, nearest_alike
from auricle.impressions.mould import SUPPLE, mould_of
from auricle.impressions.placing import cropped, place
from auricle.impressions.reference import Reference, build_reference
from auricle.impressions.settling import lay, lay_again
from auricle.impressions.skin import skin_of
from auricle.io.archives import from_arrays, to_arrays
from auricle.io.meshes import read_surface, write_surface
from auricle.mesh.parts import hole_count
from auricle.synth.impressions import draw_impression

# One file, so that the loops are compiled and the reference is built once.
SOUND = 12
ENTRANCES = {"P039": (1, 73, -1), "P067": (3, 68, -6), "P143": (-2, 70, -5), "tub": (0, 66, 0)}  # of a left ear


def drawn(number, fault=False):
    return draw_impression(number, faces=4000, faults=fault)


def random_pose(seed):
    random = np.random.default_rng(seed)
    return Transform.of(Rotation.from_quat(random.normal(size=4)).as_matrix(), random.uniform(-90, 90, 3))


def degrees(transform):
    return np.degrees(Rotation.from_matrix(transform.linear).magnitude())


def distances(points, surface):
    return np.sqrt(igl.point_mesh_squared_distance(np.array(points), surface.vertices, surface.faces)[0])


def rms(first, second):
    return np.sqrt(((first - second) ** 2).sum(axis=1).mean())


def built(folder, shapes, sides=None):
    paths = [folder / f"{number}.{'ply' if isinstance(each, Surface) else 'xyz'}" for number, each in enumerate(shapes)]
    for path, shape in zip(paths, shapes, strict=True):
        write_surface(path, shape) if isinstance(shape, Surface) else np.savetxt(path, shape)
    with Batch(1) as batch:
        return build_reference([*paths, folder / "absent.stl"], [*(sides or [""] * len(paths)), ""], batch)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """From a small sample with a stub, an egg, a copy and a missing file."""
    bad = [drawn(50, "too_short"), drawn(51, "not_an_ear"), drawn(0)]
    scans = [drawn(number) for number in range(SOUND)] + bad
    return built(tmp_path_factory.mktemp("sample"), [scan.surface for scan in scans])


@pytest.fixture(scope="module")
def long_scan():
    """In the common frame, where y runs out of the head."""
    scan = next(scan for scan in map(drawn, range(100, 200)) if scan.depth > 20 and scan.rim > 12.5)
    return scan.transform.inverse().apply(scan.surface)


def test_the_reference_is_an_even_open_tube_from_the_sound_scans(reference):
    surface = reference.surface
    assert reference.sample_size == SOUND
    assert 600 < len(surface.vertices) < 800
    assert surface.face_areas.std() < 0.4 * surface.face_areas.mean()
    assert hole_count(surface.faces) == 1  # beside the outer rim: no cap closes the canal
    assert "anatomy settled which hand is left, clearly" in reference.hand_statement


def test_new_scans_get_their_side_and_pose_and_are_laid_on(reference):
    errors = []
    for scan in map(drawn, range(100, 130)):
        placed = place(impression_of(scan.surface), reference)
        assert (placed.side, placed.transform.mirrors) == (scan.side, scan.side == "R")
        assert placed.confidence > 0.99
        assert placed.transform.scale == pytest.approx(1)
        assert np.median(distances(placed.laid, placed.transform.apply(scan.surface))) < 0.08
        errors.append(degrees(placed.transform @ scan.transform))
    assert np.median(errors) < 3
    assert max(errors) < 7


def test_nearest_points_are_those_of_a_plain_search_both_ways():
    first, second = (np.random.default_rng(count).normal(0, 5, (6, count)).astype(np.float32) for count in (256, 301))
    for each in first, second:
        each[3:] /= np.linalg.norm(each[3:], axis=0)
    squared = cdist(first[:3].T, second[:3].T, "sqeuclidean") + TURNING * (1 - (first[3:].T @ second[3:]) ** 2)
    for found, own in zip(nearest_alike(first, second), (squared, squared.T), strict=True):
        assert own[np.arange(len(own)), found] == pytest.approx(own.min(axis=1), rel=1e-4)


def test_pose_hand_and_storage_change_nothing(reference, long_scan):
    placed = place(impression_of(long_scan), reference)
    move = random_pose(0) @ Transform.mirror()
    other = place(impression_of(move.apply(long_scan)), from_arrays(Reference, to_arrays(reference)))
    assert (placed.side, other.side, placed.doubts) == ("L", "R", ())
    assert rms(other.laid, placed.laid) < 0.02
    assert degrees(other.transform @ move @ placed.transform.inverse()) < 0.1


def test_cut_depth_spikes_and_sampling_leave_no_trace(reference, long_scan):
    placed, random = place(impression_of(long_scan), reference), np.random.default_rng(0)
    depths = placed.transform.apply(long_scan.face_centres)[:, 1]
    spiked = np.array(long_scan.vertices)
    spiked[random.choice(len(spiked), 10)] += random.normal(0, 3, (10, 3))
    cloud = trimesh.sample.sample_surface(trimesh.Trimesh(long_scan.vertices, long_scan.faces), 4000, seed=0)[0]
    cut = long_scan.subset((depths > placed.laid[:, 1].min() - 1) & (depths < placed.laid[:, 1].max() + 1))
    assert cut.area < 0.95 * long_scan.area
    for shape in (cut, long_scan.with_vertices(spiked), np.vstack([cloud, random.uniform(-30, 30, (100, 3))])):
        other = place(impression_of(shape), reference)
        assert other.doubts == ()
        assert rms(other.laid, placed.laid) < 0.2 * rms(placed.laid, reference.surface.vertices)
        assert degrees(other.transform @ placed.transform.inverse()) < 1


@pytest.mark.parametrize(("fault", "reason"), [("too_short", "too short"), ("large_hole", "large hole")])
def test_bad_scans_are_doubted_with_the_reason(reference, fault, reason):
    for number in range(50, 56):
        placed = place(impression_of(drawn(number, fault).surface), reference)
        assert reason in placed.doubts[0]
        assert placed.coverage < 0.98


@pytest.mark.parametrize("mesh", [trimesh.creation.icosphere(3, 13), trimesh.creation.box((20, 25, 15))])
def test_other_objects_are_refused(reference, mesh):
    with pytest.raises(InputError, match="not an ear impression"):
        place(impression_of(Surface(mesh.vertices, mesh.faces)), reference)


def test_a_round_funnel_is_not_merely_too_short(reference):
    mesh = trimesh.creation.revolve([[0, 0], [9, 0], [10, 4], [8, 8], [4.5, 12], [3.5, 30], [0, 30]], sections=64)
    try:
        reason = place(impression_of(Surface(mesh.vertices, mesh.faces)), reference).doubts[0]
    except InputError as error:
        reason = str(error)
    assert reason.startswith(("unlike the others", "it is not an ear impression"))


def test_a_supple_mould_slides_less_to_meet_a_bulge(reference):
    surface, centre, normals = reference.surface, reference.mould.scan_centre, reference.mould.normals
    heights = 2 * np.exp(-((surface.vertices - surface.vertices[reference.mould.order[5]]) ** 2).sum(axis=1) / 50)
    bulged = surface.with_vertices(surface.vertices + heights[:, None] * normals)
    skin = skin_of(bulged)
    stiff = lay(skin, mould_of(surface, centre))
    supple = lay_again(skin, mould_of(surface, centre, belief=SUPPLE), stiff)
    before, after = (rms(each.vertices, (each.pose @ skin.frame).apply(bulged.vertices)) for each in (stiff, supple))
    assert after < 0.9 * before


def test_a_crop_is_the_scans_own_part_of_the_region(reference, long_scan):
    impression = impression_of(long_scan)
    placed = place(impression, reference)
    crop, region = cropped(impression, placed, reference), reference.surface.with_vertices(placed.laid)
    assert crop.area == pytest.approx(region.area, rel=0.05)
    assert distances(crop.vertices, placed.transform.apply(long_scan)).max() < 1e-9
    assert distances(crop.face_centres, region).max() < 1.5
    with pytest.raises(InputError, match="point cloud"):
        cropped(impression_of(long_scan.vertices), placed, reference)


@pytest.mark.parametrize(
    ("votes", "mirrors", "words"),
    [
        ([True, True, False], False, "2 of 3 agree. So does"),
        ([False], True, "opposite"),
        ([True, False], False, "split"),
        ([False, False, True], False, "2 of 3 labels say the opposite, too few"),
        ([False, False, False, True], True, "3 of 4 agree"),
    ],
)
def test_labels_outvote_anatomy(reference, votes, mirrors, words):
    hand = settle_hand(reference.mould, votes)
    assert hand.to_head.mirrors == mirrors
    assert words in hand.statement


def test_three_clouds_with_a_label_make_a_reference(tmp_path):
    scans = [drawn(number) for number in range(3)]
    swapped = {"L": "R", "R": "L"}
    reference = built(tmp_path, [scan.surface.vertices for scan in scans], [swapped[scans[0].side], "", ""])
    for scan in scans:
        assert place(impression_of(scan.surface), reference).side == swapped[scan.side]


def test_too_few_different_scans_are_refused_with_the_faults(tmp_path):
    with pytest.raises(InputError, match=r"(?s)needs 3 different scans.*found 2.*absent\.stl"):
        built(tmp_path, [drawn(number).surface for number in (0, 0, 1)])


def test_real_conchae_get_their_sides_and_the_heads_pose(tmp_path, data):
    conchae, poses, sides = [], [], []
    for name, entrance in ENTRANCES.items():
        for side, mirror in (("L", Transform()), ("R", Transform.mirror())):
            ear = read_surface(data / "ears" / f"{name}_{side}.ply")
            pose = random_pose(len(poses))
            conchae.append(
                pose.apply(ear.subset(np.linalg.norm(mirror.apply(ear.face_centres) - entrance, axis=1) < 16))
            )
            poses.append(pose @ mirror)
            sides.append(side)
    reference = built(tmp_path, conchae)
    placed = [place(read_impression(tmp_path / f"{number}.ply"), reference) for number in range(len(sides))]
    assert [each.side for each in placed] == sides
    assert hole_count(reference.surface.faces) == 0  # a bowl is not taken for a capped canal
    turns = [each.transform @ pose for each, pose in zip(placed, poses, strict=True)]
    assert max(map(degrees, turns)) < 20  # ears sit on heads at different angles
    assert max(degrees(left @ right.inverse()) for left, right in zip(turns[::2], turns[1::2], strict=True)) < 10
