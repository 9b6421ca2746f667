"""Whether a job goes to the GPU. Nothing here loads CUDA until one does."""

import os
from functools import cache
from importlib import import_module
from types import ModuleType

from auricle.core import AuricleError
from auricle.kernels import sums

VARIABLE = "AURICLE_GPU"
FEWEST_PAIRS = 25_000_000  # a smaller sum takes the CPU a few milliseconds, which would not repay starting the GPU


def gpu_wanted() -> bool:
    """Raises if it is wanted and cannot be used, since a run on the CPU would pass for a slow GPU."""
    setting = os.environ.get(VARIABLE, "")
    if setting not in ("", "0", "1"):
        raise AuricleError(f"{VARIABLE} must be 1 or 0, not {setting!r}")
    if setting == "1":
        _start()
    return setting == "1"


def sums_for(pairs: int) -> ModuleType:
    """`sums`, or the same functions on the GPU. `np.asarray` brings a result of either to the CPU."""
    return import_module("auricle.kernels.gpu_sums") if pairs >= FEWEST_PAIRS and gpu_wanted() else sums


@cache
def _start() -> None:
    try:
        import_module("numba_cuda")  # or Numba's own, older target would be loaded
        import_module("numba.cuda").current_context()
    except Exception as error:  # a missing package, driver or card each raises a kind of its own
        raise AuricleError(
            f"{VARIABLE}=1, but the GPU cannot be used ({' '.join(str(error).split())}); "
            'it needs an NVIDIA card with a driver for CUDA 13, and pip install ".[gpu]"'
        ) from error
