"""Real processes, really killed. The workers hold the script's stderr, so its closing shows that all have ended."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from batch_tasks import hang_from

from auricle.batch.runner import Batch

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# It has no __main__ guard, on purpose.
SCRIPT = """
from pathlib import Path
from auricle.batch.runner import Batch
from batch_tasks import hang_from

try:
    with Batch(2, Path("store")) as batch:
        batch.map("", hang_from, [(number, 3, ".") for number in range(8)])
except KeyboardInterrupt:
    raise SystemExit(130)
"""


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    Path("script.py").write_text(SCRIPT)

    def as_in_a_terminal():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, "script.py"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal) as process:
        yield process
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def wait_until_midway():
    deadline = time.monotonic() + 60
    while len(list(Path().glob("store/[!.]*"))) < 3 or not list(Path().glob("started-3-*")):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_after_kill_9_the_workers_end_and_only_the_rest_is_run(script):
    wait_until_midway()
    script.kill()
    script.communicate(timeout=20)

    Path("go").touch()
    with Batch(1, Path("store")) as batch:
        results = batch.map("", hang_from, [(number, 3, ".") for number in range(8)])
    assert [result.text for result in results] == list("01234567")
    assert [result.pid == os.getpid() for result in results] == [False] * 3 + [True] * 5


def test_ctrl_c_ends_the_workers_quietly_and_keeps_finished_work(script):
    wait_until_midway()
    os.killpg(script.pid, signal.SIGINT)
    assert script.communicate(timeout=20)[1] == ""
    assert script.returncode == 130
    assert len(list(Path("store").iterdir())) == 3
