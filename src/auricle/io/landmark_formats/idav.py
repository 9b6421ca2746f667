"""The .pts files of the IDAV Landmark Editor."""

import re

from auricle.core import InputError
from auricle.io.landmark_formats import numbers
from auricle.io.landmark_formats.specimen import Specimen, own_names
from auricle.io.limits import MOST_LANDMARKS


def recognises(text: str) -> bool:
    """Laser scanners give their point clouds the same suffix."""
    return re.match(r"\s*version\s+\d", text, re.IGNORECASE) is not None


def read(text: str) -> list[Specimen]:
    lines = numbers.filled_lines(text)
    if not recognises(text) or len(lines) < 2:
        raise InputError("it does not start with 'Version 1.0' and a count, as IDAV landmarks do")
    _, (line, content), *body = lines
    claimed = numbers.count(content, line, "landmarks", MOST_LANDMARKS)
    if claimed != len(body):
        raise InputError(f"line {line}: it claims {claimed} landmarks, but {len(body)} lines follow")
    rows = [(line, content.rsplit(maxsplit=3)) for line, content in body]
    labels = [cells[0] for _, cells in rows]
    automatic = all(re.fullmatch(r"[SCPD]\d{3,}(-\d+)?", label) for label in labels)
    points = numbers.points([(line, cells[1:]) for line, cells in rows], 3)
    return [Specimen(points, () if automatic else own_names(labels))]
