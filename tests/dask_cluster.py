"""A real Dask scheduler and workers on loopback, started as the manual says."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from distributed import Client


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class DaskCluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", "scheduler.json")
        self.address = wait_until(self._written_address)
        self.client = Client(self.address, set_as_default=False)

    def add_worker(self, *options):
        count = len(self.client.nthreads())
        process = self._start("worker", self.address, *options)
        wait_until(lambda: len(self.client.nthreads()) > count)
        return process

    def close(self):
        self.client.close(timeout=1)
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _written_address(self):
        with suppress(OSError, ValueError):
            return json.loads((self.folder / "scheduler.json").read_text())["address"]

    def _start(self, role, *options):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *map(str, options), *loopback]
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(sys.path),
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
        }
        with (self.folder / f"{role}-{len(self.processes)}.log").open("w") as log:
            process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        self.processes.append(process)
        return process
