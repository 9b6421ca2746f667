import numpy as np
import pytest
from surface_checks import pinna_error, random_pose, sharpest_turn

import auricle
from auricle.io.scans import Scan


@pytest.mark.parametrize("posed", [False, True], ids=["as stored", "in random poses and unnamed"])
def test_the_nine_real_ears(data, posed):
    scans = auricle.read_scans(data / "ears")
    names = [scan.id for scan in scans]
    if posed:
        scans = [Scan(f"scan{n}", random_pose(n).apply(scan.surface)) for n, scan in enumerate(scans)]
    results = auricle.fit(scans).scans
    assert [(result.side, result.status) for result in results] == [(name[-1], "ok") for name in names]

    errors = {name: pinna_error(a.surface, b.fitted) for name, a, b in zip(names, scans, results, strict=True)}
    assert np.mean(list(errors.values())) <= 0.20
    assert errors.pop("artec_R") <= 0.6 and max(errors.values()) <= 0.35
    assert max(sharpest_turn(result.fitted) for result in results) < 120

    scores = np.array([result.scores for result in results])
    nearest = np.linalg.norm(scores[:, None] - scores, axis=2).argsort(axis=1)[:, 1]
    for name, other in zip(names, nearest, strict=True):
        assert name == "artec_R" or names[other][:-2] == name[:-2]
