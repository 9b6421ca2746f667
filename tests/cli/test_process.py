"""What only a real process shows: what it imports, Ctrl-C, and a terminal."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest

AURICLE = Path(sysconfig.get_path("scripts")) / "auricle"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")


def imported_by(*args):
    script = "import sys; from auricle.cli.main import main; code = main(); print(*sys.modules); sys.exit(code)"
    ran = subprocess.run([sys.executable, "-c", script, *args], capture_output=True, text=True, check=True)
    return set(ran.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("call", ["--help", "fit --help", "--version"])
def test_help_imports_nothing_heavy(call):
    assert not imported_by(*call.split()) & {"numpy", "scipy", "numba", "rich"}


def test_match_imports_only_what_it_needs(scans, tmp_path):
    modules = imported_by("match", *[scans / "a_L.ply"] * 2, "-o", tmp_path / "out.ply", "--no-align")
    assert "numba" in modules
    assert not modules & {"cvista", "jinja2", "loky", "mmgpy", "PIL", "plotly", "rich"}


@posix
@pytest.mark.parametrize("stage", ["Posing", "Template"])  # Mmg runs between the two, and resets signal handlers
def test_ctrl_c_exits_130_and_says_how_to_resume(scans, tmp_path, stage):
    def as_in_a_terminal():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [AURICLE, "fit", scans, "-o", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal) as process:
        try:
            assert any(line.startswith(stage) for line in process.stderr)
            os.killpg(process.pid, signal.SIGINT)
            err = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert "same command resumes" in err
    assert "Traceback" not in err


@posix
def test_a_terminal_gets_a_bar_with_time_left_and_warnings_as_text(model, scans, tmp_path):
    ours, theirs = os.openpty()
    command = [AURICLE, "project", model, scans / "[bold]empty.stl", "-o", tmp_path]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "300", "TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1"}
    shown = b""
    with subprocess.Popen(command, stderr=theirs, env=environment), os.fdopen(ours, "rb", 0) as terminal:
        os.close(theirs)
        with suppress(OSError):  # how Linux tells that the other end has closed
            while chunk := terminal.read(4096):
                shown += chunk
    text = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown.decode())
    assert re.search(r"Reading .* 1/1 .* left 0:00:00", text)
    assert f"Warning: {scans / '[bold]empty.stl'}: the file is empty" in text
