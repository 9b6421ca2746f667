"""Writing a file whole or not at all."""

import errno
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from auricle.core import InputError


@contextmanager
def atomic(path: str | Path, suffix: str | None = None) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` when the block succeeds.

    It lies beside `path`, is hidden, and has its suffix or the one given, since writers choose their format by that.
    """
    path = Path(path)
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "it is a folder", str(path))
    with suppress(FileExistsError):  # a file has the folder's name, which opening one in it says more plainly
        path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".partial-{os.urandom(8).hex()}{suffix or path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        with suppress(FileNotFoundError, NotADirectoryError):
            temporary.unlink()


@contextmanager
def writing(path: str | Path, suffix: str | None = None) -> Iterator[Path]:
    """As `atomic`, with a failure told in the user's terms."""
    try:
        with atomic(path, suffix) as temporary:
            yield temporary
    except OSError as error:
        raise InputError(f"{path}: it cannot be written ({error.strerror or error})") from error


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
