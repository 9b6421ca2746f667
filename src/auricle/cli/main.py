"""The entry point: runs a command, and turns what stopped it into a message and an exit code."""

from collections.abc import Sequence

from auricle.batch.causes import full_disk, interrupted
from auricle.batch.collector import collect_rarely
from auricle.cli.commands import app
from auricle.cli.text import note, warnings_shown

INTERRUPTED = 130


def main(args: Sequence[str] | None = None) -> int:
    collect_rarely()
    try:
        with warnings_shown():
            app(args, prog_name="auricle")
    except SystemExit as end:
        return _interrupted() if end.code == INTERRUPTED else int(end.code or 0)
    except Exception as error:
        if interrupted(error):
            return _interrupted()
        if (message := _message(error)) is None:
            raise
        note(*f"Error: {message}".split("\n"))
        return 1
    return 0


def _interrupted() -> int:
    note("Interrupted. The same command resumes any fitting or simulating, and starts anything else again.")
    return INTERRUPTED


def _message(error: Exception) -> str | None:
    """None for a bug, whose traceback is wanted."""
    from auricle.core import AuricleError  # here, since it loads NumPy

    if full := full_disk(error):
        what = error if isinstance(error, AuricleError) else f"the results cannot be written ({full.strerror})"
        return f"{what}\nMake room, and run the same command again: it keeps any fitting or simulating that is done."
    if isinstance(error, AuricleError):
        return str(error)
    if isinstance(error, OSError):
        path, cause = error.filename2 or error.filename, error.strerror or str(error)
        return f"{path}: {cause}" if path else cause
    return "there is not enough memory" if isinstance(error, MemoryError) else None
