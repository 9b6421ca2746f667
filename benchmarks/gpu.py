"""Times the GPU's sums, shooting and BEM products beside `torch.compile` and the CPU. See docs/benchmarks.md."""

import argparse
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
import torch_baseline as peer

import auricle
from auricle.acoustics.boundary import Boundary
from auricle.acoustics.equation import coupling_at
from auricle.acoustics.gpu_product import Gpu
from auricle.acoustics.products import Multipole
from auricle.acoustics.solver import wavenumber
from auricle.kernels import gpu_sums, sums
from auricle.kernels.compiled import columns
from auricle.kernels.device import VARIABLE
from auricle.lddmm.shooting import Geodesic

STEPS = 4
FREQUENCY = 12_000
HEADS = "tub_gradedL.ply", "P067_torso_gradedL.ply"


def milliseconds(job: Callable[[], object], calls: int = 10) -> float:
    """The median of five runs of so many calls, after one to warm up."""
    found = []
    for _ in range(6):
        torch.cuda.synchronize()
        start = perf_counter()
        for _ in range(calls):
            job()
        torch.cuda.synchronize()
        found.append(1000 * (perf_counter() - start) / calls)
    return float(np.median(found[1:]))


def off(found: object, expected: np.ndarray) -> float:
    found = np.asarray(found.cpu() if isinstance(found, torch.Tensor) else found)
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def compiled(function: Callable) -> list[Callable]:
    return [torch.compile(function, mode=mode, dynamic=False, fullgraph=True) for mode in peer.MODES]


def compare(label: str, ours: Callable, theirs: list[Callable], on_cpu: Callable, calls: int = 10) -> None:
    """The peer's time is that of its best mode. Differences are from the CPU's result."""
    os.environ[VARIABLE] = "0"
    expected, cpu = on_cpu(), milliseconds(on_cpu, 1)
    os.environ[VARIABLE] = "1"
    own, peers = milliseconds(ours, calls), [milliseconds(each, calls) for each in theirs]
    print(
        f"{label:<36} GPU {own:8.3f} ms, off by {off(ours(), expected):.0e};",
        f"torch {' or '.join(f'{each:.3f}' for each in peers)} ms, off by {off(theirs[0](), expected):.0e};",
        f"ratio {min(peers) / own:.2f}; CPU {cpu:.1f} ms",
        flush=True,
    )


def drawn(count: int, *scales: float, width: int = 3) -> list[np.ndarray]:
    random = np.random.default_rng([count, width])
    return [columns(random.normal(0, scale, (count, width))) for scale in scales]


def kernel_sums(arguments: argparse.Namespace) -> None:
    for count in arguments.points:
        (x, q, p, a), (u, w) = drawn(count, 2, 2, 1, 1), drawn(count, 1, 1, width=4)
        state = np.array([q, p])
        cases = {"carried": (x, state), "hamilton": (state,), "hamilton_adjoint": (state, np.array([a, x]))}
        for name, given in (cases | {"field": (x, u, q, w)}).items():
            compare(
                f"{name}, {count:,} points",
                partial(getattr(gpu_sums, name), *map(gpu_sums.placed, given), False),
                [partial(each, *map(peer.sent, given)) for each in compiled(getattr(peer, name))],
                partial(getattr(sums, name), *given, False),
            )


def shooting(arguments: argparse.Namespace) -> None:
    """From arrays on the CPU to arrays there."""

    def ours(q: np.ndarray, p: np.ndarray) -> np.ndarray:
        return Geodesic.shoot(q, p, STEPS, False).end

    def theirs(slope_of: Callable, q: np.ndarray, p: np.ndarray) -> torch.Tensor:
        return peer.shot(slope_of, peer.sent(np.array([q, p])), STEPS)[0].cpu()

    for count in arguments.points:
        start = drawn(count, 2, count**-0.5)
        peers = [partial(theirs, each, *start) for each in compiled(peer.hamilton)]
        compare(f"shooting, {count:,} points", partial(ours, *start), peers, partial(ours, *start), calls=2)


def products(arguments: argparse.Namespace) -> None:
    """From values on the CPU to values there. The CPU's multipoles use a finer rule, and so differ a little."""
    k = wavenumber(FREQUENCY)
    for name in HEADS:
        boundary = Boundary(auricle.read_surface(arguments.heads / name))
        values = np.random.default_rng(0).normal(size=2 * boundary.count).astype(np.float32).view(np.complex64)
        gpu, at = Gpu(boundary), (k, coupling_at(k))
        peers = [partial(peer.product(each, boundary, *at), values) for each in compiled(peer.between_faces)]
        on_cpu = partial(Multipole(boundary).at(*at), values)
        compare(f"product, {len(boundary.faces):,} faces", partial(gpu.anew(*at), values), peers, on_cpu, calls=2)
        kept = partial(gpu.kept(*at), values)
        print(
            f"  the matrix: {milliseconds(partial(gpu.at, *at), 1):.1f} ms to make, {milliseconds(kept):.2f} to apply;",
            f"{off(kept(), peers[0]()):.0e} from torch",
            flush=True,
        )


PARTS = {part.__name__: part for part in (kernel_sums, shooting, products)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heads", type=Path, required=True, help="the folder of meshes and their references")
    parser.add_argument("--points", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    torch._dynamo.config.recompile_limit = 64
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, {os.cpu_count()} cores")
    for part in arguments.parts:
        PARTS[part](arguments)


if __name__ == "__main__":
    main()
