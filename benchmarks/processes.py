"""The time and memory that other processes take."""

import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import psutil

COMMAND = Path(sys.executable).with_name("auricle")


def watched[Result](job: Callable[[], Result]) -> tuple[Result, float]:
    """The job's result, and the most gigabytes that the processes it started held together."""
    start, peak = perf_counter(), 0
    with ThreadPoolExecutor(1) as pool:
        running, ours = pool.submit(job), psutil.Process()
        while not running.done():
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in ours.children(recursive=True)))
            wait([running], min(0.2, (perf_counter() - start) / 50))
    return running.result(), peak / 1e9


def timed(*command: object, folder: Path | None = None, environment: dict[str, str] | None = None) -> float:
    start = perf_counter()
    ran = subprocess.run(
        list(map(str, command)), cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if ran.returncode:
        raise SystemExit(f"{command[0]} failed:\n{ran.stdout.decode(errors='replace')[-2000:]}")
    return perf_counter() - start


def run_command(*arguments: object) -> tuple[float, float]:
    """Seconds and gigabytes of one `auricle` command."""
    return watched(lambda: timed(COMMAND, *arguments))
