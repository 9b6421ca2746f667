"""The search for a scan's pose and hand: hundreds of starts climb at once, and the worse are dropped in rounds."""

from typing import NamedTuple

import numpy as np

from auricle.align.search import even_rotations
from auricle.core import Floats, Ints, Transform
from auricle.impressions.mould import Mould
from auricle.impressions.skin import Skin
from auricle.kernels.compiled import inlined, serial

STARTS = 240  # for each hand; every rotation is within about 35° of one
# The probes, the width in mm within which they count as near, the steps, and the starts of each hand that go on.
ROUNDS = ((32, 4.0, 3, 48), (64, 3.0, 4, 12), (160, 2.0, 5, 12))
CELL, REACH = 1.5, 4  # the grid of nearest points: its spacing in mm, and how many cells it reaches from the scan
SLIDING = 0.1  # how much a distance along the surface counts beside one across it
DISTINCT = 2.5  # mm by which two poses must move the probes apart


class Pose(NamedTuple):
    """From the skin to the mould, and how well the two then agree, from 0 to 1."""

    transform: Transform
    likeness: float


def likely_poses(skin: Skin, mould: Mould, count: int) -> list[list[Pose]]:
    """For each hand, up to `count` distinct poses, the best first.

    The mould's points look for the scan, and not the reverse, so whatever else the scan holds does no harm.
    """
    points, normals = skin.points[: skin.even], skin.normals[: skin.even]
    low = points.min(axis=0) - (REACH + 1) * CELL
    shape = ((points.max(axis=0) - low) / CELL).astype(int) + REACH + 3
    nearest = np.full(shape, -1, np.int32)
    _fill_nearest(((points - low) / CELL).astype(np.float32), nearest, np.full(shape, 1e9, np.float32))
    targets = np.column_stack([points - low, normals])

    centre = mould.centre
    probes = np.column_stack([mould.surface.vertices - centre, mould.normals])[mould.order]
    found = []
    for hand in (1, -1):
        turns = hand * even_rotations(STARTS)
        poses = np.concatenate([turns, (skin.centre - low + turns @ (centre - mould.scan_centre))[..., None]], axis=2)
        for probe_count, width, steps, kept in ROUNDS:
            scores = _climb(poses, probes[:probe_count], targets, nearest, width, steps)
            best = np.argsort(-scores, kind="stable")[:kept]
            poses, scores = poses[best], scores[best]
        chosen = _distinct(probes[:16, :3] @ poses[..., :3].mT + poses[:, None, :, 3], count)
        found.append(
            [
                Pose(Transform.of(turn.T, centre - turn.T @ (shift + low)), float(score))
                for turn, shift, score in zip(poses[chosen, :, :3], poses[chosen, :, 3], scores[chosen], strict=True)
            ]
        )
    return found


def _distinct(placed: Floats, count: int) -> list[int]:
    apart = np.linalg.norm(placed[:, None] - placed, axis=3).mean(axis=2) > DISTINCT
    chosen = [0]
    for rank in range(len(placed)):
        if len(chosen) < count and apart[rank, chosen].all():
            chosen.append(rank)
    return chosen


@serial
def _fill_nearest(points: Floats, nearest: Ints, least: Floats) -> None:
    """Each point, given in cells, claims the cells around it that have no nearer one."""
    for number in range(len(points)):
        x, y, z = points[number, 0], points[number, 1], points[number, 2]
        for i in range(int(x) - REACH, int(x) + REACH + 1):
            for j in range(int(y) - REACH, int(y) + REACH + 1):
                across = (i + 0.5 - x) ** 2 + (j + 0.5 - y) ** 2
                if across < (REACH + 0.5) ** 2:
                    for step in range(2 * REACH + 1):
                        k = np.uint64(int(z) - REACH + step)
                        squared, held = np.float32(across + (k + 0.5 - z) ** 2), least[i, j, k]
                        owner = nearest[i, j, k]
                        nearest[i, j, k] = owner + (number - owner) * (squared < held)
                        least[i, j, k] = min(squared, held)


