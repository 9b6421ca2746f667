import numpy as np
import pytest

from auricle.core import InputError, Landmarks
from auricle.io.landmarks import read_landmarks, write_landmark_table
from auricle.io.tables import cell_number

A = [[1.5, -2], [3, 4], [5, 6.25]]
B = [[7, 8], [np.nan, np.nan], [11, 12]]
LONG = "id,landmark,x,y\na,1,1.5,-2\na,2,3,4\na,3,5,6.25\nb,1,7,8\nb,2,,\nb,3,11,12\n"
WIDE = "\na,1.5,-2,3,4,5,6.25\nb,7,8,NA,NA,11,12\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_landmarks(tmp_path / "t.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        "\ufeffsep=;\r\n" + LONG.replace(",", ";").replace(".", ",").replace("\n", ";\r\n"),
        "The x and y of skulls,,,\n,,,\n" + LONG.replace("\nb,1", "\n,,,\nid,landmark,x,y\nb,1") + "Total,,27.5,28\n",
        LONG.replace("id,landmark,x,y", "Specimen ID,LM,X (mm),Y (mm)\n,,mm,mm").replace("-", "−"),
        LONG.replace(",", "\t").replace("\n", "\r"),
        LONG.replace(",,", ",NA,NA").replace(",", "  "),
        LONG.replace("b,2,,\n", ""),
        LONG.replace("b,2,,", "b,2.0,9999,9999"),
        LONG.replace("b,2,,", "b,02,9,#N/A"),
        LONG.replace("a,2", ",2").replace("a,3", ",3"),
        LONG.replace("id,landmark", "skull,landmark"),
        LONG.replace("id,landmark", "specimen,id"),
        LONG.replace("\n", ",\n").replace("y,", "y,z"),
        "y,note,x,Punkt,id\n6.25,q,5,3,a\n8,q,7,1,b\n-2,q,1.5,1,a\n12,q,11,3,b\n4,q,3,2,a\n,q,,2,b\n",
        "id,x,y\na,1.5,-2\na,3,4\na,5,6.25\nb,7,8\nb,,\nb,11,12\n",
        '"","id","landmark","x","y"\n' + "".join(f'"{n}",{row}\n' for n, row in enumerate(LONG.split()[1:], 1)),
        "id,x1,y1,x2,y2,x3,y3" + WIDE,
        "ID,X.1,Y.1,X.2,Y.2,X.3,Y.3" + WIDE,
        '"",1.X,1.Y,2.X,2.Y,3.X,3.Y' + WIDE,
        "x1,y1,x2,y2,x3,y3" + WIDE,
        "id,x1,y1,x2,y2,x3,y3\n,-,-,-,-,-,-" + WIDE,
        LONG + "Measured twice,,,\n",
        "name,x,y,x,y,x,y" + WIDE,
        "skull,x,y,x.1,y.1,x.2,y.2" + WIDE,
        "sex,x3,x2,x1,y3,y2,y1,x_ray,id\nf,5,3,1.5,6.25,4,-2,no,a.jpg\nm,11,,7,12,,8,no,b.PLY\n",
    ],
)
def test_every_form_of_a_table_gives_one_result(read, text):
    specimens = read(text)
    assert list(specimens) == ["a", "b"]
    assert specimens["b"].names == ("1", "2", "3")
    np.testing.assert_array_equal([landmarks.points for landmarks in specimens.values()], [A, B])


@pytest.mark.parametrize("form", ["{}_x,{}_y", "{} X,{} Y", "{}X,{}Y", "x.{},y.{}", "{}_x_mm,{}_y_mm"])
def test_a_wide_header_names_the_landmarks(read, form):
    names = ("apex", "left_eye", "tip")
    landmarks = read("id," + ",".join(form.format(name, name) for name in names) + WIDE)["a"]
    assert (landmarks.names, landmarks.points.tolist()) == (names, A)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,-2\n3,4\n5,6.25",
        "id,x,y\n3,5,6.25\n1,1.5,-2\n2,3,4",
        "1.5,-2\n3,4\n5,6.25",
        "1,5 -2\n3 4\n5 6,25",
        "1;1,5;-2\n2;3;4\n3;5;6,25",
    ],
)
def test_a_table_of_one_specimen_has_its_files_name(read, text):
    assert {key: landmarks.points.tolist() for key, landmarks in read(text).items()} == {"t": A}


def test_an_accent_may_be_stored_either_way(read):
    assert list(read(LONG.replace("\na,", "\né,").replace("é,1", "e\u0301,1"))) == ["é", "b"]


