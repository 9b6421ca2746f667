"""From a head's mesh to what the solver needs: a sound surface and a vibrating patch for each ear."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from auricle.core import Floats, InputError, Ints, Surface, Transform
from auricle.io.meshes import read_surface
from auricle.io.units import MM_PER_UNIT, SizeRange, settle_unit
from auricle.mesh.clean import clean
from auricle.mesh.parts import diagonal
from auricle.mesh.places import nearest
from auricle.mesh.remesh import by_mmg
from auricle.mesh.splitting import with_disc

HEAD = SizeRange("a head", 200, 1200)


@dataclass(frozen=True, eq=False)
class EarMesh:
    ear: Literal["left", "right"]
    surface: Surface
    patch: Ints
    microphone: Floats


@dataclass(frozen=True, eq=False)
class PreparedHead:
    ears: tuple[EarMesh, ...]
    transform: Transform
    remarks: tuple[str, ...]


def prepare_head(
    head: str | Path | Surface,
    *,
    unit: str | None = None,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
    remesh: Literal["graded", "uniform"] | None = "graded",
    max_frequency: float,
    refinement: float = 1.0,
) -> PreparedHead:
    cleaned = clean(head if isinstance(head, Surface) else read_surface(head))
    unit, remarks = settle_unit(diagonal(cleaned.surface), unit, HEAD)
    transform = Transform.of(MM_PER_UNIT[unit])
    surface = transform.apply(cleaned.surface)
    if left is None and right is None:
        raise InputError("give the microphones with --left and --right")
    ears = []
    given: dict[Literal["left", "right"], ArrayLike | None] = {"left": left, "right": right}
    for ear, point in given.items():
        if point is None:
            continue
        _, patch, (microphone,) = nearest(transform.apply(point)[None], surface)
        mesh = surface
        if remesh:
            far = min(343e3 / max_frequency / 5, 12)
            for _ in range(2):
                sizes = np.clip(1 + 0.15 * (np.linalg.norm(mesh.vertices - microphone, axis=1) - 35), 1, far)
                mesh = by_mmg(mesh, sizes / refinement, hmin=0.5 / refinement, hmax=far, hausd=0.2, hgrad=1.3)
            microphone = nearest(microphone[None], mesh)[2][0]
            mesh, patch = with_disc(mesh, microphone, 1.0)
        ears.append(EarMesh(ear, mesh, patch, microphone))
    return PreparedHead(tuple(ears), transform, cleaned.remarks + remarks)
