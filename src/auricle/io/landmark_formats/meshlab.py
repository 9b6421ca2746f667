"""MeshLab's picked points."""

from xml.parsers import expat

from auricle.core import InputError
from auricle.io.landmark_formats import numbers
from auricle.io.landmark_formats.numbers import Row
from auricle.io.landmark_formats.specimen import Specimen, own_names


def read(text: str) -> list[Specimen]:
    parser = expat.ParserCreate()
    rows: list[Row] = []
    labels: list[str] = []

    def element(tag: str, attributes: dict[str, str]) -> None:
        if tag == "point":
            placed = attributes.get("active") != "0"
            cells = [attributes[axis] for axis in "xyz" if axis in attributes] if placed else [""] * 3
            rows.append((parser.CurrentLineNumber, cells))
            labels.append(attributes.get("name", ""))

    def entity(*_: object) -> None:
        raise InputError(f"line {parser.CurrentLineNumber}: it declares an XML entity, which MeshLab never does")

    parser.StartElementHandler = element
    parser.EntityDeclHandler = entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(f"line {error.lineno}: it is damaged ({expat.ErrorString(error.code)})") from None
    automatic = all(label.isdecimal() for label in labels)
    return [Specimen(numbers.points(rows, 3), () if automatic else own_names(labels))]
