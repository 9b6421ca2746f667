import pytest

import auricle
from auricle.synth.ears import draw_ears


@pytest.fixture(scope="session")
def made_up():
    return list(draw_ears(3, seed=1, edge_mm=1.5))


@pytest.fixture(scope="session")
def made_up_head():
    return auricle.synth_head(torso=False)


@pytest.fixture(scope="session")
def save_all(tmp_path_factory):
    def save(surfaces):
        folder = tmp_path_factory.mktemp("scans")
        for name, surface in surfaces.items():
            auricle.write_surface(folder / f"{name}.ply", surface)
        return folder

    return save


@pytest.fixture(scope="session")
def clean_scans(made_up, save_all):
    """With no side in their names."""
    return save_all({f"ear{number}": ear.surface for number, ear in enumerate(made_up)})


@pytest.fixture(scope="session")
def clean_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("model")


@pytest.fixture(scope="session")
def clean_fit(clean_scans, clean_folder):
    return auricle.fit(clean_scans, clean_folder)
