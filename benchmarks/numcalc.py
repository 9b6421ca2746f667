"""Running Mesh2HRTF's NumCalc on one mesh at one frequency, with the settings that Mesh2HRTF gives it."""

from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

from auricle import Surface

SPEED_OF_SOUND = 343.0
DENSITY = 1.1839
VELOCITY = 0.1
MULTILEVEL_FMM = 4

# The frequency is given as a curve over made-up time steps, of which there is one.
INPUT = """\
{program} 1.0.0
benchmark
0 0 0 0 7 0
1 1 0.000001 0.00e+00 1 0 0
0 2
0.000000 0.000000e+00 0.0
0.000001 {frequency:.6e} 0.0
2 {elements} {nodes} 0 0 2 1 {method} 0
0 0 0 0.0000e+00 0 0 0
0 0 0 0
{speed} {density} 1.0 0.0e+00 0.0e+00 0.0e+00 0.0e+00
NODES
head_nodes.txt
grid_nodes.txt
ELEMENTS
head_elements.txt
grid_elements.txt
BOUNDARY
ELEM {face} TO {face} VELO {velocity} -1 0.0 -1
RETU
POST PROCESS
END
"""


def write_project(binary: Path, folder: Path, head: Surface, face: int, frequency: float, points: np.ndarray) -> None:
    """`points` are in metres, on a sphere. NumCalc is then run in `folder`, with no arguments."""
    folder.mkdir(parents=True)
    grid = ConvexHull(points).simplices  # NumCalc evaluates only at the nodes of elements
    _write_rows(folder / "head_nodes.txt", head.vertices / 1000, 0)
    _write_rows(folder / "head_elements.txt", head.faces, 0, " 0 0 0")
    _write_rows(folder / "grid_nodes.txt", points, len(head.vertices))
    _write_rows(folder / "grid_elements.txt", grid + len(head.vertices), len(head.faces), " 2 0 1")
    text = INPUT.format(
        # Each of the two projects that carry NumCalc wants its own name first.
        program="mesh2scattering" if b"mesh2scattering" in binary.read_bytes() else "Mesh2HRTF",
        frequency=frequency,
        elements=len(head.faces) + len(grid),
        nodes=len(head.vertices) + len(points),
        method=MULTILEVEL_FMM,
        speed=SPEED_OF_SOUND,
        density=DENSITY,
        face=face,
        velocity=VELOCITY,
    )
    (folder / "NC.inp").write_text(text)


def read_hrtf(folder: Path, head: Surface, face: int, frequency: float, points: np.ndarray) -> np.ndarray:
    """The pressure over that of the same volume flow at the origin, turned from NumCalc's exp(−iωt) to exp(+iωt)."""
    _, real, imaginary = np.loadtxt(folder / "be.out" / "be.1" / "pEvalGrid", skiprows=3).T
    omega, distances = 2 * np.pi * frequency, np.linalg.norm(points, axis=1)
    flow = VELOCITY * head.face_areas[face] / 1e6
    free = -1j * DENSITY * omega * flow * np.exp(1j * omega / SPEED_OF_SOUND * distances) / (4 * np.pi * distances)
    return ((real + 1j * imaginary) / free).conj()


def _write_rows(path: Path, rows: np.ndarray, first: int, ending: str = "") -> None:
    lines = (f"{number} {x} {y} {z}{ending}\n" for number, (x, y, z) in enumerate(rows.tolist(), first))
    path.write_text(f"{len(rows)}\n{''.join(lines)}")
