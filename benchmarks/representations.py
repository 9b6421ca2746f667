"""All representations on the same shapes: time, reconstruction error and clustering. See docs/descriptors.md."""

import argparse
import csv
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from auricle.align.generalised import procrustes
from auricle.align.procrustes import fit_points
from auricle.core import Floats, InputError, Landmarks, Outline, Surface, Transform
from auricle.correspondence.spline import ThinPlateSpline
from auricle.io.outlines import read_outlines
from auricle.kernels.compiled import numba_threads
from auricle.kernels.spread import spread
from auricle.lddmm.matching import MatchOptions
from auricle.lddmm.space import MomentumSpace
from auricle.mesh.closing import closed
from auricle.mesh.places import nearest
from auricle.mesh.remesh import trimmed
from auricle.model.landmark_space import LandmarkSpace
from auricle.stats.agreement import adjusted_rand
from auricle.stats.pca import Pca
from auricle.stats.relabelling import People
from auricle.synth.impression_canal import canal_with
from auricle.synth.impression_concha import concha_with
from auricle.synth.impression_traits import draw_traits, typical_traits
from auricle.synth.impressions import draw_impression, typical_impression
from auricle.workflows.clusters import cluster_scores
from auricle.workflows.describe import OF_OUTLINES, OF_SURFACES, space_for
from auricle.workflows.outlines import outlines

REBUILT = 12  # shapes whose reconstruction is measured
LANDMARKS = 18
# Changes to the typical traits: a nearly straight canal, a sharply bent one, and a flat one that runs up and forward.
CANAL_FAMILIES = (
    {"log_first_bend_angle": np.log(0.5), "log_second_bend_angle": np.log(0.5)},
    {"log_first_bend_angle": np.log(1.4), "log_second_bend_angle": np.log(1.4)},
    {"entry_upward": 25.0, "entry_forward": 15.0, "log_ovality": 0.3},
)


def made_up_outlines(count: int) -> tuple[dict[str, Outline], np.ndarray]:
    """Three families of lobed shapes, in any pose and size."""
    random, families = np.random.default_rng(0), np.arange(count) % 3
    angles, lobes = np.linspace(0, 2 * np.pi, 200, endpoint=False), np.arange(2, 8)
    typical = np.array([[0.25, 0.1, 0, 0, 0, 0], [0.25, 0.1, 0.1, 0, 0, 0], [0.25, 0.1, 0, 0.1j, 0, 0]])
    shapes = {}
    for number, family in enumerate(families):
        sizes = typical[family] + 0.05 / lobes * (random.normal(size=(len(lobes), 2)) @ (1, 1j))
        radii = np.exp((np.exp(1j * np.outer(angles, lobes)) @ sizes).real)
        points = (radii * np.exp(1j * angles) + random.normal()) * np.exp(random.normal() + 7j * random.random())
        shapes[f"made_up_{number}"] = Outline(np.column_stack([points.real, points.imag]))
    return shapes, families


def made_up_impressions(count: int) -> tuple[Floats, np.ndarray]:
    """True points, in their true pose, and families, which differ mostly in the concha."""
    truths = [draw_impression(number, faces=500, faults=False) for number in range(count)]
    return np.array([truth.points for truth in truths]), np.array([truth.family for truth in truths])


def made_up_canals(count: int, near: Floats) -> tuple[Floats, np.ndarray]:
    """The same for families that differ only in the canal. Within each, canal and concha vary as much as before."""

    def skin(traits: dict[str, float], random: np.random.Generator | None) -> Floats:
        wall = canal_with(traits, random)[1]
        return np.concatenate([wall, concha_with(traits, wall, random)]).reshape(-1, 3)

    random, families = np.random.default_rng(0), np.arange(count) % len(CANAL_FAMILIES)
    typical = skin(typical_traits(), None)
    places, posed = KDTree(typical).query(near)[1], []
    for family in families:
        traits = draw_traits(0, 1, random)
        traits |= {name: traits[name] + change for name, change in CANAL_FAMILIES[family].items()}
        points = skin(traits, random)[places]
        posed.append(Transform.of(*fit_points(points, typical[places], scale=False)).apply(points))
    return np.array(posed), families


def carried(points: Floats, typical: Floats) -> list[Surface]:
    """The part that all impressions have, as one mesh carried by each one's true points."""
    whole = typical_impression(3000)
    region = trimmed(whole, KDTree(typical).query(whole.vertices)[0] < 1.5)
    pins = spread(typical, 2.0)[0]
    return [ThinPlateSpline.through(typical[pins], each[pins]).apply(region) for each in points]