@serial
def _climb(poses: Floats, probes: Floats, targets: Floats, nearest: Ints, width: float, steps: int) -> Floats:
    """Robust point-to-plane steps for each (3, 4) pose of the probes, in place. Returns the likeness after them."""
    scores, rows, system = np.empty(len(poses)), np.zeros((7, len(probes)), np.float32), np.empty((6, 7))
    for number in range(len(poses)):
        pose = poses[number]
        for step in range(steps + 1):
            score = mass = inertia = tx = ty = tz = fx = fy = fz = 0.0
            for probe in range(len(probes)):
                ax, ay, az = _turned(pose, probes[probe, 0], probes[probe, 1], probes[probe, 2])
                x, y, z = ax + pose[0, 3], ay + pose[1, 3], az + pose[2, 3]
                i = min(max(int(x * (1 / CELL)), 0), nearest.shape[0] - 1)
                j = min(max(int(y * (1 / CELL)), 0), nearest.shape[1] - 1)
                k = min(max(int(z * (1 / CELL)), 0), nearest.shape[2] - 1)
                found = nearest[i, j, k]
                at = max(found, 0)
                dx, dy, dz = targets[at, 0] - x, targets[at, 1] - y, targets[at, 2] - z
                nx, ny, nz = targets[at, 3], targets[at, 4], targets[at, 5]
                mx, my, mz = _turned(pose, probes[probe, 3], probes[probe, 4], probes[probe, 5])
                gap = dx * nx + dy * ny + dz * nz
                near = width**2 / (width**2 + gap * gap + 3 * SLIDING * (dx * dx + dy * dy + dz * dz))
                facing = abs(mx * nx + my * ny + mz * nz) * (found >= 0)
                score += near * facing * facing
                root = near * facing
                weight = root * root
                rows[0, probe], rows[3, probe] = root * (ay * nz - az * ny), root * nx
                rows[1, probe], rows[4, probe] = root * (az * nx - ax * nz), root * ny
                rows[2, probe], rows[5, probe] = root * (ax * ny - ay * nx), root * nz
                rows[6, probe] = root * gap
                dx, dy, dz = weight * dx, weight * dy, weight * dz
                mass, inertia = mass + weight, inertia + weight * (ax * ax + ay * ay + az * az)
                tx, ty, tz = tx + ay * dz - az * dy, ty + az * dx - ax * dz, tz + ax * dy - ay * dx
                fx, fy, fz = fx + dx, fy + dy, fz + dz
            scores[number] = score / len(probes)
            if step == steps:
                break
            pulls = tx, ty, tz, fx, fy, fz
            for row in range(6):
                for column in range(row, 7):
                    total = np.float32(0)
                    for probe in range(len(probes)):
                        total += rows[row, probe] * rows[column, probe]
                    system[row, column] = total
                system[row, row] += SLIDING * (inertia / 2 if row < 3 else mass / 2) + 1e-3
                system[row, 6] += SLIDING * pulls[row]
            _solve(system)
            _advance(pose, system)
    return scores


@inlined
def _turned(pose: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z,
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z,
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z,
    )


@inlined
def _solve(system: Floats) -> None:
    """A positive definite system, given by its upper triangle. The solution replaces the last column."""
    for pivot in range(6):
        for row in range(pivot + 1, 6):
            factor = system[pivot, row] / system[pivot, pivot]
            for column in range(row, 7):
                system[row, column] -= factor * system[pivot, column]
    for row in range(5, -1, -1):
        for column in range(row + 1, 6):
            system[row, 6] -= system[row, column] * system[column, 6]
        system[row, 6] /= system[row, row]


@inlined
def _advance(pose: Floats, system: Floats) -> None:
    """Cayley's formula gives an exact rotation with no sines."""
    u, v, w = system[0, 6] / 2, system[1, 6] / 2, system[2, 6] / 2
    scale = 2 / (1 + u * u + v * v + w * w)
    for axis in range(3):
        x, y, z = pose[0, axis], pose[1, axis], pose[2, axis]
        cx, cy, cz = v * z - w * y, w * x - u * z, u * y - v * x
        pose[0, axis] += scale * (cx + v * cz - w * cy)
        pose[1, axis] += scale * (cy + w * cx - u * cz)
        pose[2, axis] += scale * (cz + u * cy - v * cx)
        pose[axis, 3] += system[3 + axis, 6]
