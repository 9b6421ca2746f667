"""How many workers the machine's memory allows."""

from collections.abc import Iterator
from pathlib import Path

import psutil

from auricle.batch.workers import worker_count
from auricle.core import AuricleError

OWN_GROUPS = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")
# For each version's controller: its folder, the limit, the use, and the part of the use that is given up on demand.
GROUP_FILES = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def workers_that_fit(wanted: int | None, bytes_each: float, job: str) -> int:
    """As many as are wanted, or as there are cores, if memory allows. `job` words the error when not even one fits."""
    return min(worker_count(wanted), calls_that_fit(available_bytes(), bytes_each, job))


def calls_that_fit(free: float, bytes_each: float, job: str) -> int:
    if bytes_each > free:
        raise AuricleError(f"{job} needs about {bytes_each / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free")
    return int(free // max(bytes_each, 1))


def available_bytes() -> int:
    """psutil sees the whole machine, so the limit of a container or a cluster's job is looked up too."""
    return min([psutil.virtual_memory().available, *_room_in_groups()])


def _room_in_groups() -> Iterator[int]:
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.is_file() else []:
        _, controller, name = line.split(":", 2)
        if controller not in GROUP_FILES:
            continue
        root, limit, used, spare = GROUP_FILES[controller]
        group = Path(name.lstrip("/"))
        for folder in (GROUPS / root / each for each in (group, *group.parents)):
            try:
                room = int((folder / limit).read_text()) - int((folder / used).read_text())
                counts = dict(row.split() for row in (folder / "memory.stat").read_text().splitlines())
            except OSError, ValueError:  # hidden from a container, or "max"
                continue
            yield max(0, room + int(counts.get(spare, 0)))
