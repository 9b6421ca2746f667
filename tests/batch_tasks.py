"""Tasks for the batch tests, in a module that worker processes can import."""

import errno
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np
from threadpoolctl import threadpool_info

from auricle.core import Floats, InputError


@dataclass(frozen=True)
class Answer:
    """`stamp` differs each time a task really runs."""

    text: str
    pid: int
    stamp: str


@dataclass(frozen=True)
class Threads:
    numba: int
    libraries: int


@dataclass(frozen=True)
class Numbers:
    values: Floats
    total: float


def echo(*arguments) -> Answer:
    return Answer(" ".join(map(str, arguments)), os.getpid(), os.urandom(8).hex())


def act(action) -> Answer:
    match action:
        case "slow":
            time.sleep(0.3)
        case "refuse":
            raise InputError("no ear here")
        case "bug":
            raise KeyError("oops")
        case "interrupted":
            raise SystemError("returned a result with an exception set") from KeyboardInterrupt()
        case "quit":
            raise SystemExit(3)
        case "full" | "full, reworded":
            fail_with(OSError(errno.ENOSPC, "No space left on device"), reworded=action != "full")
        case "exit":
            os._exit(1)
        case "kill":
            os.kill(os.getpid(), signal.SIGKILL)
    return echo(action)


def fail_with(cause, reworded) -> Answer:
    try:
        raise cause
    except Exception:
        if reworded:
            raise InputError("it cannot be used") from None
        raise


def grow(items):
    items.append(None)
    return len(items)


def read(path) -> Answer:
    return echo(path.read_text())


def overwrite_then_read(path, text) -> Answer:
    path.write_text(text)
    return read(path)


def hang_from(number, first, folder) -> Answer:
    """Leave a mark of having started; calls from `first` on then hang until the folder holds "go"."""
    Path(folder, f"started-{number}-{os.getpid()}").touch()
    deadline = time.monotonic() + 120
    while number >= first and not Path(folder, "go").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    return echo(number)


def count_threads() -> Threads:
    return Threads(numba.get_num_threads(), max(library["num_threads"] for library in threadpool_info()))


def strided() -> Numbers:
    values = np.arange(12, dtype=np.float32).reshape(3, 4).T[::2]
    return Numbers(values, values.sum())
