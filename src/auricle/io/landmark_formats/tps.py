"""TPS files, as tpsDig, geomorph and Modan write them."""

import logging
import re
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

import numpy as np

from auricle.core import Floats, InputError
from auricle.io.landmark_formats import numbers
from auricle.io.landmark_formats.numbers import MISSING_WORDS, Row
from auricle.io.landmark_formats.specimen import Specimen
from auricle.io.limits import MOST_LANDMARKS
from auricle.io.tables import cell_number

log = logging.getLogger(__name__)


@dataclass
class _Block:
    """The rows of coordinates below a line that claims how many there are."""

    line: int
    claimed: int
    rows: list[Row] = field(default_factory=list)

    def points(self, dimension: int) -> Floats:
        rows = self.rows
        if len(rows) == 1 and len(cells := rows[0][1]) == self.claimed * dimension:
            rows = [(rows[0][0], cells[start : start + dimension]) for start in range(0, len(cells), dimension)]
        if len(rows) != self.claimed:
            raise InputError(f"line {self.line}: it claims {self.claimed} points, but {len(rows)} lines follow")
        return numbers.points(rows, dimension)


@dataclass
class Record:
    landmarks: _Block
    is_3d: bool
    id: str
    image: str = ""
    scale: float | None = None
    curves: list[_Block] = field(default_factory=list)
    outlines: list[_Block] = field(default_factory=list)
    coded: str = ""  # the key of an outline that is not given as points

    @property
    def unit(self) -> str:
        return "pixels (no SCALE)" if self.scale is None else "the unit of a SCALE"

    def points(self, with_curves: bool) -> Floats:
        return np.concatenate(self.pieces([self.landmarks, *(self.curves if with_curves else ())]))

    def pieces(self, blocks: list[_Block]) -> list[Floats]:
        first = next((block.rows[0][1] for block in blocks if block.rows), [])
        dimension = 3 if self.is_3d or len(first) == 3 else 2  # some programs write LM= for 3D as well
        return [block.points(dimension) for block in blocks]


def recognises(text: str) -> bool:
    return re.search(r"^\s?lm3?\s*=\s*\d", text, re.IGNORECASE | re.MULTILINE) is not None


def read(text: str) -> list[Specimen]:
    records = read_records(text)
    with_curves = len({tuple(curve.claimed for curve in record.curves) for record in records}) == 1
    if not with_curves and records:
        if not records[0].landmarks.claimed:
            raise InputError("it has only curves, and their numbers of points differ between specimens")
        log.warning("The TPS curves are left out, since their numbers of points differ between specimens")
    specimens = []
    for record, name in zip(records, record_ids(records), strict=True):
        points = numbers.without_codes(record.points(with_curves), [-1]) * (record.scale or 1)
        specimens.append(Specimen(points, (), name, record.landmarks.line, record.unit))
    return specimens


def read_records(text: str) -> list[Record]:
    records: list[Record] = []
    rows: list[Row] | None = None  # where coordinates go now
    key = section = ""
    for line, content in numbers.filled_lines(text):
        if content.startswith(("#", "'", '"')):
            continue
        if "=" not in content:
            if rows is not None:
                rows.append((line, numbers.fields(content)))
            elif records and (key != "comment" or cell_number(content.split()[0]) is not None):
                raise InputError(f"line {line}: {content[:40]!r} belongs to no LM= or POINTS=")
            continue
        key, _, value = (part.strip() for part in content.partition("="))
        key, rows = key.lower(), None
        if key in ("lm", "lm3"):
            claimed, name = [*value.split(maxsplit=1), "", ""][:2]
            block = _Block(line, numbers.count(claimed, line, "landmarks", MOST_LANDMARKS))
            records.append(Record(block, key == "lm3", name))
            rows, section = block.rows, ""
        elif not records:
            if key in ("id", "image", "scale"):
                raise InputError(f"line {line}: {key.upper()}= comes before the first LM=, so its specimen is unclear")
        elif key in ("curves", "outlines"):
            section = key
        elif key == "points":
            blocks = records[-1].outlines if section == "outlines" else records[-1].curves
            blocks.append(_Block(line, numbers.count(value, line, "points", MOST_LANDMARKS)))
            rows = blocks[-1].rows
        elif key in ("chain", "radii", "radiixy"):
            records[-1].coded, rows = key.upper(), []
        elif key == "variables":
            rows = []  # not landmarks
        elif key == "id":
            records[-1].id = value
        elif key == "image":
            records[-1].image = PureWindowsPath(value).name
        elif key == "scale":
            records[-1].scale = _scale(value, line)
        elif re.search(r"lm3?$", key):
            raise InputError(f"line {line}: LM= must start its line, not {content[:40]!r}")
    return records


def _scale(text: str, line: int) -> float | None:
    if text.lower() in MISSING_WORDS:
        return None
    scale = cell_number(text)
    if scale is None or scale <= 0:
        raise InputError(f"line {line}: SCALE must be a positive number or empty, not {text[:40]!r}")
    return scale


def record_ids(records: list[Record]) -> list[str]:
    """The ID, or else the image. tpsDig counts IDs from 0 in each file, and then the image names a specimen better."""
    ids = [record.id for record in records]
    images = [record.image for record in records]
    if all(name.isdecimal() for name in ids):
        repeated = len(set(ids)) < len(ids)
        counted = repeated or len(ids) == 1 or ids == [str(number) for number in range(len(ids))]
        if counted and all(images) and len(set(images)) == len(images):
            return images
        if len(ids) == 1:
            return [""]
    return [name or image for name, image in zip(ids, images, strict=True)]
