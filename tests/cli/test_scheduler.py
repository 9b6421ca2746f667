import pytest


@pytest.mark.parametrize("command", ["fit", "project", "hrtf", "study", "personalize", "demo"])
def test_each_long_command_hands_on_its_scheduler(run, model, scans, tmp_path, monkeypatch, command):
    class Head:
        ears = remarks = ()

    monkeypatch.setattr("auricle.workflows.hrtf.prepare_head", lambda *_, **__: Head)
    monkeypatch.setattr("auricle.workflows.study.find_hosts", lambda *_: [None])
    arguments = {
        "fit": [scans, "-o", tmp_path],
        "project": [model, scans, "-o", tmp_path],
        "hrtf": ["head.ply", "-o", tmp_path / "out.sofa"],
        "study": [model, "-o", tmp_path],
        "personalize": [model, scans / "a_L.ply", "-o", tmp_path / "out.sofa"],
        "demo": [tmp_path, "--people", 1],
    }
    ran = run(command, *arguments[command], "--scheduler", "no port")
    assert ran.code == 1
    assert "'no port' is not the address of a Dask scheduler" in ran.err
