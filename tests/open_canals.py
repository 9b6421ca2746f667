"""Made-up open canals, as a head from MRI or CT has them."""

import numpy as np

from auricle.core import Surface
from auricle.mesh.holes import rims
from auricle.mesh.places import faces_around


def with_open_canal(head, floor, length=22, radius=3.6):
    """Bores a bent, narrowing canal inward from the floor of a blocked one, in a head whose y points left."""
    kept = np.ones(len(head.faces), dtype=bool)
    gone = np.unique(head.faces[faces_around(head, floor, radius - 0.7)])
    kept[np.isin(head.faces, gone).any(axis=1)] = False
    head = head.subset(kept)
    (rim,) = rims(head.faces)
    centre, count, inward = head.vertices[rim].mean(axis=0), len(rim), -np.sign(floor[1])
    offsets = head.vertices[rim] - centre
    vertices, faces, ring = [head.vertices], [head.faces], rim
    for depth in range(1, length + 1):
        flattened = offsets * (1, max(0, 1 - depth / 8), 1) * (1 - depth / 90)
        vertices.append(centre + flattened + (2.5 * np.sin(depth / 5), inward * depth, depth**2 / 120))
        new = len(head.vertices) + (depth - 1) * count + np.arange(count)
        faces += [np.c_[ring, np.roll(ring, -1), new], np.c_[np.roll(ring, -1), np.roll(new, -1), new]]
        ring = new
    faces.append(np.c_[ring, np.roll(ring, -1), np.full(count, ring[-1] + 1)])
    return Surface(np.vstack([*vertices, vertices[-1].mean(axis=0)]), np.vstack(faces))
