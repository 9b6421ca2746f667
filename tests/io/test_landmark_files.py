import json

import numpy as np
import pytest

from auricle.core import InputError, Landmarks
from auricle.io.landmarks import landmark_files, read_landmarks, write_landmarks

NAN = [np.nan] * 3
POINTS = [[1.5, -2, 3], NAN, [7, 8, 9]]
MORPHOLOGIKA = "[Individuals]\n1\n[landmarks]\n3\n[dimensions]\n3\n[rawpoints]\n'a\n1.5 -2 3\nNA NA NA\n7 8 9\n"


def fcsv(system, *rows):
    head = f"# Markups fiducial file version = 5.2\n# CoordinateSystem = {system}\n"
    head += "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
    return head + "".join(f"0,{point},0,0,0,1,1,1,0,{label},,,{status},0\n" for label, point, status in rows)


def labelled(*labels):
    return fcsv("LPS", *((label, f"{number},0,0", 2) for number, label in enumerate(labels)))


def markups(system, *points, kind="Fiducial"):
    controls = [
        {"label": f"F-{n}", "position": point, "positionStatus": status} for n, (point, status) in enumerate(points)
    ]
    return json.dumps({"markups": [{"type": kind, "coordinateSystem": system, "controlPoints": controls}]})


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path

    return folder


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.tps", "LM3=3\n1.5 -2 3\n-1 -1 -1\n7 8 9\nIMAGE=other.jpg\nID=a\nSCALE=\nCOMMENT=x=1\nand more\n"),
        ("t.TPS", "lm = 3\ta\r\n3\t-4\t6\r\n-1,0 -1,0 -1,0\r\n\r\n14, 16, 18\r\nscale=0,5\r\n\x1a"),
        ("t.txt", "LM3=1\n1.5,-2,3\nCURVES=1\nPOINTS=2\nNA NA NA\n7 8 9\nID=0\nIMAGE=C:\\my photos\\a.JPG\n"),
        ("a.tps", "LM3=3\n1.5 -2 3 -1 -1 -1 7 8 9\nOUTLINES=1\nPOINTS=1\n4 4 4\nID=0\n"),
        ("t.nts", '"a remark\n1 1L 9 1 -5 DIM=3\na\n1.5 -2 3 -5.0\n-5 -5 7 8 9\n'),
        ("t.nts", "1 1B 9L 0\nx1 y1 z1 x2 y2 z2 x3 y3 z3\na 1,5 -2 3 NA NA NA 7 8 9\n"),
        ("t.dta", "1 1E 9 1 9999 Dim=3\n1.5 -2 3 9999 9999 9999 7 8 9 a.ply\n"),
        ("a.nts", "1 3 3 1 999 dim=3\n1.5 -2 3\n999 999 999\n7 8 9\n"),
        ("t.txt", MORPHOLOGIKA),
        ("a.pts", "Version 1.0\n3\nS000 1.5 -2 3\nS002 9.999e+003 9999 9999\nC000-000 7 8 9\n"),
        ("a.fcsv", fcsv("0", ("F-1", "-1.5,2,3", 2), ("F-2", "0,0,0", 0), ("F_1-7", "-7,-8,9", 2))),
        ("a.ply.fcsv", fcsv("LPS", ("", "1.5,-2,3", 2), ("", "4,4,4", 3), ("", "7,8,9", 2)).replace(",", ";")),
        ("a.fcsv", "# columns = label,x,y,z,sel,vis\n1,-1.5,2,3,1,1\n2,,,,1,1\n3,-7,-8,9,1,1\n"),
        ("a.mrk.json", markups("RAS", ([-1.5, 2, 3], "defined"), ([0, 0, 0], "undefined"), ([-7, -8, 9], "defined"))),
        ("a.json", markups("LPS", ([1.5, -2, 3], "defined"), ("", "missing"), ([7, 8, 9], "defined"))),
        (
            "a_picked_points.pp",
            '<!DOCTYPE PickedPoints>\n<PickedPoints><point z="3" x="1,5" y="-2" name="0" active="1"/>'
            '<point x="0" y="0" z="0" name="1" active="0"/><point x="7" y="8" z="9" name="5"/></PickedPoints>',
        ),
    ],
)
def test_every_format_gives_the_same_specimen(folder, name, text):
    specimens = read_landmarks(folder({name: text}))
    assert list(specimens) == ["a"]
    assert specimens["a"].names == ("1", "2", "3")
    np.testing.assert_array_equal(specimens["a"].points, POINTS)


