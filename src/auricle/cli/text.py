"""Printing that no file name can break."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

# Control codes, and the stand-ins that Python puts for bytes of a name that it cannot decode.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\udc80-\udcff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)


def say(*lines: str) -> None:
    """Results, on stdout."""
    _write(sys.stdout, lines)


def note(*lines: str) -> None:
    """Everything else, on stderr."""
    _write(sys.stderr, lines)


@contextmanager
def warnings_shown() -> Iterator[None]:
    log, handler = logging.getLogger("auricle"), _Warnings(logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


class _Warnings(logging.Handler):
    """Looks stderr up each time, since a progress bar stands in for it to keep messages above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        note(f"Warning: {record.getMessage()}")


def _write(stream: TextIO | None, lines: tuple[str, ...]) -> None:
    if stream is None:  # closed by the caller
        return
    encoding = stream.encoding or "utf-8"
    text = "".join(f"{printable(line)}\n" for line in lines)
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
    stream.flush()
