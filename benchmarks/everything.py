"""Times every command and every public name on made-up inputs, and prints Markdown tables. See docs/benchmarks.md.

Each run is a new process. The first run of each row is cold: all share one Numba cache that starts empty, so it
compiles whatever the rows above it did not. To see one row with nothing compiled, name it in --only. Compiling does not
depend on the input's size, so only the small input is run cold, and it is run again only if something was compiled.
"""

import argparse
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from everything_cases import COMMANDS, FUNCTIONS, Command, Function
from everything_inputs import Inputs
from processes import COMMAND, timed, watched
from typer.main import get_command

import auricle
from auricle.cli.commands import app

CHILD = Path(__file__).with_name("everything_child.py")
LARGE = 10
COLUMNS = "Small input | Cold, s | Warm, s | Call, s | GB | ×10: warm, s | Call, s | GB | Call's growth"
NOTES = """Cold and warm are whole processes, with start-up. For a command, the call is the public function of its name,
within the warm run. For the others it is a call that follows one on the small input. GB is the run's peak."""


@dataclass(frozen=True)
class Timing:
    whole: float
    call: float
    gigabytes: float


def commands_under(group: object, prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_under(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def uncovered() -> list[str]:
    """The commands and public names that nothing here times. Errors do no work, and an alias counts as its original."""
    covered = [getattr(auricle, name) for name in (*FUNCTIONS, *(each.verb for each in COMMANDS.values()))]
    public = {name: getattr(auricle, name) for name in auricle.__all__}
    return [name for name, _ in commands_under(get_command(app)) if name not in COMMANDS] + [
        name
        for name, value in public.items()
        if value not in covered and not (isinstance(value, type) and issubclass(value, Exception))
    ]


class Bench:
    def __init__(self, folder: Path, cache: Path | None, workers: int | None, cpu: bool) -> None:
        self._folder, self._cache, self._workers, self._cpu = folder, cache, workers, cpu
        self._sizes = [Inputs(folder / f"x{scale}", scale, self._prepare) for scale in (1, LARGE)]

    def row(self, name: str, case: Command | Function) -> str:
        small, large = self._sizes
        known = self._compiled()
        first = self._run(name, case, small)
        warm = first if self._compiled() == known else self._run(name, case, small) if case.repeats else None
        big = self._run(name, case, large) if case.scales else None
        cells = [f"`{name}`", case.sizes, f"{first.whole:.1f}" if self._cache else ""]
        cells += _cells(warm) if warm else ["", "", f"{first.gigabytes:.2f}"]
        cells += [*_cells(big), f"{big.call / warm.call:.1f}"] if big and warm else [""] * 4
        return f"| {' | '.join(cells)} |"

    def _compiled(self) -> set[Path]:
        return set(self._cache.rglob("*.nbc")) if self._cache else set()

    def _prepare(self, name: str, given: Inputs) -> None:
        """Untimed, and with the usual cache, so that the fresh one stays as it is."""
        timed(COMMAND, *self._words(name, COMMANDS[name], given))

    def _words(self, name: str, case: Command, given: Inputs) -> list[object]:
        options = [option.name for option in dict(commands_under(get_command(app)))[name].params]
        workers = ["--workers", self._workers] if self._workers and "workers" in options else []
        return [*name.split(), *case.arguments(given, given.folder / name), *workers]

    def _run(self, name: str, case: Command | Function, given: Inputs) -> Timing:
        out, answer, call = given.folder / name, self._folder / "seconds", given.folder / "call"
        if isinstance(case, Command):
            job = ["command", case.verb, *self._words(name, case, given)]
        else:
            call.write_bytes(pickle.dumps(case.call(given, out)))
            job = ["function", self._sizes[0].folder / "call", call]
        shutil.rmtree(out, ignore_errors=True)  # or the run would resume
        out.mkdir()
        environment = os.environ | ({"NUMBA_CACHE_DIR": str(self._cache)} if self._cache else {})
        clock, before = "process_time" if self._cpu else "perf_counter", _cpu_of_children()
        seconds, gigabytes = watched(lambda: timed(sys.executable, CHILD, answer, clock, *job, environment=environment))
        return Timing(_cpu_of_children() - before if self._cpu else seconds, float(answer.read_text()), gigabytes)


def _cpu_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _cells(timing: Timing) -> list[str]:
    return [f"{timing.whole:.1f}", f"{timing.call:.{4 if timing.call < 0.1 else 2}f}", f"{timing.gigabytes:.2f}"]


def main() -> None:
    cases = COMMANDS | FUNCTIONS
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", metavar="NAME", choices=cases, default=cases, help="commands or names")
    parser.add_argument("--skip", nargs="+", metavar="NAME", choices=cases, default=(), help="such as demo")
    parser.add_argument("--warm", action="store_true", help="use the usual Numba cache, which must be filled already")
    parser.add_argument("--cpu", action="store_true", help="for a busy machine: CPU seconds; a call's omit its workers")
    parser.add_argument("--workers", type=int, help="for the commands that take it")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep inputs and outputs here, and use them again")
    options = parser.parse_args()
    if missing := uncovered():
        raise SystemExit(f"everything_cases.py does not time: {', '.join(missing)}")

    start, failed = perf_counter(), []
    with tempfile.TemporaryDirectory() as scratch:
        cache = None if options.warm else Path(scratch, "cache")
        bench = Bench(options.keep or Path(scratch), cache, options.workers, options.cpu)
        for title, table in (("Command", COMMANDS), ("Function or class", FUNCTIONS)):
            if names := [name for name in table if name in options.only and name not in options.skip]:
                print(f"| {title} | {COLUMNS} |\n{'|---' * (COLUMNS.count('|') + 2)}|")
                for name in names:
                    try:
                        print(bench.row(name, cases[name]), flush=True)
                    except SystemExit as failure:  # the other rows are still worth having
                        failed.append(f"{name}: {failure}")
                print()
    print(f"{NOTES}\nAll this took {perf_counter() - start:.0f} s.")
    if failed:
        raise SystemExit("\n".join(failed))


if __name__ == "__main__":
    main()
