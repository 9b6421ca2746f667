"""Wavefront OBJ. Only `v` and `f` lines are read, since libraries renumber vertices by texture and material."""

import re
from pathlib import Path

from auricle.core import InputError, Surface
from auricle.io.formats.polygons import polygon_surface
from auricle.io.limits import require_mesh_counts

MANY_UNUSED = 8


def read(path: Path) -> Surface:
    text = path.read_text(encoding="utf-8-sig", errors="replace").rstrip("\0\x1a")
    require_mesh_counts(vertices=text.count("\nv "), faces=text.count("\nf "))
    vertices, sizes = [], []
    corners: list[int] = []
    for line in re.sub(r"#.*", "", text).replace("\\\n", " ").split("\n"):
        try:
            match line.split():
                case ["v", x, y, z, *_]:
                    vertices.append((float(x), float(y), float(z)))
                case ["f", *words] if len(words) >= 3 and words[0].count("/") == words[-1].count("/"):
                    numbers = [int(word.partition("/")[0]) for word in words]
                    corners += [number + len(vertices) if number < 0 else number - 1 for number in numbers]
                    sizes.append(len(numbers))
                case ["v" | "f", *_]:
                    raise ValueError
        except ValueError:
            raise InputError(f"it is cut short or damaged at the line {line.strip()[:80]!r}") from None
    surface = polygon_surface(vertices, corners, sizes)
    # OBJ declares no counts, and some whole files lack the last line end: only both signs together show a cut.
    if not text.endswith("\n") and len(vertices) - len(set(corners)) > max(MANY_UNUSED, len(vertices) / 100):
        raise InputError("it is cut short: it stops in mid-line, and many of its vertices have no face")
    return surface


def write(path: Path, surface: Surface) -> None:
    lines = [f"v {x} {y} {z}\n" for x, y, z in surface.vertices.tolist()]
    lines += [f"f {a} {b} {c}\n" for a, b, c in (surface.faces + 1).tolist()]
    path.write_bytes("".join(lines).encode())
