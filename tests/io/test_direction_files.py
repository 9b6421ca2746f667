import pytest
from echoes import echoes, grid

from auricle.core import InputError
from auricle.io.directions import read_directions
from auricle.io.sofa import write_sofa


@pytest.mark.parametrize(
    "text",
    [
        "azimuth,elevation,distance\n-45,0,1.5\n272.5,-30,2\n",
        "\ufeffMy grid\r\n\r\nDistance;Name;Azimuth;Elevation\r\n1,5;a;-45;0\r\n2;b;272,5;-30\r\n;;;\r\n",
        "azimuth\televation\tdistance\n−45°\t0°\t1.5 m\n2.725e2\t-30\t2",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "d.csv").write_bytes(text.encode())
    assert read_directions(tmp_path / "d.csv").tolist() == [[-45, 0, 1.5], [272.5, -30, 2]]


def test_a_sofa_files_directions(tmp_path):
    write_sofa(tmp_path / "d.SOFA", echoes(), None)
    assert read_directions(tmp_path / "d.SOFA").tolist() == grid(45).tolist()


def test_a_fine_grid_in_front_is_not_taken_for_radians(tmp_path):
    (tmp_path / "d.csv").write_text("azimuth,elevation,distance\n" + "".join(f"{n / 4},0,1\n" for n in range(-8, 9)))
    assert len(read_directions(tmp_path / "d.csv")) == 17


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,0,1.5", "no column named 'azimuth'"),
        ("azimuth,elevation\n0,0", "no column named 'distance'"),
        ("azimuth,elevation,distance\n", "no directions"),
        ("azimuth,elevation,distance\n0,0,1\n\n0,,1", "line 4: the elevation must be a number"),
        ("azimuth,elevation,distance\n0,135,1", "line 2: the elevation must be from -90 to 90"),
        ("azimuth,elevation,distance\nnan,0,1", "line 2: the azimuth"),
        ("azimuth,elevation,distance\n0,0,0", "line 2: the distance"),
        ("azimuth,elevation,distance\n0,0,1500 mm", "line 2: the distance"),
        ("azimuth,elevation,distance\n0,0,1500", "must be in metres, and at most 30, but one is 1500"),
        ("azimuth,elevation,distance\n0,0,1\n1.571,0.524,1\n3.142,-0.524,1", "seem to be in radians"),
        ("azimuth,elevation,distance\n0,0,1,5", "line 2: it has more cells"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    (tmp_path / "d.csv").write_text(text)
    with pytest.raises(InputError, match=rf"d\.csv: .*{cause}"):
        read_directions(tmp_path / "d.csv")
