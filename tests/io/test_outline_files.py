from xml.etree import ElementTree

import numpy as np
import pytest
from plane_shapes import bean

from auricle.core import InputError
from auricle.io.outlines import outline_files, read_each_outline, read_outlines, write_outline

KITE = np.array([[0, 0], [4, 1], [5.5, 5], [1, 4]])
ROWS = "0 0\n4 1\n5.5 5\n1 4\n"


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_outlines(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("kite.csv", "x,y\n0,0\n4,1\n5.5,5\n1,4\n0,0\n"),
        ("kite.csv", "Kites\n\nID;X (mm);Y (mm)\nkite;0;0\nkite;4;1\nkite;5,5;5\nkite;1;4\n"),
        ("a.csv", "id,point,x,y\nkite,1,0,0\nkite,10,1,4\nkite,2,4,1\nkite,3,5.5,5\n"),
        ("a.csv", "id,x1,y1,x2,y2,x3,y3,x4,y4,x5,y5\nkite,0,0,4,1,5.5,5,1,4,,\n"),
        ("kite.tsv", "x\ty\tz\n0\t0\t2\n4\t1\t2\n5.5\t5\t2\n1\t4\t2\n"),
        ("kite.txt", ROWS),
        ("a.tps", f"LM=4\n{ROWS}ID=kite\n"),
        ("a.TPS", "LM=1\n9 9\nOUTLINES=1\nPOINTS=4\n0 0\n8 2\n11 10\n2 8\nIMAGE=kite.jpg\nID=0\nSCALE=0,5\n"),
        ("a.txt", "LM=0\nCURVES=3\nPOINTS=2\n0 0\n4 1\nPOINTS=2\n1 4\n0 0\nPOINTS=3\n1 4\n5.5 5\n4 1\nID=kite\n"),
    ],
)
def test_one_outline_in_many_forms(tmp_path, name, text):
    ((key, outline),) = read(tmp_path, name, text).items()
    assert key == "kite"
    assert np.array_equal(outline.points, KITE)


def test_minus_one_is_a_place_among_other_negative_ones(tmp_path):
    assert read(tmp_path, "a.tps", "LM=4\n-1 -1\n1 -1\n1 1\n-1 1\n")["a"].area == 4


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "", "the file is empty"),
        ("a.csv", "x,y\n", "it holds no outline"),
        ("a.csv", "id,u,v\na,0,0\n", "use x,y or id,x,y"),
        ("a.csv", "id,x,y\nkit,0,0\nkite,4,1\nkite,5,5\nkite,1,4\n", "'kit'.* it has 1; check its id"),
        ("a.csv", "x,y\n0,0\n1,1\n2,2\n", "enclose an area"),
        ("a.csv", "x,y\n0,0\n4,1\nNA,NA\n1,4\n", "point 3 is missing"),
        ("a.csv", "x,y\n0,0\n4,1\n5,5\n1,\n", "point 4 is missing"),
        ("a.csv", "x,y,z\n0,0,0\n4,1,0\n1,4,2\n", "third coordinate"),
        ("a.csv", "x,y\n0,0\n5,5\n4,1\n1,5\n", "crosses itself"),
        ("a.tps", "LM=4\n0 0\n4 1\n-1 -1\n1 4\n", "point 3 is missing"),
        ("a.tps", f"LM=0\nOUTLINES=2\nPOINTS=4\n{ROWS}POINTS=4\n{ROWS}", "has 2 outlines"),
        ("a.tps", f"LM=4\n{ROWS}OUTLINES=1\nCHAIN=4\n0 0 0246\n", "stored as CHAIN"),
        ("a.tps", f"LM=0\nCURVES=2\nPOINTS=4\n{ROWS}POINTS=2\n50 50\n60 50\n", "do not join"),
        ("a.tps", f"LM=0\nOUTLINES=1\nPOINTS=5\n{ROWS}", "claims 5 points"),
        ("a.png", "not a picture", "damaged"),
        ("a.svg", "<svg/>", "must end in"),
    ],
)
def test_a_fault_is_told_with_its_file(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(tmp_path, name, text)


def test_a_fault_spares_the_other_outlines_and_an_open_curve_is_doubted(tmp_path):
    arc = "".join(f"{x} {y}\n" for x, y in bean().points[:110])
    (tmp_path / "a.tps").write_text(f"LM=4\n{ROWS}ID=kite\nLM=0\nID=none\nLM=110\n{arc}ID=arc\n")
    found = read_each_outline(tmp_path)
    assert found["kite"].outline and not found["kite"].doubts
    assert "line 7: outline 'none': it has no points" in found["none"].fault
    assert "open curve" in found["arc"].doubts[0]


def test_a_folder_s_other_files_and_traced_photographs_are_no_specimens(tmp_path):
    (tmp_path / "all.tps").write_text(f"LM=4\n{ROWS}IMAGE=C:\\photos\\Kite.JPG\nID=0\n")
    for name in ("kite.jpg", "._kite.png", "notes.txt", "groups.csv"):
        (tmp_path / name).write_text("id,type\nKite,red\n")
    assert list(read_outlines(tmp_path)) == ["Kite"]


def test_two_outlines_cannot_share_an_id(tmp_path):
    for name in ("kite.txt", "kite.csv"):
        (tmp_path / name).write_text(ROWS)
    with pytest.raises(InputError, match="'kite' is also that of"):
        read_outlines(tmp_path)


def test_written_outlines_read_back_and_are_drawn_upright(tmp_path):
    write_outline(tmp_path / "=bean.csv", bean())
    assert np.array_equal(read_outlines(tmp_path / "=bean.csv")["=bean"].points, bean().points)
    write_outline(tmp_path / "bean.svg", bean())
    corners = ElementTree.parse(tmp_path / "bean.svg").getroot()[0].get("points")
    drawn = np.array([corner.split(",") for corner in corners.split()], dtype=float)
    assert np.corrcoef(drawn.T, bean().points.T).diagonal(2) == pytest.approx([1, -1])
    with pytest.raises(InputError, match=r"\.csv or \.svg"):
        write_outline(tmp_path / "bean.ply", bean())


def test_pictures_and_drawings_that_are_not_read_are_named_once(tmp_path, caplog):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("x,y\n0,0\n1,0\n1,1\n0,1\n0,0\n")
    for name in ("a.svg", "c.HEIC", "d.svg", "notes.pdf"):
        (tmp_path / name).touch()
    assert len(outline_files(tmp_path)) == len(read_outlines(tmp_path)) == 2
    (message,) = caplog.messages
    assert message.startswith(f"{tmp_path / 'c.HEIC'} and 1 more are left out")
    assert message.endswith("not .heic, .svg")
