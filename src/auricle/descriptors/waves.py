"""Real waves on the range from −1 to 1, orthonormal there.

Column `order + k` is cos(πkt) for k > 0, sin(π|k|t) for k < 0, and 1/√2 for k = 0.
"""

import numpy as np

from auricle.core import Complexes, Floats


def waves(places: Floats, order: int) -> Floats:
    turns = np.cumprod(np.broadcast_to(np.exp(1j * np.pi * places)[:, None], (len(places), order)), axis=1)
    return np.column_stack([turns.imag[:, ::-1], np.full(len(places), 0.5**0.5), turns.real])


def wave_integrals(places: Floats, order: int) -> Floats:
    """Functions whose derivatives are the `waves`."""
    numbers = np.arange(-order, order + 1)
    integrals = waves(places, order)[:, ::-1] / (np.pi * np.where(numbers == 0, 1, numbers))
    integrals[:, order] = places * 0.5**0.5
    return integrals


def to_complex(order: int) -> Complexes:
    """The unitary matrix whose column `order + k` makes exp(iπkt)/√2 of the `waves`."""
    signs = np.sign(np.arange(-order, order + 1))
    matrix = np.diag(np.where(signs < 0, -1j, 1)) + np.diag(np.where(signs < 0, 1j, 1))[:, ::-1]
    matrix[order, order] = 2**0.5
    return matrix / 2**0.5