def test_tps_keeps_negatives_and_scales_those_that_say_so(folder, caplog):
    specimens = read_landmarks(folder({"t.tps": "LM=2\n-1 5\n-2 -2\nSCALE=0.5\nLM=2\n-1 -1\n3 -1\n"}))
    assert specimens["t_1"].points.tolist() == [[-0.5, 2.5], [-1, -1]]
    np.testing.assert_array_equal(specimens["t_2"].points, [NAN[:2], [3, -1]])
    assert "t_2 is in pixels" in caplog.text


def test_tps_curves_that_do_not_correspond_are_left_out(folder, caplog):
    text = "LM=1\n1 2\nCURVES=1\nPOINTS=1\n3 4\nLM=1\n5 6\nCURVES=1\nPOINTS=2\n7 8\n9 9\n"
    assert read_landmarks(folder({"t.tps": text}))["t_2"].points.tolist() == [[5, 6]]
    assert "curves are left out" in caplog.text


def test_files_that_count_their_specimens_alike_keep_them_apart(folder):
    text = "LM=1\n1 2\nID=0\nLM=1\n3 4\nID=1\n"
    assert list(read_landmarks(folder({"f.tps": text, "m.tps": text}))) == ["f_0", "f_1", "m_0", "m_1"]


def test_labels_match_by_name_and_counts_by_position(folder):
    files = {"a.fcsv": labelled("tip", "lobe", "left-1", "right-1"), "b.fcsv": labelled("right-1", "Tip", "left-1")}
    files |= {"x/c.fcsv": labelled("c-1", "c-5", "c-3"), "x/d.fcsv": labelled("d-1", "d-2", "d-3")}
    root = folder(files)
    b = read_landmarks([root / "a.fcsv", root / "b.fcsv"])["b"]
    assert b.names == ("tip", "lobe", "left-1", "right-1")
    np.testing.assert_array_equal(b.points[:, 0], [1, np.nan, 2, 0])
    assert [item.points[:, 0].tolist() for item in read_landmarks(root / "x").values()] == [[0, 1, 2]] * 2


