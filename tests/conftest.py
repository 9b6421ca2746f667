from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from auricle.acoustics import solver

settings.register_profile("seeded", derandomize=True, max_examples=20, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow-examples", action="store_true", help="also run the manual's simulations, to 1 kHz")


@pytest.fixture(scope="session")
def data():
    """The real scans, which are not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture
def solved(monkeypatch):
    """Stands in for the solver with a made-up free field. Collects each mesh that it is given, and its microphone."""
    meshes = {}

    def solve(surface, patch, frequency, points, thorough=False):
        microphone = surface.face_centres[patch].mean(axis=0)
        meshes[len(surface.faces)] = surface, microphone
        nearer = np.linalg.norm(points, axis=1) - np.linalg.norm(points - microphone / 1000, axis=1)
        return solver.Solution(np.exp(nearer * (5 + 2j * np.pi * frequency / 343)), 1, 0, True)

    monkeypatch.setattr(solver, "solve", solve)
    return meshes
