"""Times a spline and a projection beside trimesh's closest-point query, in one run. See docs/icp.md."""

import argparse
from pathlib import Path

import numpy as np
import trimesh
from shape import best_seconds

from auricle import Surface, read_surface
from auricle.correspondence.projection import Projection, project_onto
from auricle.correspondence.spline import ThinPlateSpline
from auricle.kernels.spread import spread
from auricle.mesh.measures import fold_count
from auricle.mesh.places import nearest

LANDMARKS = 18


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("template", type=Path, help="an ear of about 10,000 vertices")
    parser.add_argument("target", type=Path, help="another ear, roughly aligned with it")
    template, target = map(read_surface, vars(parser.parse_args()).values())
    # These stand in for landmarks placed by hand.
    marks = template.vertices[spread(template.vertices, np.sqrt(template.area) / 20)[0][:LANDMARKS]]
    placed = nearest(marks, target)[2]
    warped = ThinPlateSpline.through(marks, placed).apply(template)

    # Each run starts from bare arrays, so that both sides pay for their trees.
    def ours() -> Projection:
        return project_onto(
            ThinPlateSpline.through(marks, placed).apply(template), Surface(target.vertices, target.faces)
        )

    def theirs() -> np.ndarray:
        mesh = trimesh.Trimesh(target.vertices, target.faces, process=False)
        return trimesh.proximity.closest_point(mesh, warped.vertices)[0]

    seconds, peer, laid = best_seconds(ours, 10), best_seconds(theirs, 2), ours()
    print(f"{len(template.vertices)} vertices onto {len(target.faces)} triangles")
    print(f"Spline and projection: {1e3 * seconds:.0f} ms; trimesh: {1e3 * peer:.0f} ms: {peer / seconds:.1f} times")
    off = nearest(laid.points[laid.covered], target)[0].max()
    print(f"{laid.covered.mean():.1%} of the vertices are covered, and lie at most {off:.1e} mm off the target")
    kept = laid.covered[template.faces].all(axis=1)
    ours_folded, theirs_folded = (
        fold_count(warped.subset(kept), warped.with_vertices(points).subset(kept)) for points in (laid.points, theirs())
    )
    print(f"Folded edges in that part: {ours_folded}; with closest points: {theirs_folded}")


if __name__ == "__main__":
    main()