def test_a_folders_other_files_are_passed_over(folder):
    root = folder(
        {
            "a.fcsv": labelled("1", "2", "3"),
            "site 2/é.csv": "x,y,z\n1,2,3\n4,5,6\n7,8,9\n",
            "._a.fcsv": b"\0\5\x16",
            "a.ply": "ply\n",
            "groups.csv": "id,sex,age,x_ray\na,f,30,no\n",
            "ages.csv": "1,30\n2,41\n3,52\n",
            "notes.txt": b"Plac\xe9s: the x and y of each, in mm\n",
            "cloud.pts": "2\n1 2 3\n4 5 6\n",
            "settings.json": '{"x": 1}',
            "crop.mrk.json": markups("LPS", ([1, 2, 3], "defined"), kind="ROI"),
            "out/model.npz": "",
            "out/procrustes.csv": "x,y\n1,2\n",
        }
    )
    assert landmark_files(root) == [root / "a.fcsv", root / "site 2/é.csv"]
    assert list(read_landmarks([root, root / "a.fcsv"])) == ["a", "site 2/é"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.tps": "LM=99999999999\n1 2\n"}, "a.tps: line 1: it claims 99999999999 landmarks"),
        ({"a.tps": "LM=2\n1 2\n3 4\nLM=2\n1 2\n"}, "line 4: it claims 2 points, but 1"),
        ({"a.tps": "LM=2\n1 2\n3 4 5\n"}, "line 3: expected 2 coordinates"),
        ({"a.tps": "LM=1\n1 2\nID=a\n3 4\n"}, "line 4: '3 4' belongs to no"),
        ({"a.tps": "ID=a\nLM=1\n1 2\n"}, "line 1: ID= comes before"),
        ({"a.tps": "LM=1\n1 2\nSCALE=0\n"}, "line 3: SCALE must be"),
        (
            {"a.tps": "LM=1\n1 2\nLM=1\n1 2\nLM=2\n1 2\n3 4\n"},
            "line 5: specimen 'a_3' has 2 landmarks, but 'a_1' has 1",
        ),
        ({"a.tps": "LM=1\n1 2\n", "b.tps": "LM3=1\n1 2 3\n"}, "specimen 'b' has 3D"),
        ({"a.nts": "1 9999999999L 6 0 DIM=3\n"}, "claims 9999999999 rows"),
        ({"a.nts": "1 900000 300000 0 DIM=3\n1 2 3\n"}, "but 3 follow"),
        ({"a.nts": "1 1 6 0\n1 2 3 4 5 6\n"}, "could be 2D or 3D"),
        ({"a.txt": MORPHOLOGIKA.replace("\n1\n", "\n900000\n")}, "claims 900000 individuals"),
        ({"a.pts": "Version 1.0\n2\nS000 1 2 3\n"}, "line 2: it claims 2 landmarks"),
        ({"a.fcsv": fcsv("2", ("F-1", "1,2,3", 2))}, "LPS or RAS, not 'IJK'"),
        ({"a.json": markups("LPS", ([1, 2], "defined"))}, "control point 1 must be three numbers"),
        ({"a.json": '{"markups": [3]}'}, "not laid out as"),
        ({"a.pp": "<PickedPoints>\n<point", "b.json": '{"markups": ['}, "a.pp: line 2: .*\n.*b.json: line 1"),
        ({"a.csv": b"id,x,y\n\xe9,1,2\n"}, "a.csv: it is not UTF-8"),
        ({"a.fcsv": labelled("1", "2", "3"), "a.csv": "x,y,z\n1,2,3\n"}, "the id 'a' is also that of"),
        (
            {"a.fcsv": labelled(*"pqr"), "b.fcsv": labelled(*"pqr"), "c.fcsv": labelled(*"pqs")},
            "c.fcsv: specimen 'c' has a landmark 's' that 2 of the 3",
        ),
        (
            {"a.fcsv": labelled(*"pqr"), "b.fcsv": labelled(*"qpr"), "c.fcsv": labelled("F-1", "F-2", "F-3")},
            "specimen 'c' has no landmark names",
        ),
        ({"groups.csv": "id,sex\na,f\n"}, "no landmark files"),
    ],
)
def test_faults_are_named(folder, files, message):
    with pytest.raises(InputError, match=message):
        read_landmarks(folder(files))


@pytest.mark.parametrize("name", ["a.mrk.json", "a.fcsv"])
def test_slicers_files_read_back(tmp_path, name):
    landmarks = Landmarks(np.array(POINTS) / 7, ("=tip", 'é, "b"', "#3"))
    write_landmarks(tmp_path / name, landmarks)
    again = read_landmarks(tmp_path)["a"]
    assert again.names == landmarks.names
    np.testing.assert_array_equal(again.points, landmarks.points)
    assert "LPS" in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "shape", "first", "point"),
    [
        ("Phacops_flat_20230619.tps", (144, 21, 3), "Pf-001", [10, 10.228, 9.978]),
        ("Rovinsky_etal Morphologika.txt", (14, 381, 3), "ThCy19465", [-1.439, -125.1604, 38.1847]),
        ("rsos170685_si_002.nts", (81, 48, 3), "Acanth", [793.81812, 565.41772, 1843.5122]),
        ("SCP1_Endo.fcsv", (1, 5, 3), "SCP1_Endo", [-128.019, -125.141, 26.192]),
        ("landmarks.pts", (1, 624, 3), "landmarks", [142.828718185425, 98.0757427215576, 10.7738571166992]),
    ],
)
def test_real_files(data, name, shape, first, point):
    specimens = read_landmarks(data / "landmarks" / "files" / name)
    points = np.array([landmarks.points for landmarks in specimens.values()])
    assert (points.shape, next(iter(specimens)), points[0, 0].tolist()) == (shape, first, point)
