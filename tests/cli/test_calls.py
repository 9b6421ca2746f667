"""From arguments to the library's call, and from what that raises to the exit code."""

import errno
import inspect
import re
from dataclasses import fields, replace
from importlib.metadata import version
from pathlib import Path

import pytest

import auricle

MATCH_FLAGS = "--kernel-width 7 --kernel gaussian --gamma 0.001 --control-spacing 0 --cell-spacing 0.2 --iterations 5"
MATCH_OPTIONS = auricle.MatchOptions(
    kernel_width=7,
    kernel="gaussian",
    gamma=0.001,
    control_spacing=0,
    cell_spacing=0.2,
    iterations=5,
)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def failing(monkeypatch):
    """Make a verb raise. Returns the arguments that it then gets, by name."""

    def failing(verb, error):
        signature, received = inspect.signature(getattr(auricle, verb)), {}

        def stand_in(*args, **kwargs):
            received.update(signature.bind(*args, **kwargs).arguments)
            raise error

        monkeypatch.setattr(auricle, verb, stand_in)
        return received

    return failing


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("fit a -o m", {"mirror": True, "alignment": "similarity", "unit": None, "options": auricle.MatchOptions()}),
        (
            f"fit a b -o m --template t.ply --table t.csv --no-mirror --alignment rigid --unit cm {MATCH_FLAGS}",
            {
                "scans": [Path("a"), Path("b")],
                "template": Path("t.ply"),
                "table": Path("t.csv"),
                "mirror": False,
                "alignment": "rigid",
                "unit": "cm",
                "options": MATCH_OPTIONS,
            },
        ),
        ("fit a -o m --workers 3", {"workers": 3}),
        (
            "fit a -o m --method tps --landmarks l --landmarks t.fcsv --clusters 3",
            {"method": "tps", "landmarks": [Path("l"), Path("t.fcsv")], "clusters": 3},
        ),
        ("project m a -o p --landmarks l", {"landmarks": [Path("l")]}),
        ("match a b -o c.ply --landmarks l", {"landmarks": [Path("l")]}),
        ("match a b -o c.ply", {"source": Path("a"), "target": Path("b"), "align": True}),
        (
            f"match a b -o c.PLY --no-align --unit m --data-term varifolds {MATCH_FLAGS}",
            {"align": False, "unit": "m", "options": replace(MATCH_OPTIONS, data_term="varifolds")},
        ),
        ("project m a -o p --table t.csv --unit m --workers 3", {"table": Path("t.csv"), "unit": "m", "workers": 3}),
        ("study m -o s", {"head": None, "modes": None, "sd": (-2, -1, 1, 2), "max_frequency": 16000}),
        (
            "study m -o s --head h.ply --modes 3,1 --sd=1,0,-0.5 --max-frequency 8000 --paint 7000,-30 --unit m",
            {"head": Path("h.ply"), "modes": (3, 1), "sd": (-0.5, 1), "paint": (7000, -30), "unit": "m"},
        ),
        (
            "personalize m a.ply b.ply -o me.sofa --head h.ply --directions d.csv --sampling-rate 44100",
            {"ears": [Path("a.ply"), Path("b.ply")], "directions": Path("d.csv"), "sampling_rate": 44100},
        ),
        ("demo d --workers 3", {"out": Path("d"), "people": 6, "workers": 3}),
    ],
)
def test_options_reach_the_library(run, failing, call, expected):
    received = failing(call.split()[0], auricle.AuricleError())
    run(*call.split())
    assert {name: received[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("", "Commands"),
        ("fir", "fir"),
        ("check", "PATH"),
        ("check a --unit inch", "inch"),
        ("fit a", "--out"),
        ("fit a -o m --data-term varifolds", "--data-term"),
        ("fit a -o m --method tps", "tps"),
        ("fit a -o m --method tps --landmarks l --gamma 1", "--kernel-width"),
        ("fit a -o m --workers 0", "--workers"),
        ("fit a -o m --kernel-width 0", "kernel width"),
        ("fit a -o m --gamma nan", "gamma"),
        ("match a b -o c.ply --iterations -1", "iterations"),
        ("match a b -o c.txt", "must end in"),
        ("shape m --mode 1 --sd 1 -o m/model.npz", "must end in"),
        ("shape m --mode 0 --sd 1 -o s.ply", "--mode"),
        ("shape m --mode 1 --sd inf -o s.ply", "--sd"),
        ("sample m --count 0 -o s", "--count"),
        ("sample m --count 1 --seed -1 -o s", "--seed"),
        ("study m -o s --modes 0", "--modes"),
        ("study m -o s --modes 1.5", "--modes"),
        ("study m -o s --sd 0", "--sd"),
        ("study m -o s --sd 1;2", "--sd"),
        ("study m -o s --sd 50", "--sd"),
        ("study m -o s --max-frequency 16", "--max-frequency"),
        ("study m -o s --paint 20000,0", "--paint"),
        ("study m -o s --paint 8000,270", "--paint"),
        ("personalize m a.ply -o me.wav", ".sofa"),
        ("synth ears", "DIR"),
        ("synth ears a -o b", "once"),
        ("synth ears a --people 0", "--people"),
        ("synth ears a --people 1000000000000", "--people"),
        ("match a b -o c.ply --kernel-width 1e300", "--kernel-width"),
    ],
)
def test_a_wrong_call_exits_2_and_writes_nothing(run, call, named):
    ran = run(*call.split())
    assert ran.code == 2
    assert named in ran.out + ran.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "call",
    [
        "fit absent -o m",
        "match absent.ply absent.ply -o c.ply",
        "project absent a -o p",
        "shape absent --mode 1 --sd 1 -o s.ply",
        "sample absent --count 1 -o s",
    ],
)
def test_a_missing_input_is_one_message_and_writes_nothing(run, call):
    ran = run(*call.split())
    assert (ran.code, ran.out) == (1, "")
    assert re.fullmatch("Error: absent.*\n", ran.err)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (
            OSError(errno.ENOSPC, "No space left on device"),
            "the results cannot be written (No space left on device)\n"
            "Make room, and run the same command again: it keeps any fitting or simulating that is done.",
        ),
        (PermissionError(errno.EACCES, "Permission denied", "m/scans.csv"), "m/scans.csv: Permission denied"),
        (MemoryError(), "there is not enough memory"),
    ],
)
def test_the_systems_refusals_are_one_message(run, failing, error, message):
    failing("fit", error)
    assert run("fit", "a", "-o", "m") == (1, "", f"Error: {message}\n")


def test_ctrl_c_in_a_compiled_loop_is_no_bug(run, failing):
    error = SystemError()
    error.__cause__ = KeyboardInterrupt()
    failing("fit", error)
    assert run("fit", "a", "-o", "m").code == 130


def test_a_bug_keeps_its_traceback(run, failing):
    failing("fit", ZeroDivisionError())
    with pytest.raises(ZeroDivisionError):
        run("fit", "a", "-o", "m")


def test_version(run):
    assert run("--version") == (0, f"auricle {version('auricle')}\n", "")


@pytest.mark.parametrize("command", ["fit", "match"])
def test_help_offers_every_match_option_with_the_librarys_default(run, command):
    text = " ".join(run(command, "--help").out.split())
    for field in fields(auricle.MatchOptions):
        if (command, field.name) == ("fit", "data_term"):
            assert "--data-term" not in text
            continue
        stated = re.search(rf"--{field.name.replace('_', '-')} .*?\[default: ([^] ]+)", text)[1]
        default = auricle.MatchOptions().width if field.name == "kernel_width" else field.default
        assert type(default)(stated) == default
