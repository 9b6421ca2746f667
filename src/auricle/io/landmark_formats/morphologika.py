"""Morphologika's text files."""

import re

from auricle.core import InputError
from auricle.io.landmark_formats import numbers
from auricle.io.landmark_formats.numbers import Line
from auricle.io.landmark_formats.specimen import Specimen
from auricle.io.limits import MOST_LANDMARKS, MOST_SPECIMENS


def recognises(text: str) -> bool:
    return any(content.lower().startswith("[individuals]") for _, content in numbers.filled_lines(text))


def read(text: str) -> list[Specimen]:
    sections = _sections(text)
    individuals = _count(sections, "individuals", MOST_SPECIMENS)
    landmarks = _count(sections, "landmarks", MOST_LANDMARKS)
    dimension = _count(sections, "dimensions", 3)
    if dimension < 2:
        raise InputError("[dimensions] must be 2 or 3")
    rows = [(line, numbers.fields(content)) for line, content in _entries(sections, "rawpoints")]
    if len(rows) != individuals * landmarks or not rows:
        raise InputError(f"it claims {individuals} individuals of {landmarks} landmarks, but has {len(rows)} points")
    names = [name for _, name in _entries(sections, "names")]
    if names and len(names) != individuals:
        raise InputError(f"it claims {individuals} individuals, but has {len(names)} names")
    comments = [content.lstrip("'# ") for _, content in sections["rawpoints"] if content.startswith("'")]
    names = names or (comments if len(set(comments)) == len(comments) == individuals else [""] * individuals)
    shapes = numbers.points(rows, dimension).reshape(individuals, landmarks, dimension)
    return [Specimen(points, (), names[index], rows[index * landmarks][0]) for index, points in enumerate(shapes)]


def _sections(text: str) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {}
    section: list[Line] = []
    for line, content in numbers.filled_lines(text):
        if content.startswith("[") and (title := re.match(r"\[(\w+)\]\s*(.*)", content)):
            if title[1].lower() in sections:
                raise InputError(f"line {line}: there is a second [{title[1]}]")
            section = sections[title[1].lower()] = []
            content = title[2]
        if content:
            section.append((line, content))
    return sections


def _entries(sections: dict[str, list[Line]], name: str) -> list[Line]:
    return [entry for entry in sections.get(name, []) if not entry[1].startswith("'")]


def _count(sections: dict[str, list[Line]], name: str, most: int) -> int:
    for line, content in _entries(sections, name):
        return numbers.count(content, line, name, most)
    raise InputError(f"it has no number below [{name}]")
