"""The peer in the speed benchmark: LDDMM matching on KeOps, tuned and fused by hand.

It runs in an environment of its own (requirements-keops.txt, and g++) and shares no code with auricle.

    python keops_baseline.py match IN.npz OUT.npz
        IN: source_vertices, source_faces, target_vertices, target_faces, in millimetres. OUT: vertices, seconds.
    python keops_baseline.py sums IN.npz OUT.npz
        IN: x (n, 3), y (m, 3), weights (m, 3), in kernel widths. OUT: sums (n, 3) of w / (1 + |x − y|²), seconds.

Compilation is never timed.
"""

import argparse
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import perf_counter

# The libraries read these as they load.
os.environ["CXXFLAGS"] = "-march=native -ffast-math"
os.environ["KEOPS_CACHE_FOLDER"] = str(Path(sys.prefix, "keops-cache"))  # a shared one may hold untuned builds
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads would spin on the cores that KeOps needs
os.environ["PYKEOPS_VERBOSE"] = "0"

import numpy as np
from numpy.typing import NDArray
from pykeops.numpy import Genred
from scipy.optimize import minimize

SIGMA = 10.0  # mm; inside the cost, lengths are in this unit
GAMMA = 5e-5
STEPS = 5
# The currents' width, and L-BFGS iterations. Most go to the finest width, which fits closer than an even split.
STAGES = ((0.8, 5), (0.4, 10), (0.2, 85))
SUM_REPEATS = 7

# Positions x, y; momenta or normals p, q; cotangents of the velocity a, b and of the force c, d.
K = "Inv(IntCst(1) + SqDist(x, y))"
SUM = f"{K} * q"
FIELD = f"Concat({K} * q, (IntCst(2) * Square({K}) * (p | q)) * (x - y))"
STRETCH = "((c - d) | (x - y))"
FIELD_ADJOINT = (
    f"Concat((IntCst(2) * Square({K})) * ((p | q) * (c - d)"
    f" - ((a | q) + (b | p) + IntCst(4) * {K} * (p | q) * {STRETCH}) * (x - y)),"
    f" {K} * b + (IntCst(2) * Square({K}) * {STRETCH}) * q)"
)


@cache
def reduction(formula: str, of_i: str, of_j: str) -> Genred:
    variables = [f"{name} = Vi(3)" for name in of_i] + [f"{name} = Vj(3)" for name in of_j]
    return Genred(formula, variables, reduction_op="Sum", axis=1, sum_scheme="direct_sum")


def sum_over_j(formula: str, of_i: dict[str, NDArray], of_j: dict[str, NDArray]) -> NDArray:
    arrays = (np.ascontiguousarray(array, np.float32) for array in (*of_i.values(), *of_j.values()))
    return reduction(formula, "".join(of_i), "".join(of_j))(*arrays, backend="CPU")


def field(state: NDArray) -> NDArray:
    """Hamilton's equations. A state is (n, 6): positions, then momenta."""
    x, p = np.hsplit(state, 2)
    return sum_over_j(FIELD, {"x": x, "p": p}, {"y": x, "q": p})


def field_adjoint(state: NDArray, cotangent: NDArray) -> NDArray:
    (x, p), (a, c) = np.hsplit(state, 2), np.hsplit(cotangent, 2)
    return sum_over_j(FIELD_ADJOINT, {"x": x, "p": p, "a": a, "c": c}, {"y": x, "q": p, "b": a, "d": c})


def shoot(state: NDArray) -> tuple[NDArray, list[tuple[NDArray, NDArray]], NDArray]:
    """Midpoint steps: the last state, each step's start and middle, and the initial velocity."""
    path, slopes = [], []
    for _ in range(STEPS):
        slopes.append(field(state))
        middle = state + slopes[-1] / (2 * STEPS)
        path.append((state, middle))
        state = state + field(middle) / STEPS
    return state, path, slopes[0][:, :3]


def shoot_adjoint(path: list[tuple[NDArray, NDArray]], cotangent: NDArray) -> NDArray:
    for start, middle in reversed(path):
        at_middle = field_adjoint(middle, cotangent / STEPS)
        cotangent = cotangent + at_middle + field_adjoint(start, at_middle / (2 * STEPS))
    return cotangent