def print_row(name: str, space: Any, shapes: Sequence[Any], groups: np.ndarray, error: Callable[..., float]) -> None:
    """`error` takes a shape's number and what its vector decodes to."""
    encoded, seconds = {}, []
    for number, shape in enumerate(shapes):
        start = process_time()
        with suppress(InputError):
            encoded[number] = space.encode(shape)
        seconds.append(process_time() - start)
    if refused := len(shapes) - len(encoded):
        name += f" ({refused} refused)"
    vectors, groups = np.array(list(encoded.values())), groups[list(encoded)]
    mean_error = np.mean([error(number, space.decode(encoded[number])) for number in list(encoded)[:REBUILT]])
    scores = Pca.of(vectors, space.metric).scores(vectors, space.metric)
    rand = adjusted_rand(cluster_scores(scores, People(np.arange(len(groups))), len(set(groups)), 0).labels, groups)
    right = np.mean(groups[KDTree(scores).query(scores, 2)[1][:, 1]] == groups)
    print(
        f"| | {name} | {space.size:,} | {1e3 * np.median(seconds):.2f} | {mean_error:.2f} | {rand:.2f} | {right:.0%} |",
        flush=True,
    )


def distances_to_outline(points: Floats, outline: Outline) -> Floats:
    starts = outline.points @ (1, 1j)
    sides, offsets = np.roll(starts, -1) - starts, (points @ (1, 1j))[:, None] - starts
    return np.abs(offsets - (offsets / sides).real.clip(0, 1) * sides).min(axis=1)


def compare_outlines(title: str, given: dict[str, Outline], groups: np.ndarray) -> None:
    print(f"| **{title}** | | | | % of length | | |")
    shapes = list(outlines(given).aligned.values())

    def error(number: int, rebuilt: Outline) -> float:
        shape = shapes[number]
        both = distances_to_outline(shape.points, rebuilt).mean() + distances_to_outline(rebuilt.points, shape).mean()
        return 50 * both / np.abs(np.subtract.outer(shape.points @ (1, 1j), shape.points @ (1, 1j))).max()

    for name in OF_OUTLINES:
        print_row(f"`{name}`", space_for(name, shapes), shapes, groups, error)


def compare_surfaces(title: str, shapes: list[Surface], groups: np.ndarray) -> None:
    print(f"| **{len(shapes)} {title}** | | | | mm | | |")
    mean = space_for("surface", shapes).template

    def gap(first: Surface, second: Surface) -> float:
        return float(np.average(nearest(first.face_centres, second)[0], weights=first.face_areas))

    def both_ways(first: Surface, second: Surface) -> float:
        return (gap(first, second) + gap(second, first)) / 2

    def of_sheet(number: int, rebuilt: Any) -> float:
        return both_ways(shapes[number], rebuilt.surface)

    def of_solid(number: int, rebuilt: Any) -> float:
        return both_ways(closed(shapes[number]), rebuilt.surface)

    def of_tube(number: int, rebuilt: Any) -> float:
        return gap(rebuilt.surface, shapes[number])

    errors = {"surface": of_sheet, "solid": of_solid, "zernike": of_solid, "tube": of_tube}
    for name in OF_SURFACES:
        print_row(f"`{name}`", space_for(name, shapes), shapes, groups, errors[name])

    marks = spread(mean.vertices, 2.0)[0][:LANDMARKS]
    pole = procrustes(mean.vertices[None, marks], scale=False).pole

    def of_landmarks(number: int, rebuilt: Landmarks) -> float:
        shape = shapes[number]
        return both_ways(shape, ThinPlateSpline.through(mean.vertices[marks], shape.vertices[marks]).apply(mean))

    marked = [Landmarks(shape.vertices[marks]) for shape in shapes]
    print_row(f"{LANDMARKS} landmarks", LandmarkSpace(Landmarks(pole), pole, pole, False), marked, groups, of_landmarks)
    print_row("LDDMM", MomentumSpace.on(mean, MatchOptions().sized_for(40)), shapes, groups, of_sheet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outlines", type=Path, nargs=2, metavar=("FILE", "GROUPS"), help="GROUPS is `id,group`")
    parser.add_argument("--count", type=int, default=300, help="of each kind of made-up shape")
    arguments = parser.parse_args()
    print("| Shapes | Representation | Numbers | ms a shape | Error | Rand index | Nearest is alike |")
    print("|---|---|---|---|---|---|---|")
    with threadpool_limits(1), numba_threads(1):
        if arguments.outlines:
            path, table = arguments.outlines
            given, groups = read_outlines([path]), dict(csv.reader(table.read_text().splitlines()))
            compare_outlines(f"{len(given)} {path.stem}", given, np.array([groups[name] for name in given]))
        compare_outlines(f"{arguments.count} made-up outlines", *made_up_outlines(arguments.count))
        points, families = made_up_impressions(arguments.count)
        typical = points.mean(axis=0)
        compare_surfaces("made-up impressions", carried(points, typical), families)
        points, families = made_up_canals(arguments.count, typical)
        compare_surfaces("with families in the canal", carried(points, typical), families)


if __name__ == "__main__":
    main()
