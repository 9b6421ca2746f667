"""One process of everything.py. It writes the seconds spent in the public function to the file that it is given."""

import pickle
import sys
import time
from pathlib import Path


def command(clock, verb: str, *arguments: str) -> float:
    """Runs as `auricle` does, with a stopwatch round the function that the command calls."""
    import auricle
    from auricle.cli.main import main

    function, seconds = getattr(auricle, verb), []

    def timed(*given, **named):
        start = clock()
        result = function(*given, **named)
        seconds.append(clock() - start)
        return result

    setattr(sys.modules[function.__module__], verb, timed)
    if main(arguments) or not seconds:
        raise SystemExit(f"the command failed, or did not call {verb}")
    return seconds[0]


def function(clock, *pickled: str) -> float:
    """The time of the last call. Each has its own copy of the arguments, since they keep what they have worked out."""
    for path in pickled:
        call = pickle.loads(Path(path).read_bytes())
        start = clock()
        call()
    return clock() - start


if __name__ == "__main__":
    answer, clock, kind, *rest = sys.argv[1:]
    Path(answer).write_text(str({"command": command, "function": function}[kind](getattr(time, clock), *rest)))