def test_slicers_table_comes_in_lps(read):
    landmarks = read("label,r,a,s,defined\nF-1,1,2,3,1\nF-4,0,0,0,0\nF-3,4,5,6,1\n")["t"]
    np.testing.assert_array_equal(landmarks.points, [[-1, -2, 3], [np.nan] * 3, [-4, -5, 6]])


@pytest.mark.parametrize(
    ("rows", "first"),
    [
        ("x;y\n1,234;2\n3;4", 1.234),
        ('x,y\n"1,234","2,5"\n3,4', 1.234),
        ('x,y\n"1,234","2,000.5"\n3,4', 1234),
        ("x;y\n1.234;2.000,5\n3;4", 1234),
        ("x;y\n1\xa0234,5;2\n3;4", 1234.5),
        ("x,y\n1.234,2\n3,4", 1.234),
    ],
)
def test_other_cells_settle_what_a_separator_means(read, rows, first):
    assert read(rows)["t"].points[0, 0] == first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x,y\n3,4\n"1,234",987', "line 3: the ',' in 1,234 could mark decimals or thousands"),
        ("x;y\n3,5;4\n1.234;987", "line 3: the '.' in 1.234 could"),
        (LONG.replace("6.25", "6,25"), "line 4: it has more cells"),
        (LONG[:-4], "line 7: it has fewer cells"),
        (LONG.replace("6.25", "about 6"), "line 4: 'about 6' is not a coordinate"),
        (LONG.replace("6.25", "inf"), "line 4: 'inf' is not"),
        (LONG.replace("a,3", "a,2"), "line 4: landmark '2' of 'a' is also on line 3"),
        (LONG.replace("b,3", "b,33"), "specimen '.' has a landmark '3+' that 1 of the 2"),
        (LONG + "a,4,0,0\nB,4,1,1\n", "line 9: specimen 'B' lists only 1"),
        (LONG.replace("id,landmark", "Tier,Punkt"), "if the column 'Tier' names the specimens"),
        ("id,x1,y1,x2,y2,x3,w" + WIDE, "line 1: the column 'x3' has no y"),
        ("id,x1,y1,x2,y2,x3,y3" + WIDE.replace("b", "a"), "line 3: the id 'a' is also that of .*line 2"),
        ("id,x1,y1,x2,y2,x3,y3" + WIDE.replace("b", ""), "line 3: the id is empty"),
        ("id,V1,V2,V3,V4,V5,V6" + WIDE, "no columns are named as coordinates"),
        ("id,landmark,x,y\n", "no landmarks"),
        (" \n", "empty"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_place(read, text, message):
    with pytest.raises(InputError, match=rf"t\.csv.*{message}"):
        read(text)


def test_a_row_may_be_longer_than_the_longest_cell(read):
    header = ",".join(f"x{n},y{n}" for n in range(1, 4001))
    row = ",".join(["0.12345678901234567"] * 8000)
    assert read(f"Title\nid,{header}\na,{row}\n")["a"].points.shape == (4000, 2)


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("ids", [["=1+1", "née, 2", "mean"], ["mean"], ["7"]])
def test_a_written_table_reads_back(tmp_path, dimension, ids):
    points = np.random.default_rng(0).normal(size=(len(ids), 4, dimension))
    points[0, 1] = np.nan
    names = ("@tip", "Po", "po", "x")
    write_landmark_table(tmp_path / "t.csv", {key: Landmarks(p, names) for key, p in zip(ids, points, strict=True)})
    specimens = read_landmarks(tmp_path / "t.csv")
    assert (list(specimens), specimens[ids[0]].names) == (ids, names)
    np.testing.assert_array_equal([landmarks.points for landmarks in specimens.values()], points)


@pytest.mark.parametrize(
    ("name", "shape"), [("gorilla_female", (30, 8, 2)), ("apes", (167, 8, 2)), ("brains", (58, 24, 3))]
)
def test_real_tables_read_as_numpy_reads_them(data, name, shape):
    path = data / "landmarks" / f"{name}.csv"
    expected = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(2, 2 + shape[2])).reshape(shape)
    np.testing.assert_array_equal([landmarks.points for landmarks in read_landmarks(path).values()], expected)


def test_a_cell_is_a_number_with_either_decimal_mark():
    numbers = {"1,5": 1.5, " −1.5e1 ": -15, "1,234": 1.234, "1,234.5": 1234.5, "1.234,5": 1234.5, "1 234": 1234}
    assert {text: cell_number(text) for text in numbers} == numbers
    assert [cell_number(text) for text in ("", "NA", "nan", "inf", "1e999", "1_0", "1,2,3", "1 2", "f")] == [None] * 9
