"""Calls that travel to a worker together."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from auricle.batch.calls import Call, Task, attempt

Outcomes = list[tuple[int, Any]]  # each call's number, and its result or Failure


@dataclass(frozen=True)
class Group:
    """The task and its calls are one pickle, so an argument that they share is in it once.

    Only the process that makes the calls unpacks them. `paths` are those found anywhere in their arguments.
    """

    numbers: tuple[int, ...]
    packed: bytes
    paths: tuple[Path, ...]
    threads: int

    @classmethod
    def of(cls, task: Task, calls: Mapping[int, Call], threads: int) -> Group:
        pickler = _PathNoter(packed := BytesIO())
        pickler.dump((task, calls))
        return cls(tuple(calls), packed.getvalue(), tuple(pickler.paths), threads)

    def run(self) -> Outcomes:
        task, calls = pickle.loads(self.packed)
        outcomes = attempt(task, [calls[number] for number in self.numbers], self.threads)
        return list(zip(self.numbers, outcomes, strict=True))

    def only(self, *numbers: int) -> Group:
        return replace(self, numbers=numbers)


def in_groups(calls: Iterable[tuple[int, Call]], size: int) -> Iterator[dict[int, Call]]:
    """Takes numbered calls only as the groups are asked for."""
    left = iter(calls)
    while some := dict(islice(left, size)):
        yield some


class _PathNoter(cloudpickle.Pickler):
    def __init__(self, file: BytesIO) -> None:
        super().__init__(file)
        self.paths: list[Path] = []

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Path):
            self.paths.append(value)
        return super().reducer_override(value)
