from plane_shapes import population
from typer.testing import CliRunner

from auricle.cli.commands import app
from auricle.io.outlines import write_outline_table
from auricle.io.tables import read_table
from auricle.model.shape_model import ShapeModel


def test_the_options_reach_the_model(tmp_path):
    shapes = population([{2: 0.3}, {3: 0.2}], 3, 0.01)
    write_outline_table(tmp_path / "all.csv", {f"s{row}": outline for row, outline in enumerate(shapes)})
    options = ["--descriptor", "zernike", "--order", "6", "--no-scale", "--clusters", "3"]
    result = CliRunner().invoke(app, ["outlines", str(tmp_path / "all.csv"), "-o", str(tmp_path / "out"), *options])
    assert result.exit_code == 0 and "6 outlines: 6 ok" in result.output
    model = ShapeModel.load(tmp_path / "out")
    assert (model.method, model.representation.size, model.placement.group) == ("disc", 28, "rigid")
    assert {row["cluster"] for row in read_table(tmp_path / "out" / "clusters.csv").values()} == {"1", "2", "3"}
