"""Keeping Numba's threads safe in a caller's own threads and processes.

Its layer "workqueue", which it takes where there is no OpenMP, aborts if two threads enter it at once. With GNU's
OpenMP, a forked process is killed at its first parallel loop, and a `multiprocessing.Pool` then waits for ever.
"""

import os
import sys
from contextlib import suppress
from threading import Lock

import numba


class _Threads:
    def __init__(self) -> None:
        self.turn = Lock()  # held for each parallel loop, which uses all the cores anyway
        self.usable = True

    def after_fork(self) -> None:
        self.turn = Lock()  # the thread that held it may have been left behind
        with suppress(ValueError):  # no layer was started yet
            self.usable = self.usable and not (sys.platform == "linux" and numba.threading_layer() == "omp")


THREADS = _Threads()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=THREADS.after_fork)
