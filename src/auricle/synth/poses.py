"""How a made-up scan lies in its file."""

import numpy as np
from scipy.spatial.transform import Rotation

from auricle.core import Transform


def random_pose(random: np.random.Generator) -> Transform:
    return Transform.of(Rotation.from_quat(random.normal(size=4)).as_matrix(), random.uniform(-50, 50, size=3))
