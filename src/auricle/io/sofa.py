"""SOFA files (AES69): written as HRIRs or transfer functions, and read as either."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import sofar
from netCDF4 import Dataset

from auricle.acoustics.directions import as_directions, to_cartesian, to_spherical, unit_vectors
from auricle.acoustics.hrtf import EARS, Hrtf
from auricle.acoustics.impulse import Hrirs, require_sampling_rate
from auricle.core import Complexes, Floats, InputError
from auricle.io.files import writing
from auricle.io.hdf5 import require_sound_heaps
from auricle.io.limits import require_file_size

# Our own global attributes.
MAX_FREQUENCY, FADE_START, BULK_DELAY, EAR_NAMES = "HighestSolvedFrequencyHz", "FadeStartHz", "BulkDelaySamples", "Ears"
LONGEST_COMMENT = 850  # characters; libmysofa loses attributes that follow one of about a kilobyte
OFF_AXIS = 0.0199  # metres; libmysofa refuses receivers that are 2 cm from lying opposite on the y axis
SHORTEST_RECORD = 0.01  # seconds
LONGEST_DELAY = 0.1  # seconds
LARGEST_FILE = 2_000_000_000  # bytes
MOST_VALUES = 200_000_000  # in one variable, also once responses are padded
UNITS = {"metre": r"met(re|er)s?|m", "degree": r"deg(rees?)?|°", "hertz": r"hertz|hz"}
PLAINLY_LOUDER = 1.5  # in energy, between sources on an ear's own side and on the other

log = logging.getLogger(__name__)


class _Sofa(sofar.Sofa):
    def verify(self, *args: Any, **kwargs: Any) -> Any:
        issues = super().verify(*args, **kwargs)
        self._dimensions["SourcePosition"] = "MC"  # sofar stores a lone direction as "IC", which libmysofa refuses
        return issues


def write_sofa(path: str | Path, hrtf: Hrtf, sampling_rate: float | None) -> None:
    """Write HRIRs at that rate or, with None, the transfer functions. The left ear comes first."""
    hrtf = hrtf.of_ears([ear for ear in EARS if ear in hrtf.ears])
    sofa = _Sofa("SimpleFreeFieldHRTF" if sampling_rate is None else "SimpleFreeFieldHRIR")
    sofa.SourcePosition = np.column_stack([hrtf.directions[:, 0] % 360, hrtf.directions[:, 1:]])
    sofa.ReceiverPosition = hrtf.receivers[:, :, None]
    sofa.GLOBAL_Title = "Head-related transfer functions"
    sofa.GLOBAL_ApplicationName, sofa.GLOBAL_ApplicationVersion = "auricle", version("auricle")
    # Any other text is stored as a kind of string that libmysofa cannot read.
    sofa.GLOBAL_Comment = "\n".join(hrtf.record).encode("ascii", "backslashreplace").decode()
    sofa.add_attribute(f"GLOBAL_{MAX_FREQUENCY}", repr(hrtf.max_frequency))
    sofa.add_attribute(f"GLOBAL_{EAR_NAMES}", " ".join(hrtf.ears))
    if sampling_rate is None:
        values = hrtf.values.transpose(1, 0, 2)
        sofa.Data_Real, sofa.Data_Imag, sofa.N = values.real, values.imag, hrtf.frequencies
    else:
        _add_responses(sofa, hrtf.hrirs(sampling_rate))
        if len(hrtf.ears) == 2:
            _suit_libmysofa(sofa, hrtf.receivers)
    with writing(path, suffix=".sofa") as temporary:  # sofar would change any other suffix
        try:
            sofar.write_sofa(temporary, sofa)
        except (RuntimeError, PermissionError) as error:
            # netCDF has only these words for a full disk. Writing on makes the system give the real cause.
            with temporary.open("ab") as file:
                file.write(bytes(1 << 20))
            raise OSError(str(error)) from error


def _add_responses(sofa: Any, hrirs: Hrirs) -> None:
    start, end = hrirs.fade
    sofa.Data_IR, sofa.Data_SamplingRate = hrirs.samples.transpose(1, 0, 2), hrirs.sampling_rate
    sofa.Data_Delay = np.zeros((1, len(hrirs.samples)))
    sofa.add_attribute(f"GLOBAL_{BULK_DELAY}", str(hrirs.delay))
    sofa.add_attribute(f"GLOBAL_{FADE_START}", repr(float(start)))
    sofa.GLOBAL_History = f"Delayed by {hrirs.delay} samples, and faded out from {start:g} to {end:g} Hz."


def _suit_libmysofa(sofa: Any, receivers: Floats) -> None:
    """Most renderers read two-ear HRIRs through libmysofa, which is stricter than the standard."""
    if len(sofa.GLOBAL_Comment) > LONGEST_COMMENT:
        sofa.GLOBAL_Comment = f"{sofa.GLOBAL_Comment[:LONGEST_COMMENT]}..."
    off = max(np.abs(receivers[:, [0, 2]]).max(), abs(receivers[:, 1].sum()))
    if off >= OFF_AXIS or receivers[0, 1] < 0:
        half = np.linalg.norm(receivers[0] - receivers[1]) / 2
        sofa.ReceiverPosition = np.array([[0, half, 0], [0, -half, 0]])[:, :, None]
        remark = f"The receiver positions are nominal; the ears are at {receivers.round(5).tolist()} m."
        sofa.GLOBAL_History += f" {remark}"
        log.warning("the ears do not lie opposite each other on the y axis, as renderers expect. %s", remark)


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
        receivers, directions = _receivers(file, len(values)), _directions(file, values.shape[1])
        if len(directions) != values.shape[1]:
            raise InputError(f"it has {len(directions)} source positions for {values.shape[1]} measurements")
        if len(values) == 2 and receivers[0, 1] < 0 < receivers[1, 1] and not hasattr(file, EAR_NAMES):
            # Early SOFA software swapped the positions but not the channels, so only the sound can tell.
            values, receivers = values[::-1] if _starts_with_right_ear(values, directions) else values, receivers[::-1]
        record = tuple(str(getattr(file, "Comment", "")).splitlines())
        top = min(float(getattr(file, name, np.inf)) for name in (MAX_FREQUENCY, FADE_START))
        return Hrtf(values, frequencies, directions, _ears(file, receivers), receivers, record, top)


def read_sofa_directions(path: str | Path) -> Floats:
    with _opened(path) as file:
        return _directions(file, 1)


@contextmanager
def _opened(path: str | Path) -> Iterator[Dataset]:
    """Whatever is wrong with the file, here or in the block, becomes an error that names it."""
    try:
        # From memory, since netCDF would take some names for web addresses, and fails on others.
        with Dataset("file.sofa", memory=_content(Path(path))) as file:
            if getattr(file, "Conventions", None) != "SOFA":
                raise InputError("it is a netCDF or HDF5 file, but not a SOFA file")
            yield file
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, RuntimeError, ValueError, AttributeError, TypeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: it is damaged, or not a SOFA file ({cause})") from error


def _content(path: Path) -> bytes:
    try:
        require_file_size(path, LARGEST_FILE, "that is more than any set of HRTFs")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be opened ({error.strerror})") from error
    if not content:
        raise InputError("it is empty")
    require_sound_heaps(content)
    return content


def _require_few(count: int, what: str) -> None:
    if count > MOST_VALUES:
        raise InputError(f"{what} {count:,} values, and the limit is {MOST_VALUES:,}")


def _require_units(variable: Any, *units: str) -> None:
    """The conventions allow no others, but some writers name one unit for all three axes, or none."""
    stated = str(getattr(variable, "Units", ""))
    known = "|".join(UNITS[unit] for unit in units)
    if not all(re.fullmatch(known, word) for word in re.findall(r"[^\s,;]+", stated.lower())):
        raise InputError(f"its {variable.name} is in {stated!r}, and SOFA allows only {' and '.join(units)}")


def _numbers(file: Dataset, name: str, axes: int | None = None) -> Floats:
    if name not in file.variables:
        raise InputError(f"it has no {name}")
    _require_few(math.prod(file[name].shape), f"its {name} declares")
    numbers = np.ma.filled(file[name][...].astype(float), np.nan)
    if not numbers.size or not np.isfinite(numbers).all():
        raise InputError(f"its {name} has missing or infinite values")
    if axes not in (None, numbers.ndim):
        raise InputError(f"its {name} has {numbers.ndim} dimensions, not {axes}")
    return numbers


def _from_responses(file: Dataset) -> tuple[Complexes, Floats]:
    responses, rates = _numbers(file, "Data.IR", 3), np.unique(_numbers(file, "Data.SamplingRate"))
    if len(rates) > 1:
        raise InputError("it has more than one sampling rate")
    _require_units(file["Data.SamplingRate"], "hertz")
    require_sampling_rate(rates[0])
    delays = _numbers(file, "Data.Delay", 2) if "Data.Delay" in file.variables else np.zeros((1, 1))
    if (longest := np.abs(delays).max()) > LONGEST_DELAY * rates[0]:
        raise InputError(f"its Data.Delay of {longest:g} samples is too long for an HRIR")
    # Padded so that the spectra can be interpolated, and to a multiple so that the file's own frequencies remain.
    taps = responses.shape[-1]
    filled = longest + (taps / 2 if hasattr(file, BULK_DELAY) else taps)  # ours die away early; others may not
    length = taps * math.ceil(max(SHORTEST_RECORD * rates[0] - 1, 2 * filled) / taps)
    _require_few(responses.size // taps * length, "once padded, its responses have")
    cycles = np.arange(length // 2 + 1)
    delays = delays - float(getattr(file, BULK_DELAY, 0))
    values = np.fft.rfft(responses, length) * np.exp(-2j * np.pi * delays[..., None] * cycles / length)
    return values.transpose(1, 0, 2), cycles * rates[0] / length


def _from_spectra(file: Dataset) -> tuple[Complexes, Floats]:
    values = _numbers(file, "Data.Real", 3) + 1j * _numbers(file, "Data.Imag", 3)
    frequencies = _numbers(file, "N", 1)
    _require_units(file["N"], "hertz")
    if len(frequencies) != values.shape[-1]:
        raise InputError(f"it has {len(frequencies)} frequencies for spectra of {values.shape[-1]} values")
    order = np.argsort(frequencies)
    return values.transpose(1, 0, 2)[..., order], frequencies[order]


def _is_spherical(variable: Any, default: str) -> bool:
    kind = str(getattr(variable, "Type", default)).strip().lower()
    if kind not in ("spherical", "cartesian"):
        raise InputError(f"its {variable.name} is of type {kind!r}, not spherical or cartesian")
    if variable.name != "ListenerView" or kind == "spherical":  # the length of a view means nothing
        _require_units(variable, "degree", "metre")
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
    return np.broadcast_to(positions, (count, 3))


def _starts_with_right_ear(values: Complexes, directions: Floats) -> bool:
    leftward, energies = unit_vectors(directions)[:, 1], np.linalg.norm(values, axis=2) ** 2
    from_left, from_right = energies @ (leftward > 0.5), energies @ (leftward < -0.5)
    return bool(from_right[0] + from_left[1] > PLAINLY_LOUDER * (from_left[0] + from_right[1]))


def _ears(file: Dataset, receivers: Floats) -> tuple[str, ...]:
    if hasattr(file, EAR_NAMES):
        return tuple(str(getattr(file, EAR_NAMES)).split())
    return EARS if len(receivers) == 2 else ("right",) if receivers[0, 1] < 0 else ("left",)
