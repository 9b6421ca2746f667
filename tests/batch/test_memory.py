import pytest

from auricle.batch import memory
from auricle.core import AuricleError


@pytest.mark.parametrize(
    ("wanted", "bytes_each", "workers"), [(None, 1e9, 8), (3, 1e9, 3), (20, 1e8, 8), (None, 3e9, 3), (4, 6e9, 1)]
)
def test_workers_are_limited_by_wish_cores_and_memory(monkeypatch, wanted, bytes_each, workers):
    monkeypatch.setattr(memory, "available_bytes", lambda: 10e9)
    monkeypatch.setattr("loky.cpu_count", lambda: 8)
    assert memory.workers_that_fit(wanted, bytes_each, "it") == workers


def test_a_job_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 2e9)
    with pytest.raises(AuricleError, match=r"a solve needs about 3\.0 GB of memory, and 2\.0 GB is free"):
        memory.workers_that_fit(1, 3e9, "a solve")


@pytest.mark.parametrize(
    ("line", "files"),
    [
        (
            "0::/job/step",
            {
                "job/memory.max": "5000",
                "job/memory.current": "3000",
                "job/memory.stat": "anon 2500\ninactive_file 500\n",
                "job/step/memory.max": "max",
            },
        ),
        (
            "5:cpu:/other\n4:memory:/hidden/from/the/container",
            {
                "memory/memory.limit_in_bytes": "5000",
                "memory/memory.usage_in_bytes": "3000",
                "memory/memory.stat": "total_inactive_file 500\n",
            },
        ),
    ],
)
def test_the_limit_of_an_enclosing_control_group_counts(tmp_path, monkeypatch, line, files):
    for name, text in (files | {"own": line}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "GROUPS", tmp_path)
    assert memory.available_bytes() == 2500
