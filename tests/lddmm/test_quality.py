import numpy as np
import pytest
from references import plate

from auricle.align.cells import Cells
from auricle.core import Transform
from auricle.lddmm.quality import judge
from auricle.synth.ears import typical_ear


def test_the_error_is_the_gap_at_the_scans_own_size():
    quality = judge(plate(), plate(), Cells.of(Transform.of(shift=[0, 0, 0.6]).apply(plate(60)), 1.2), True, scale=2)
    assert (quality.error_mean, quality.error_p95, quality.coverage) == pytest.approx((0.3, 0.3, 1))


def test_scalp_beyond_a_tight_crop_is_no_error_even_under_the_helix():
    ear = typical_ear(1.0)
    low = ear.face_centres[:, 1] < 3
    tight = ear.subset(~low | (np.linalg.norm((ear.face_centres - [-4, 0, 3])[:, ::2] / [16, 30], axis=1) < 1))
    assert judge(tight, tight, Cells.of(ear, 1.2), True).error_mean < 0.03
