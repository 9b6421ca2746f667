import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from scan_shapes import cube

import auricle
from auricle.core import arguments

SCAN, MARKS = auricle.Scan("a", cube()), auricle.Landmarks(np.eye(3))


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("write_surface", {"path": "a.ply", "surface": SCAN}, "auricle.Surface, not this Scan; pass its .surface"),
        ("icp", {"source": cube(), "target": "a.ply"}, "an array of numbers or auricle.Surface, not 'a.ply'"),
        ("procrustes", {"points": {"a": MARKS}}, "an array of numbers, not a dict of Landmarks"),
        ("read_surface", {"path": ["a.ply"]}, "a path, not a list of str"),
        ("fit", {"scans": "absent", "clusters": 2.5}, "a whole number or None, not 2.5"),
        ("fit", {"scans": "absent", "progress": True}, "a function or None, not True"),
        ("fit", {"scans": "absent", "mirror": "False"}, "True or False, not 'False'"),
        ("fit", {"scans": "absent", "options": {"gamma": 1}}, "auricle.MatchOptions or None, not a dict of int"),
        ("MatchOptions", {"gamma": "3"}, "a number, not '3'"),
        ("Scan", {"id": "a", "surface": "a.ply"}, "auricle.Surface, not 'a.ply'"),
        ("write_landmark_table", {"path": "a.csv", "specimens": [MARKS]}, "a dict by id (each auricle.Landmarks)"),
    ],
)
def test_the_argument_of_the_wrong_kind_is_named(tmp_path, monkeypatch, name, given, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(auricle.InputError, match=re.escape(f"{name}: {list(given)[-1]} must be {message}")):
        getattr(auricle, name)(**given)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: auricle.Transform().apply(SCAN), "pass its .surface"),
        (lambda: auricle.Transform() @ cube(), "use .apply"),
        (lambda: auricle.Transform.of([1, 2, 3]), "3×3"),
        (lambda: auricle.Transform.of(shift=None), "NoneType"),
        (lambda: auricle.Surface(cube().vertices, cube().faces / 2), "not whole"),
        (lambda: cube().subset([True, False]), "a mask of 12"),
        (lambda: auricle.Landmarks(np.eye(3), 3), "must be a list"),
        (lambda: auricle.centroid_size([1, 2, 3]), "not (3,)"),
        (lambda: auricle.points_over(cube(), MARKS, 10**30), "over 100,000"),
        (lambda: auricle.write_landmark_table("scans\08.csv", {}), "must be a path"),
        (lambda: auricle.landmarks({1: MARKS, 2: MARKS}), "the id 1, which is not text"),
        (lambda: auricle.Transform.of(0).inverse(), "no inverse"),
        (lambda: auricle.MatchOptions(kernel_width=1e30), "kernel width"),
        (lambda: auricle.Deformation(np.eye(3), np.eye(3), steps=-1), "steps, not -1"),
        (lambda: auricle.personalize("absent", "a.ply", refinement=0), "must be a positive number"),
        (lambda: auricle.landmarks("absent", seed=-1), "the seed cannot be negative"),
    ],
)
def test_a_mistaken_value_is_explained(call, message):
    with pytest.raises(auricle.InputError, match=re.escape(message)):
        call()


def test_a_slice_chooses_faces_and_a_row_is_a_shift():
    assert len(cube().subset(slice(2, 7)).faces) == 5
    assert auricle.Transform.of(shift=[[1, 2, 3]]).shift.tolist() == [1, 2, 3]


def test_a_bug_is_not_blamed_on_sound_arguments():
    def broken(path: str | Path, count: int, share: float, band: tuple[float, float], points: auricle.core.Floats):
        raise KeyError

    with pytest.raises(KeyError):
        arguments.checked(broken)(Path(), np.int32(2), 1, np.array([1, 2]), [[1, 2, 3]])
    with pytest.raises(auricle.InputError, match=r"band must be a list of 2 \(each a number\), not a tuple of int"):
        arguments.checked(broken)("a", 2, np.array(0.5), (1, 2, 3), [])


def test_a_call_that_works_is_left_alone():
    def plain(count: int, names: list[str]):
        return len(range(count)), list(names)

    assert arguments.checked(plain)(1e3, iter("ab")) == (1000, ["a", "b"])


def test_every_public_annotation_can_be_judged_and_put_in_words():
    for name in auricle.__all__:
        if inspect.isfunction(function := getattr(auricle, name)):
            for parameter in inspect.signature(function).parameters.values():
                kinds = arguments._kinds(parameter.annotation)
                assert parameter.default is parameter.empty or arguments._fits(parameter.default, kinds)
                assert arguments._fits(object(), kinds) or arguments._wanted(kinds)