def centres_and_normals(vertices: NDArray, faces: NDArray) -> tuple[NDArray, NDArray]:
    a, b, c = vertices[faces.T]
    return (a + b + c) / 3, np.cross(b - a, c - a) / 2


def currents_to(target: NDArray, target_faces: NDArray, faces: NDArray, width: float) -> Callable:
    """A function from vertices to their squared currents distance from the target, and its gradient."""

    def pull(x: NDArray, p: NDArray, y: NDArray, q: NDArray) -> NDArray:
        # The shooting field is also the gradient of Σ k p·q: in p, and negated in x.
        return sum_over_j(FIELD, {"x": x / width, "p": p}, {"y": y / width, "q": q}).astype(float)

    goal = centres_and_normals(target, target_faces)
    goal_norm = np.vdot(goal[1], pull(*goal, *goal)[:, :3])

    def distance(vertices: NDArray) -> tuple[float, NDArray]:
        current = centres_and_normals(vertices, faces)
        own, cross = pull(*current, *current), pull(*current, *goal)
        in_normals, in_centres = 2 * (own - cross)[:, :3], -2 / width * (own - cross)[:, 3:]
        corners = vertices[faces]
        opposite_edges = corners[:, [1, 2, 0]] - corners[:, [2, 0, 1]]
        in_corners = in_centres[:, None] / 3 + np.cross(opposite_edges, in_normals[:, None]) / 2
        gradient = [np.bincount(faces.ravel(), axis, len(vertices)) for axis in in_corners.reshape(-1, 3).T]
        return np.vdot(current[1], (own - 2 * cross)[:, :3]) + goal_norm, np.stack(gradient, axis=1)

    return distance


def cost(flat_momenta: NDArray, source: NDArray, distance: Callable) -> tuple[float, NDArray]:
    momenta = flat_momenta.reshape(-1, 3)
    end, path, velocity = shoot(np.hstack([source, momenta]))
    mismatch, in_vertices = distance(end[:, :3])
    in_momenta = shoot_adjoint(path, np.hstack([in_vertices, np.zeros_like(in_vertices)]))[:, 3:]
    return GAMMA * np.vdot(momenta, velocity) + mismatch, (2 * GAMMA * velocity + in_momenta).ravel()


def match(
    source_vertices: NDArray, source_faces: NDArray, target_vertices: NDArray, target_faces: NDArray
) -> dict[str, NDArray | float]:
    field_adjoint(np.zeros((1, 6)), field(np.zeros((1, 6))))  # compiles both formulas
    started = perf_counter()
    origin = source_vertices.mean(axis=0, dtype=float)
    source, target = (source_vertices - origin) / SIGMA, (target_vertices - origin) / SIGMA
    momenta = np.zeros(source.size)
    for width, iterations in STAGES:
        distance = currents_to(target, target_faces, source_faces, width)
        options = {"maxiter": iterations, "maxcor": iterations, "ftol": 0, "gtol": 0}
        momenta = minimize(cost, momenta, (source, distance), "L-BFGS-B", jac=True, options=options).x
    end = shoot(np.hstack([source, momenta.reshape(-1, 3)]))[0]
    return {"vertices": end[:, :3] * SIGMA + origin, "seconds": perf_counter() - started}


def sums(x: NDArray, y: NDArray, weights: NDArray) -> dict[str, NDArray | float]:
    result = sum_over_j(SUM, {"x": x}, {"y": y, "q": weights})  # compiles it
    seconds = []
    for _ in range(SUM_REPEATS):
        started = perf_counter()
        sum_over_j(SUM, {"x": x}, {"y": y, "q": weights})
        seconds.append(perf_counter() - started)
    return {"sums": result, "seconds": min(seconds)}


def main() -> None:
    jobs: dict[str, Callable] = {"match": match, "sums": sums}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("input", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    with np.load(arguments.input) as arrays:
        np.savez(arguments.output, **jobs[arguments.job](**arrays))


if __name__ == "__main__":
    main()
