"""Python's garbage collector, in the processes that are ours: the command and its workers.

Numba and SciPy load hundreds of thousands of objects that last. Searching them for cycles, again and again as they load
and once more at exit, takes a fifth of a short command's time.
"""

import atexit
import gc
from functools import cache

YOUNG_OBJECTS = 50_000


@cache
def collect_rarely() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)


def collect_young() -> None:
    """After each call, since a few objects in a cycle may hold gigabytes. It visits only what is new, so is quick."""
    gc.collect(1)
