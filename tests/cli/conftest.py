from contextlib import redirect_stderr, redirect_stdout
from io import BytesIO, TextIOWrapper
from typing import NamedTuple

import pytest

import auricle
from auricle.cli.main import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def run():
    """The entry point, on streams that refuse what they cannot encode."""

    def run(*args, encoding="utf-8"):
        streams = [TextIOWrapper(BytesIO(), encoding, write_through=True) for _ in range(2)]
        with redirect_stdout(streams[0]), redirect_stderr(streams[1]):
            code = main([str(arg) for arg in args])
        return Ran(code, *(stream.buffer.getvalue().decode(encoding) for stream in streams))

    return run


@pytest.fixture(scope="session")
def scans(tmp_path_factory):
    """A plain ear, one in metres, a left one that is named as a right one, and an empty file."""
    folder = tmp_path_factory.mktemp("scans")
    first, second, third, _ = (ear.surface for ear in auricle.synth_ears(people=2, edge_mm=2))
    auricle.write_surface(folder / "a_L.ply", first)
    auricle.write_surface(folder / "metres_R.ply", auricle.Transform.of(1e-3).apply(second))
    auricle.write_surface(folder / "[red]é_R.ply", third)
    (folder / "[bold]empty.stl").touch()
    return folder


@pytest.fixture(scope="session")
def fitted(run, scans, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit") / "model"
    return folder, run("fit", scans, "-o", folder, "--method", "lddmm", "--workers", 1)


@pytest.fixture(scope="session")
def model(fitted):
    folder, ran = fitted
    assert ran.code == 0, ran.err
    return folder


@pytest.fixture(scope="session")
def contents():
    return lambda folder: {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
