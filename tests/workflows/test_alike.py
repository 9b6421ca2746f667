import pytest
from scan_shapes import molar

from auricle import InputError, Transform
from auricle.io.units import MM_PER_UNIT
from auricle.mesh.parts import diagonal
from auricle.synth.ears import typical_ear
from auricle.workflows.alike import read_alike
from auricle.workflows.sources import Source

TOOTH = molar(0, edge=1.0)


@pytest.fixture
def read(save_all):
    def units(*diagonals, shape=TOOTH, unit=None, beside=()):
        shapes = {str(n): Transform.of(size / diagonal(shape)).apply(shape) for n, size in enumerate(diagonals)}
        scans = read_alike([Source.of(each, unit) for each in (*sorted(save_all(shapes).iterdir()), *beside)])
        for size, scan in zip(diagonals, scans, strict=False):
            assert diagonal(scan.surface) == pytest.approx(size * MM_PER_UNIT[scan.unit])
        return " ".join(scan.unit for scan in scans[: len(diagonals)])

    return units


@pytest.mark.parametrize(
    ("diagonals", "units"),
    [
        ((14, 19.5, 21), "mm mm mm"),  # on both sides of the smallest ear
        ((0.014, 0.021), "m m"),
        ((1.4, 1.6, 17), "cm cm mm"),
        ((3.5, 4, 38, 0.04), "cm cm mm m"),
        ((300, 350), "mm mm"),
    ],
)
def test_scans_of_one_kind_get_the_units_that_make_them_alike(read, diagonals, units):
    assert read(*diagonals) == units


def test_only_a_pinna_is_taken_to_be_in_centimetres(read, caplog):
    assert read(10, 11, shape=typical_ear(2.0)) == "cm cm" and not caplog.messages
    assert read(10, 11) == "mm mm" and "--unit" in caplog.text


def test_a_known_size_settles_the_others(read):
    assert read(1.4, beside=[TOOTH]) == "cm"
    assert read(1.4, 14, unit="cm") == "cm cm"


@pytest.mark.parametrize("diagonals", [(1.4, 1.6), (14, 15, 60)])
def test_a_doubtful_size_asks_for_the_unit(read, diagonals):
    with pytest.raises(InputError, match=r"\.ply: .*state the unit with --unit"):
        read(*diagonals)
