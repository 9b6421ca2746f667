"""Times the reading of text meshes of 200,000 faces beside trimesh, meshio and libigl, in CPU seconds."""

import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import igl
import meshio
import numpy as np
import trimesh

import auricle

READERS = {
    "auricle": auricle.read_surface,
    "trimesh": partial(trimesh.load_mesh, process=False),
    "meshio": meshio.read,
    "libigl": igl.read_triangle_mesh,
}


def main() -> None:
    torus = trimesh.creation.torus(30, 10, major_sections=400, minor_sections=250)
    noise = np.random.default_rng(0).normal(0, 0.01, torus.vertices.shape)
    mesh = trimesh.Trimesh((torus.vertices + noise).round(6), torus.faces, process=False)
    contents = {
        "obj": mesh.export(file_type="obj", digits=6),
        "off": mesh.export(file_type="off", digits=6),
        "ply": mesh.export(file_type="ply", encoding="ascii").decode(),
        "stl": mesh.export(file_type="stl_ascii").replace("\n\n", "\n"),  # meshio fails on a blank line
    }
    with tempfile.TemporaryDirectory() as folder:
        for suffix, content in contents.items():
            (path := Path(folder) / f"torus.{suffix}").write_text(content)
            seconds = {
                name: min(timeit.repeat(partial(read, str(path)), timer=time.process_time, number=1, repeat=2))
                for name, read in READERS.items()
            }
            print(suffix, ", ".join(f"{name} {each:.2f}" for name, each in seconds.items()))


if __name__ == "__main__":
    main()
