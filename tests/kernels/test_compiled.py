"""Compiled loops in a caller's own threads and forks, and after an upgrade."""

import multiprocessing
import os
import platform
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest

from auricle.kernels.compiled import columns
from auricle.kernels.sums import velocity

IN_THREADS = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from auricle.kernels.sums import velocity

points = np.ones((3, 1024), np.float32)
with ThreadPoolExecutor(4) as threads:
    print(*set(threads.map(lambda _: round(velocity(points, points, points, False).max()), range(200))))
"""
ADJOINT = """
import numpy as np
from auricle.kernels.sums import hamilton_adjoint

print(hamilton_adjoint(*np.random.default_rng(0).normal(size=(2, 2, 3, 256)).astype(np.float32), False).tobytes().hex())
"""


def summed():
    points = columns(np.random.default_rng(0).normal(size=(50, 3)))
    return velocity(points, points, points, False)


def test_threads_take_turns_where_the_layer_would_abort():
    environment = os.environ | {"NUMBA_THREADING_LAYER": "workqueue"}
    ran = subprocess.run([sys.executable, "-c", IN_THREADS], capture_output=True, text=True, env=environment)
    assert (ran.returncode, ran.stdout) == (0, "1024\n"), ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a fork safe")
@pytest.mark.filterwarnings("ignore:.*use of fork")
def test_a_forked_process_gets_the_same_sums():
    expected, context = summed(), multiprocessing.get_context("fork")
    child = context.Process(target=lambda: np.testing.assert_allclose(summed(), expected, atol=1e-5))
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it compiles for one processor, to be the same test on all")
def test_a_first_run_rounds_as_later_ones_do(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    first, later = (subprocess.check_output([sys.executable, "-c", ADJOINT], env=environment) for _ in range(2))
    assert list(tmp_path.rglob("*.nbc")) and first == later


def test_a_loop_is_compiled_again_when_a_formula_in_another_file_changes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    start = "from auricle.kernels.compiled import serial\n"
    (tmp_path / "a_loop.py").write_text(f"{start}from a_formula import f\n@serial\ndef loop():\n    return f()\n")
    for value in (1, 22):
        (tmp_path / "a_formula.py").write_text(f"{start}@serial\ndef f():\n    return {value}\n")
        assert import_module("a_loop").loop() == value
        del sys.modules["a_loop"], sys.modules["a_formula"]
