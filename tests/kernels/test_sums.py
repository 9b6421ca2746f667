import os
import subprocess
import sys

import numpy as np
import pytest
from references import KERNELS, assert_gradient, kernel_matrix, kernel_pull

from auricle.kernels import sums
from auricle.kernels.compiled import LANES, columns

SIZES = [(1, 1), (5, LANES + 1), (LANES, 2 * LANES), (8 * LANES, LANES - 1), (549, 150)]

each_kernel = pytest.mark.parametrize("name", KERNELS)
each_size = pytest.mark.parametrize(("count", "others"), SIZES)
each_precision = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def draw(*shapes):
    random = np.random.default_rng(0)
    return [random.normal(size=shape) for shape in shapes]


def stacked(state, dtype):
    return np.stack([columns(part, dtype) for part in state])


def assert_close(found, expected, name, dtype):
    """The Gaussian is a series, which is no better in double precision."""
    assert found.dtype == dtype
    tolerance = 1e-5 if dtype == np.float32 else 1e-6 if name == "gaussian" else 1e-12
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * max(np.abs(expected).max(), 1))


def velocity(x, q, p, name):
    return kernel_matrix(x, q, name) @ p


def hamilton(state, name):
    q, p = state
    return np.stack([velocity(q, q, p, name), -kernel_pull(q, q, p @ p.T, name)])


@pytest.mark.parametrize("count", [1, LANES - 1, LANES, LANES + 1])
def test_columns_are_padded_with_zeros_to_whole_vectors(count):
    (rows,) = draw((count, 3))
    padded = columns(rows, np.float64)
    assert padded.flags.c_contiguous
    assert padded.shape[1] % LANES == 0 and padded.shape[1] < count + LANES
    np.testing.assert_array_equal(padded[:, :count], rows.T)
    assert not padded[:, count:].any()


@each_kernel
@each_precision
def test_the_kernel_follows_its_formula_from_touching_to_very_far(name, dtype):
    x = np.concatenate([np.linspace(0, 8, 400), [30, 1e3, 1e6]])[:, None] * [2 / 3, -1 / 3, 2 / 3]
    y = np.array([[0.0, 0, 0], [1, 2, -1]])
    found = sums.gram(*(np.ascontiguousarray(points.T, dtype) for points in (x, y)), name == "gaussian")
    assert_close(found, kernel_matrix(x, y, name), name, dtype)


@each_kernel
@each_size
@each_precision
def test_velocity(name, count, others, dtype):
    x, q, p = draw((count, 3), (others, 3), (others, 3))
    found = sums.velocity(*(columns(rows, dtype) for rows in (x, q, p)), name == "gaussian")
    assert_close(found.T[:count], velocity(x, q, p, name), name, dtype)


@each_kernel
@pytest.mark.parametrize("count", [1, 5, LANES, 150])
@each_precision
def test_hamiltons_equations(name, count, dtype):
    (state,) = draw((2, count, 3))
    found = sums.hamilton(stacked(state, dtype), name == "gaussian")
    assert_close(found.mT[:, :count], hamilton(state, name), name, dtype)


@each_kernel
def test_hamiltons_equations_are_the_turned_gradient_of_the_hamiltonian(name):
    (state,) = draw((2, 70, 3))
    moving, pushed = sums.hamilton(stacked(state, np.float64), name == "gaussian").mT[:, :70]
    assert_gradient(lambda s: np.vdot(s[1], velocity(s[0], *s, name)) / 2, state, np.stack([-pushed, moving]))


@each_kernel
@pytest.mark.parametrize("count", [1, 5, LANES, 150])
@each_precision
def test_hamilton_adjoint_agrees_with_finite_differences(name, count, dtype):
    state, cotangent = draw((2, count, 3), (2, count, 3))
    found = sums.hamilton_adjoint(stacked(state, dtype), stacked(cotangent, dtype), name == "gaussian")
    gradient = found.mT[:, :count].astype(float)
    tolerance = 1e-5 if dtype == np.float32 or name == "gaussian" else 1e-6
    assert_gradient(lambda state: np.vdot(cotangent, hamilton(state, name)), state, gradient, tolerance=tolerance)


@each_kernel
@each_size
@each_precision
def test_field(name, count, others, dtype):
    x, u, y, w = draw((count, 3), (count, 4), (others, 3), (others, 4))
    found = sums.field(*(columns(rows, dtype) for rows in (x, u, y, w)), name == "gaussian").T[:count]
    assert_close(found[:, :4], kernel_matrix(x, y, name) @ w, name, dtype)
    assert_close(found[:, 4:], kernel_pull(x, y, u @ w.T, name), name, dtype)


@each_size
@each_precision
def test_times(count, others, dtype):
    matrix, x = draw((count, others), (others, 3))
    assert_close(sums.times(matrix.astype(dtype), columns(x, dtype)).T[:count], matrix @ x, "cauchy", dtype)


ON_SEVERAL_THREADS = """
import hashlib
import numba
import numpy as np
from auricle.kernels import sums
from auricle.kernels.compiled import columns

random = np.random.default_rng(0)
count = 3500  # too many for a stall to send them to one thread
x, q, p, u, w = (columns(random.normal(size=(count, channels))) for channels in (3, 3, 3, 4, 4))
for threads in (1, 2, 3):
    numba.set_num_threads(threads)
    results = [
        sums.velocity(x, q, p, False),
        sums.hamilton(np.stack([q, p]), False),
        sums.hamilton_adjoint(np.stack([q, p]), np.stack([p, q]), False),
        sums.field(x, u, q, w, False),
    ]
    print(hashlib.sha256(b"".join(result.tobytes() for result in results)).hexdigest())
"""


def test_every_bit_is_the_same_on_any_number_of_threads():
    # A process of its own, since the most threads that Numba will use is fixed when it is imported.
    environment = os.environ | {"NUMBA_NUM_THREADS": "3"}
    digests = subprocess.check_output([sys.executable, "-c", ON_SEVERAL_THREADS], env=environment, text=True).split()
    assert digests == digests[:1] * 3 and len(digests) == 3
