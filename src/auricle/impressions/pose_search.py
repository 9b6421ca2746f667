"""The search for a scan's pose and hand: hundreds of starts climb at once, and the worse are dropped in rounds."""

from typing import NamedTuple

import numpy as np

from auricle.align.search import even_rotations
from auricle.core import Floats, Ints, Transform
from auricle.impressions.mould import Mould
from auricle.impressions.skin import Skin
from auricle.kernels.compiled import Real, inlined, serial

STARTS = 240  # for each hand; every rotation is within about 35° of one
# The probes, the width in mm within which they count as near, the steps, and the starts of each hand that go on.
ROUNDS = ((32, 4.0, 3, 48), (64, 3.0, 4, 12), (160, 2.0, 5, 12))
CELL, REACH = 1.5, 4  # the grid of nearest points: its spacing in mm, and how many cells it reaches from the scan
SLIDING = 0.1  # how much a distance along the surface counts beside one across it
DISTINCT = 2.5  # mm by which two poses must move the probes apart
# One flat array holds rows of numbers for each probe: its place and normal, its target's, and its equation.
STRIDE = ROUNDS[-1][0]
NORMAL, TARGET, ROW, END = 3 * STRIDE, 6 * STRIDE, 12 * STRIDE, 19 * STRIDE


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
    targets = np.zeros((len(points) + 1, 6), np.float32)  # the last is that of cells out of reach, and faces nothing
    targets[:-1] = np.column_stack([points - low, normals])

    centre = mould.centre
    probes = np.column_stack([mould.surface.vertices - centre, mould.normals])[mould.order[:STRIDE]]
    work = np.zeros(END, np.float32)
    work[:TARGET].reshape(6, STRIDE)[:, : len(probes)] = probes.T
    found = []
    for hand in (1, -1):
        turns = hand * even_rotations(STARTS)
        poses = np.concatenate([turns, (skin.centre - low + turns @ (centre - mould.scan_centre))[..., None]], axis=2)
        poses = poses.astype(np.float32)
        for probe_count, width, steps, kept in ROUNDS:
            scores = _climb(poses, work, probe_count, targets, nearest, width, steps)
            best = np.argsort(-scores, kind="stable")[:kept]
            poses, scores = poses[best], scores[best]
        chosen = _distinct(probes[:16, :3] @ poses[..., :3].mT + poses[:, None, :, 3], count)
        left, _, right = np.linalg.svd(poses[chosen, :, :3].astype(float))  # rigid again, after single precision
        found.append(
            [
                Pose(Transform.of(turn.T, centre - turn.T @ (shift + low)), float(score))
                for turn, shift, score in zip(left @ right, poses[chosen, :, 3], scores[chosen], strict=True)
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
def _climb(poses: Floats, work: Floats, count: int, targets: Floats, nearest: Ints, width: float, steps: int) -> Floats:
    """Robust point-to-plane steps for each (3, 4) pose of `count` probes, in place. Returns the likeness after them."""
    scores, system, cells = np.empty(len(poses)), np.empty((6, 7)), np.empty(count, np.uint32)
    for number in range(len(poses)):
        pose = poses[number]
        for step in range(steps + 1):
            _look_up(pose, work, cells, targets, nearest)
            score, mass, inertia, pulls = _weigh(pose, work, count, np.float32(width * width))
            scores[number] = score / count
            if step == steps:
                break
            for row in range(6):
                for column in range(row, 7):
                    total = np.float32(0)
                    for i in range(count):
                        total += work[np.uint64(ROW + row * STRIDE + i)] * work[np.uint64(ROW + column * STRIDE + i)]
                    system[row, column] = total
                system[row, row] += SLIDING * (inertia / 2 if row < 3 else mass / 2) + 1e-3
                system[row, 6] += SLIDING * pulls[row]
            _solve(system)
            _advance(pose, system)
    return scores


@inlined
def _look_up(pose: Floats, work: Floats, cells: Ints, targets: Floats, nearest: Ints) -> None:
    """Each probe's target, into `work`. Fetching has a loop of its own, so that the others vectorise."""
    (xs, ys, zs), owners = _rows(pose), nearest.reshape(-1)
    wide, deep, high = nearest.shape
    for i in range(len(cells)):
        x, y, z = _dot(xs, work, i) + xs[3], _dot(ys, work, i) + ys[3], _dot(zs, work, i) + zs[3]
        cells[i] = (_cell(x, wide) * deep + _cell(y, deep)) * high + _cell(z, high)
    for i in range(len(cells)):
        owner = owners[cells[i]]
        for column in range(6):
            work[TARGET + column * STRIDE + i] = targets[owner, column]


@inlined
def _weigh(pose: Floats, work: Floats, count: int, width_squared: Real) -> tuple[Real, Real, Real, tuple[Real, ...]]:
    """Each probe's weighted equation, into `work`. Returns the sums of likeness, weight, inertia, torque and force."""
    xs, ys, zs = _rows(pose)
    score = mass = inertia = tx = ty = tz = fx = fy = fz = np.float32(0)
    for i in range(count):
        ax, ay, az, at = _dot(xs, work, i), _dot(ys, work, i), _dot(zs, work, i), TARGET + i
        dx, dy, dz = work[at] - ax - xs[3], work[at + STRIDE] - ay - ys[3], work[at + 2 * STRIDE] - az - zs[3]
        nx, ny, nz = work[at + 3 * STRIDE], work[at + 4 * STRIDE], work[at + 5 * STRIDE]
        at = NORMAL + i
        facing = abs(_dot(xs, work, at) * nx + _dot(ys, work, at) * ny + _dot(zs, work, at) * nz)
        gap, along = dx * nx + dy * ny + dz * nz, np.float32(3 * SLIDING) * (dx * dx + dy * dy + dz * dz)
        root = facing * width_squared / (width_squared + gap * gap + along)
        at, weight = ROW + i, root * root
        work[at], work[at + 3 * STRIDE] = root * (ay * nz - az * ny), root * nx
        work[at + STRIDE], work[at + 4 * STRIDE] = root * (az * nx - ax * nz), root * ny
        work[at + 2 * STRIDE], work[at + 5 * STRIDE] = root * (ax * ny - ay * nx), root * nz
        work[at + 6 * STRIDE] = root * gap
        dx, dy, dz = weight * dx, weight * dy, weight * dz
        score, mass, inertia = score + root * facing, mass + weight, inertia + weight * (ax * ax + ay * ay + az * az)
        tx, ty, tz = tx + ay * dz - az * dy, ty + az * dx - ax * dz, tz + ax * dy - ay * dx
        fx, fy, fz = fx + dx, fy + dy, fz + dz
    return score, mass, inertia, (tx, ty, tz, fx, fy, fz)


@inlined
def _rows(pose: Floats) -> tuple[tuple[Real, ...], ...]:
    """As values, which no write to an array can change."""
    return (
        (pose[0, 0], pose[0, 1], pose[0, 2], pose[0, 3]),
        (pose[1, 0], pose[1, 1], pose[1, 2], pose[1, 3]),
        (pose[2, 0], pose[2, 1], pose[2, 2], pose[2, 3]),
    )


@inlined
def _dot(row: tuple[Real, ...], work: Floats, at: int) -> Real:
    return row[0] * work[at] + row[1] * work[at + STRIDE] + row[2] * work[at + 2 * STRIDE]


@inlined
def _cell(place: Real, count: int) -> np.int32:
    return np.int32(min(max(place * np.float32(1 / CELL), np.float32(0)), np.float32(count - 1)))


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
