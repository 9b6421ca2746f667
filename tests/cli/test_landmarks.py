from specimens import named, posed, shapes

from auricle.align.generalised import procrustes
from auricle.io.landmarks import write_landmark_table
from auricle.io.tables import read_rows
from auricle.model.shape_model import ShapeModel


def test_prints_the_figures_of_the_gorillas(run, data, tmp_path):
    ran = run("landmarks", data / "landmarks/gorilla_female.csv", "-o", tmp_path)
    assert ran.code == 0, ran.err
    assert "30 specimens: 30 ok" in ran.out and "0.0437" in ran.out and "34.8, 22.9, 11.3" in ran.out
    assert (tmp_path / "report.html").is_file()
    allometry = read_rows(tmp_path / "tests.csv", ["p"])[0][1]
    assert f"log size: {100 * float(allometry['r2']):.1f} % of the variance, p = {float(allometry['p']):.3f}" in ran.out


def test_a_copy_is_doubtful_and_an_outlier_is_named_with_its_share(run, tmp_path):
    points = shapes(7, dimension=2)
    points[5] = points[1]
    points[3, :, 0] *= 2
    write_landmark_table(tmp_path / "points.csv", named(points))
    ran = run("landmarks", tmp_path / "points.csv", "-o", tmp_path / "out")
    assert "6 ok, 1 doubtful" in ran.out and "s05: doubtful: it is an exact copy of s01" in ran.out
    squares = (procrustes(points).tangent ** 2).sum(axis=1)
    assert f"1 outlier, with {100 * squares[3] / squares.sum():.0f} % of the variation: s03" in ran.out


def test_options_reach_the_model_and_a_failed_specimen_is_counted(run, tmp_path):
    points = posed(shapes(8, dimension=2))
    points[2] = 0
    write_landmark_table(tmp_path / "points.csv", named(points))
    call = "landmarks", tmp_path / "points.csv", "-o", tmp_path / "out", "--no-scale", "--reflect", "--reference"
    ran = run(*call, "s01")
    assert ran.code == 0 and "s02: failed: its landmarks all lie in one place" in ran.out
    space = ShapeModel.load(tmp_path / "out").representation
    assert space.reflect and not space.scale
    assert abs(space.pole - points[1] + points[1].mean(axis=0)).max() < 1e-9
    ran = run(*call, "s02")
    assert ran.code == 1 and "s02 cannot be the reference" in ran.err
