"""Results that are one file, with a name of the user's choice."""

import filecmp
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from auricle.core import InputError
from auricle.io.files import writing
from auricle.workflows.file_set import folder_holding, plain, require_no_input

log = logging.getLogger(__name__)


def require_free(out: str | Path, *inputs: object) -> None:
    """Refuse, before the work, a name that the result cannot have."""
    path = plain(out)
    if path.is_dir():
        raise InputError(f"{out} is a folder; choose another output file")
    if blocker := next((each for each in path.parents if each.is_file()), None):
        raise InputError(f"{out}: it cannot be written, since {blocker} is a file")
    require_no_input([path], inputs)
    if folder := folder_holding(path):
        raise InputError(f"{out} belongs to the results in {folder}; choose another output file")


@contextmanager
def keeping_earlier(out: str | Path) -> Iterator[None]:
    """For a block that writes `out` whole or not at all. If that changes a file, the old one is kept as `out`.~N~."""
    path = plain(out)
    if not path.is_file():
        yield
        return
    kept = next(each for number in count(1) if not (each := path.with_name(f"{path.name}.~{number}~")).exists())
    with writing(kept) as temporary:
        shutil.copy2(path, temporary)
    try:
        yield
    finally:
        if filecmp.cmp(path, kept, shallow=False):
            kept.unlink()
        else:
            log.warning("%s was there already; the earlier file is kept as %s", out, kept.name)
