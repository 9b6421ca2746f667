"""The numbers in a mesh that is stored as text, read without a step of Python for each line."""

import re
from array import array
from contextlib import suppress
from pathlib import Path

import numpy as np

from auricle.core import Floats, Ints

_NOT_WHOLE = bytes(byte not in b"0123456789 \t\r\n" for byte in range(256))


def without_comments(path: Path) -> bytes:
    """With Unix line ends, and without a byte-order mark or the padding that old programs end with."""
    text = path.read_bytes().removeprefix(b"\xef\xbb\xbf").rstrip(b"\0\x1a")
    return re.sub(rb"#.*", b"", text.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))


def leading_numbers(text: bytes) -> Floats:
    """Up to the first word that is no number. Whole numbers at the end, as of faces, are five times quicker."""
    last = text.translate(_NOT_WHOLE).rfind(1)
    whole = text[last + 1 :].lstrip(b"0123456789") if last >= 0 else text
    numbers = array("d")
    with suppress(ValueError):  # what came before it has been added
        numbers.extend(map(float, text[: len(text) - len(whole)].split()))
        return np.concatenate([numbers, np.fromstring(whole.strip(), np.int64, sep=" ")])
    return np.asarray(numbers)


def word_starts(text: bytes) -> Ints:
    filled = np.frombuffer(b" " + text, np.uint8) > ord(" ")
    return np.flatnonzero(filled[1:] > filled[:-1])


def counts_by_line(text: bytes, places: Ints) -> Ints:
    """How many of these rising places in the text each line has."""
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    return np.diff(np.searchsorted(places, ends), prepend=0, append=len(places))
