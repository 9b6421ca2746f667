"""SOFA files (AES69): written as HRIRs or transfer functions, and read as either."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from netCDF4 import Dataset

from auricle.acoustics.directions import as_directions, to_cartesian, to_spherical
from auricle.acoustics.hrtf import EARS, Hrtf
from auricle.acoustics.spectra import Complexes
from auricle.core import Floats, InputError
from auricle.io.files import atomic

# Our own global attributes.
MAX_FREQUENCY, BULK_DELAY, EAR_NAMES = "HighestSolvedFrequencyHz", "BulkDelaySamples", "Ears"
OFF_AXIS = 0.0199  # metres; libmysofa refuses receivers that are 2 cm from lying opposite on the y axis
SHORTEST_RECORD = 0.01  # seconds; shorter HRIRs are padded, so that their spectra can be interpolated

log = logging.getLogger(__name__)


def write_sofa(path: str | Path, hrtf: Hrtf, sampling_rate: float | None) -> None:
    """Write HRIRs at that rate or, with None, the transfer functions. The left ear comes first."""
    import sofar  # here, since reading does without it

    hrtf = hrtf.of_ears([ear for ear in EARS if ear in hrtf.ears])
    receivers, top, comment = hrtf.receivers, hrtf.max_frequency, list(hrtf.record)
    sofa = sofar.Sofa("SimpleFreeFieldHRTF" if sampling_rate is None else "SimpleFreeFieldHRIR")
    if sampling_rate is None:
        values = hrtf.values.transpose(1, 0, 2)
        sofa.Data_Real, sofa.Data_Imag, sofa.N = values.real, values.imag, hrtf.frequencies
    else:
        hrirs = hrtf.hrirs(sampling_rate)
        sofa.Data_IR, sofa.Data_SamplingRate = hrirs.samples.transpose(1, 0, 2), hrirs.sampling_rate
        sofa.Data_Delay = np.zeros((1, len(hrtf.ears)))
        sofa.add_attribute(f"GLOBAL_{BULK_DELAY}", str(hrirs.delay))
        top, end = hrirs.fade
        comment += [f"All responses are delayed by {hrirs.delay} samples, and fade out from {top:g} to {end:g} Hz."]
        if len(receivers) == 2 and not _on_axis(receivers):
            comment += [f"The receiver positions are nominal; the ears are at {receivers.round(5).tolist()} m."]
            log.warning("the ears do not lie opposite on the y axis, as renderers demand: %s", comment[-1])
            receivers = np.outer([0.5, -0.5], [0, np.linalg.norm(receivers[0] - receivers[1]), 0])
    sofa.SourcePosition = np.column_stack([hrtf.directions[:, 0] % 360, hrtf.directions[:, 1:]])
    sofa.ReceiverPosition = receivers[:, :, None]
    sofa.GLOBAL_Title = "Head-related transfer functions"
    sofa.GLOBAL_ApplicationName, sofa.GLOBAL_ApplicationVersion = "auricle", version("auricle")
    # Any other text is stored as a kind of string that libmysofa cannot read.
    sofa.GLOBAL_Comment = "\n".join(comment).encode("ascii", "backslashreplace").decode()
    sofa.add_attribute(f"GLOBAL_{MAX_FREQUENCY}", repr(float(top)))
    sofa.add_attribute(f"GLOBAL_{EAR_NAMES}", " ".join(hrtf.ears))
    with atomic(path, suffix=".sofa") as temporary:  # sofar would change any other suffix
        sofar.write_sofa(temporary, sofa)


def read_sofa(path: str | Path) -> Hrtf:
    """Read HRIRs or transfer functions. Our own bulk delay is taken out; that of other programs is not known."""
    with _opened(path) as file:
        kind = getattr(file, "DataType", None)
        if kind not in ("FIR", "TF"):
            raise InputError(
                f"its data type is {kind}; only impulse responses (FIR) and transfer functions (TF) are read"
            )
        values, frequencies = _from_responses(file) if kind == "FIR" else _from_spectra(file)
        if len(values) > 2:
            raise InputError(f"it has {len(values)} receivers, and a head has two ears")
        receivers = _receivers(file, len(values))
        record = tuple(str(getattr(file, "Comment", "")).splitlines())
        top = float(getattr(file, MAX_FREQUENCY, np.inf))
        return Hrtf(
            values, frequencies, _directions(file, values.shape[1]), _ears(file, receivers), receivers, record, top
        )


def read_sofa_directions(path: str | Path) -> Floats:
    with _opened(path) as file:
        return _directions(file, 1)


@contextmanager
def _opened(path: str | Path) -> Iterator[Dataset]:
    """Whatever is wrong with the file, here or in the block, becomes an error that names it."""
    try:
        content = Path(path).read_bytes()  # netCDF would take some names for web addresses, and fails on others
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened ({error.strerror})") from error
    try:
        if not content:
            raise InputError("it is empty")
        with Dataset("file.sofa", memory=content) as file:
            if getattr(file, "Conventions", None) != "SOFA":
                raise InputError("it is a netCDF or HDF5 file, but not a SOFA file")
            yield file
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, RuntimeError, ValueError, AttributeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: it is damaged, or not a SOFA file ({cause})") from error


def _numbers(file: Dataset, name: str, axes: int | None = None) -> Floats:
    if name not in file.variables:
        raise InputError(f"it has no {name}")
    numbers = np.ma.filled(file[name][...].astype(float), np.nan)
    if not numbers.size or not np.isfinite(numbers).all():
        raise InputError(f"its {name} has missing or infinite values")
    if axes not in (None, numbers.ndim):
        raise InputError(f"its {name} has {numbers.ndim} dimensions, not {axes}")
    return numbers


def _from_responses(file: Dataset) -> tuple[Complexes, Floats]:
    responses, rates = _numbers(file, "Data.IR", 3), np.unique(_numbers(file, "Data.SamplingRate"))
    if len(rates) > 1 or not 1e3 <= rates[0] <= 1e7:
        raise InputError(
            f"it needs one audio sampling rate in Hz, and has {', '.join(f'{rate:g}' for rate in rates[:3])}"
        )
    delays = _numbers(file, "Data.Delay", 2) if "Data.Delay" in file.variables else np.zeros((1, 1))
    if np.abs(delays).max() > rates[0]:
        raise InputError("its Data.Delay is over a second")
    taps = responses.shape[-1]
    length = taps * math.ceil(max(SHORTEST_RECORD * rates[0] - 1, taps + np.ptp(delays)) / taps)
    # The delay that all share says nothing about the head, but is kept while there is room for it.
    length *= math.ceil(max(1, 2 * np.abs(delays).max() / length))
    cycles = np.arange(length // 2 + 1)
    delays = delays - float(getattr(file, BULK_DELAY, 0))
    values = np.fft.rfft(responses, length) * np.exp(-2j * np.pi * delays[..., None] * cycles / length)
    return values.transpose(1, 0, 2), cycles * rates[0] / length


def _from_spectra(file: Dataset) -> tuple[Complexes, Floats]:
    values = _numbers(file, "Data.Real", 3) + 1j * _numbers(file, "Data.Imag", 3)
    frequencies = _numbers(file, "N", 1)
    order = np.argsort(frequencies)
    return values.transpose(1, 0, 2)[..., order], frequencies[order]


def _is_spherical(variable: Any, default: str) -> bool:
    kind = str(getattr(variable, "Type", default)).strip().lower()
    if kind not in ("spherical", "cartesian"):
        raise InputError(f"its {variable.name} is of type {kind!r}, not spherical or cartesian")
    return kind == "spherical"


def _points(file: Dataset, name: str, rows: Floats) -> Floats:
    return to_cartesian(rows) if _is_spherical(file[name], "cartesian") else rows


def _directions(file: Dataset, count: int) -> Floats:
    """As the listener sees them, who in some files is turned while the source stands still."""
    sources = _numbers(file, "SourcePosition", 2)
    if not _is_spherical(file["SourcePosition"], "spherical"):
        sources = to_spherical(sources)
    place, view, up = (
        _numbers(file, name, 2) if name in file.variables else None
        for name in ("ListenerPosition", "ListenerView", "ListenerUp")
    )
    place = np.zeros((1, 3)) if place is None else _points(file, "ListenerPosition", place)
    front = np.eye(3)[:1] if view is None else _points(file, "ListenerView", view)
    top = np.eye(3)[2:] if up is None or view is None else _points(file, "ListenerView", up)  # it has the view's type
    left = np.cross(top, front)
    axes = np.stack(np.broadcast_arrays(front, left, np.cross(front, left)), axis=1)
    if not (lengths := np.linalg.norm(axes, axis=2, keepdims=True)).all():
        raise InputError("its ListenerView and ListenerUp do not say which way the head faces")
    if place.any() or not np.allclose(axes / lengths, np.eye(3)):
        sources = to_spherical(np.vecdot(axes / lengths, (to_cartesian(sources) - place)[:, None]))
    return as_directions(np.repeat(sources, count, axis=0) if len(sources) == 1 else sources)


def _receivers(file: Dataset, count: int) -> Floats:
    positions = _numbers(file, "ReceiverPosition")
    positions = _points(file, "ReceiverPosition", positions[..., 0] if positions.ndim == 3 else positions)
    if (
        count == 2
        and positions.shape == (2, 3)
        and positions[0, 1] < 0 < positions[1, 1]
        and not hasattr(file, EAR_NAMES)
    ):
        return positions[::-1]  # early SOFA software swapped the positions, though the first channel is the left ear
    return np.broadcast_to(positions, (count, 3))


def _ears(file: Dataset, receivers: Floats) -> tuple[str, ...]:
    if hasattr(file, EAR_NAMES):
        return tuple(str(getattr(file, EAR_NAMES)).split())
    return EARS if len(receivers) == 2 else ("right",) if receivers[0, 1] < 0 else ("left",)


def _on_axis(receivers: Floats) -> bool:
    off = max(np.abs(receivers[:, [0, 2]]).max(), abs(receivers[:, 1].sum()))
    return bool(off < OFF_AXIS and receivers[0, 1] >= 0)
