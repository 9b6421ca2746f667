"""A sound file of every kind that auricle parses itself, and seeded ways to damage one."""

import io
import json
import re

import numpy as np
from mesh_files import ALL, lines, vtp_by_vtk
from PIL import Image
from scan_shapes import CUBE_CORNERS, CUBE_QUADS, cube

from auricle.io.meshes import write_surface

WORDS = [b"", b"0", b"-1", b"1.5", b"99999", b"2000000000", b"4000000000000", b"9" * 30, b"1e999", b"nan", b"x"]
MARKUPS = {"markups": [{"type": "Fiducial", "controlPoints": [{"label": "a", "position": [1, 2, 3]}]}]}
LANDMARKS = {
    ".tps": "LM=2\n1 2\n3 4\nCURVES=1\nPOINTS=1\n5 7\nID=a\nSCALE=0.5\n",
    ".nts": "1 2L 4 1 999 DIM=2\na b\n1 2 3 4\n5 6 7 8\n",
    ".txt": "[individuals]\n1\n[landmarks]\n2\n[dimensions]\n2\n[names]\na\n[rawpoints]\n1 2\n3 4\n",
    ".pts": "Version 1.0\n2\nS000 1 2 3\nS001 4 5 6\n",
    ".fcsv": "# CoordinateSystem = 0\n# columns = label,x,y,z\na,1,2,3\nb,4,5,6\n",
    ".json": json.dumps(MARKUPS),
    ".pp": '<PickedPoints><point x="1" y="2" z="3" name="0" active="1"/></PickedPoints>',
    ".csv": "id,landmark,x,y\na,1,1.5,2\na,2,3,4\nb,1,5,6\nb,2,7,8\n",
    ".tsv": "id\tx1\ty1\tx2\ty2\na\t1,5\t2\t3\t4\nb\t5\t6\t7\t8\n",
}
OUTLINES = {".tps": "LM=0\nOUTLINES=1\nPOINTS=3\n0 0\n4 0\n0 3\nSCALE=2\n", ".csv": "point,x,y\n1,0,0\n2,4,0\n3,0,3\n"}


def image(kind):
    file = io.BytesIO()
    Image.fromarray(np.pad(np.tri(12, dtype=np.uint8) * 255, 4)).save(file, kind)
    return file.getvalue()


def sound_files(folder):
    """The reader, suffix and bytes of each."""
    files = [("mesh", suffix, encode(CUBE_CORNERS, cube().faces)) for suffix, encode in ALL]
    files += [("mesh", suffix, encode(CUBE_CORNERS, CUBE_QUADS)) for suffix, encode in ALL[:2]]
    files += [("mesh", ".vtp", vtp_by_vtk(cube(), compressor=name, raw=True)) for name in ("None", "LZ4", "LZMA")]
    for suffix in (".stl", ".vtk", ".vtp"):
        write_surface(folder / f"sound{suffix}", cube())
        files.append(("mesh", suffix, (folder / f"sound{suffix}").read_bytes()))
    files += [("mesh", ".xyz", lines(CUBE_CORNERS)), ("table", ".csv", 'id;side;age\n"a";L;3\nb;R;4\n')]
    files += [("landmarks", *file) for file in LANDMARKS.items()] + [("outlines", *file) for file in OUTLINES.items()]
    files += [("outlines", f".{kind}", image(kind)) for kind in ("png", "tiff", "bmp", "gif")]
    return [(reader, suffix, data.encode() if isinstance(data, str) else data) for reader, suffix, data in files]


def damaged(content, random):
    """Cut short, or with a stretch lost, doubled or written over, or with another word for one of its numbers."""
    start = int(random.integers(len(content)))
    end = start + int(random.choice([1, 4, 30]))
    numbers = [found.span() for found in re.finditer(rb"\d+", content)]
    match random.integers(7 if numbers else 4):
        case 0:
            return content[:start]
        case 1:
            return content[:start] + content[end:]
        case 2:
            return content[:end] + content[start:]
        case 3:
            return content[:start] + random.bytes(end - start) + content[end:]
    start, end = numbers[random.integers(len(numbers))]
    return content[:start] + WORDS[random.integers(len(WORDS))] + content[end:]
