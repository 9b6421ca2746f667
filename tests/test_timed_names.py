from importlib import import_module
from pathlib import Path


def test_the_benchmark_times_every_command_and_public_name(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    everything = import_module("everything")
    assert everything.uncovered() == []
    monkeypatch.delitem(everything.COMMANDS, "synth ears")
    monkeypatch.delitem(everything.FUNCTIONS, "icp")
    assert everything.uncovered() == ["synth ears", "icp", "synth_ears"]
