import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pyfar
import pytest
import sofar
from echoes import FREQUENCIES, RECEIVERS, echoes, grid
from netCDF4 import Dataset

from auricle.acoustics.directions import default_directions, to_cartesian
from auricle.core import InputError
from auricle.io.sofa import read_sofa, write_sofa

REAL_FILES = [
    "sofa/HRIR_CIRC360",
    "sofa/LISTEN_1002_IRC_1002_C_HRIR",
    "sofa/MIT_KEMAR_normal_pinna",
    "sofa/pp1_HRIRs_measured",
    "heads/P039",
    "heads/P067_torso",
]


def foreign(path, convention="SimpleFreeFieldHRIR", **entries):
    """As another program would write it: an impulse from the front and one from the left."""
    sofa = sofar.Sofa(convention)
    defaults = {"Data_IR": np.tile(np.eye(64)[0], (2, 2, 1)), "SourcePosition": [[0, 0, 2], [90, 0, 2]]}
    for name, value in (defaults | entries).items():
        setattr(sofa, name, value)
    sofar.write_sofa(path, sofa)
    return path


@pytest.mark.parametrize("rate", [None, 44100])
@pytest.mark.parametrize("ears", [("left", "right"), ("right", "left"), ("right",)])
def test_files_verify_and_read_back(tmp_path, ears, rate):
    hrtf = replace(echoes(), record=("12 iterations", "converged")).of_ears(ears)
    write_sofa(tmp_path / "a.sofa", hrtf, rate)
    sofar.read_sofa(tmp_path / "a.sofa", verify=False).verify(mode="write")
    read = read_sofa(tmp_path / "a.sofa")
    assert (read.ears, read.record, read.max_frequency) == (tuple(sorted(ears)), hrtf.record, 20000)
    np.testing.assert_allclose(read.of_ears(ears).at(FREQUENCIES).values, hrtf.values, atol=1e-9)
    np.testing.assert_array_equal(read.of_ears(ears).receivers, hrtf.receivers)
    np.testing.assert_array_equal(read.directions, hrtf.directions)


@pytest.mark.parametrize(("directions", "frequencies"), [(1, [500]), (3, [500, 900]), (2, [500])])
def test_transfer_functions_keep_their_axes_at_any_size(tmp_path, directions, frequencies):
    hrtf = echoes(grid(45, 0)[1 : 1 + directions], frequencies)
    write_sofa(tmp_path / "a.sofa", hrtf, None)
    with Dataset(tmp_path / "a.sofa") as file:
        np.testing.assert_array_equal(file["Data.Real"][:] + 1j * file["Data.Imag"][:], hrtf.values.swapaxes(0, 1))
        assert file["N"][:].tolist() == frequencies
    np.testing.assert_array_equal(read_sofa(tmp_path / "a.sofa").values, hrtf.values)


def test_pyfar_hears_the_near_ear_louder_and_earlier(tmp_path):
    write_sofa(tmp_path / "a.sofa", echoes(np.array([[90, 0, 1.5], [0, 0, 1.5]]), echo=0), 48000)
    signal, _, receivers = pyfar.io.read_sofa(tmp_path / "a.sofa")
    (left, right), (ahead, _) = signal.time.argmax(axis=-1)
    assert right - left == pytest.approx(48000 * 0.16 / 343, abs=1)
    assert ahead == int(sofar.read_sofa(tmp_path / "a.sofa").GLOBAL_BulkDelaySamples)
    np.testing.assert_allclose(np.abs(signal.freq_raw[0, :, 10]), [1.4, 0.6])
    assert receivers.y.ravel().tolist() == [0.08, -0.08]


def test_what_a_low_rate_fades_out_does_not_count_as_solved(tmp_path):
    write_sofa(tmp_path / "a.sofa", echoes(), 16000)
    assert read_sofa(tmp_path / "a.sofa").max_frequency == 6000
    assert float(sofar.read_sofa(tmp_path / "a.sofa").GLOBAL_HighestSolvedFrequencyHz) == 20000


@pytest.mark.skipif(not shutil.which("mysofa2json"), reason="libmysofa-utils is not installed")
@pytest.mark.parametrize(
    "hrtf",
    [
        echoes(default_directions()[::8]),
        replace(echoes(), receivers=RECEIVERS + np.array([0.03, 0, 0])),
        replace(echoes(), record=("Jürgen’s head ± 1 mm",)),
        replace(echoes(), record=("a line for each frequency",) * 65),
        replace(echoes(), record=("a line for each frequency",) * 3000),
        echoes(np.array([[30, 0, 1.5]])),
    ],
    ids=["plain", "off axis", "accents", "long record", "very long record", "one direction"],
)
def test_libmysofa_accepts_two_ears(tmp_path, hrtf):
    write_sofa(tmp_path / "a.sofa", hrtf, 48000)
    ran = subprocess.run(["mysofa2json", "-c", tmp_path / "a.sofa"], capture_output=True, check=True)
    samples = json.loads(ran.stdout, strict=False)["Variables"]["Data.IR"]["Values"]
    np.testing.assert_allclose(samples, hrtf.hrirs(48000).samples.swapaxes(0, 1).ravel(), atol=1e-5)


@pytest.mark.parametrize("name", ["head.v2", "Tête 1.SOFA", "bare"])
def test_exactly_the_named_path_is_written(tmp_path, name):
    write_sofa(tmp_path / name, echoes(), None)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert tmp_path.name.encode() not in (tmp_path / name).read_bytes()
    assert read_sofa(tmp_path / name).ears == ("left", "right")


def test_a_failed_write_names_the_path_and_leaves_nothing(tmp_path):
    (tmp_path / "a.sofa").mkdir()
    with pytest.raises(InputError, match=r"a\.sofa: it cannot be written"):
        write_sofa(tmp_path / "a.sofa", echoes(), None)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("delays", [[[3, 10.5]], [[3, 10.5], [700, 0]]])
def test_delays_are_applied(tmp_path, delays):
    hrtf = read_sofa(foreign(tmp_path / "a.sofa", Data_Delay=delays)).at([1234.5])
    expected = np.exp(-2j * np.pi * 1234.5 / 48000 * np.broadcast_to(delays, (2, 2)))
    np.testing.assert_allclose(hrtf.values[..., 0].T, expected, atol=1e-6)


@pytest.mark.parametrize(
    "entries",
    [
        {"SourcePosition": [[2, 0, 0], [0, 2, 0]], "SourcePosition_Type": "cartesian", "SourcePosition_Units": "metre"},
        {"SourcePosition": [[0, 0, 2]], "ListenerView": [[1, 0, 0], [0, -1, 0]], "ListenerUp": [[0, 0, 1]] * 2},
        {"SourcePosition": [[0, 0, 3], [45, 0, 8**0.5]], "ListenerPosition": [[1, 0, 0], [2, 0, 0]]},
        {
            "ReceiverPosition": [[90, 0, 0.09], [270, 0, 0.09]],
            "ReceiverPosition_Type": "spherical",
            "ReceiverPosition_Units": "degree, degree, metre",
        },
        {"ReceiverPosition": [[0, -0.09, 0], [0, 0.09, 0]]},
    ],
    ids=["cartesian", "turned listener", "moved listener", "spherical receivers", "swapped receivers"],
)
def test_positions_are_read_as_the_listener_sees_them(tmp_path, entries):
    hrtf = read_sofa(foreign(tmp_path / "a.sofa", **entries))
    np.testing.assert_allclose(hrtf.directions, [[0, 0, 2], [90, 0, 2]], atol=1e-9)
    np.testing.assert_allclose(hrtf.receivers, [[0, 0.09, 0], [0, -0.09, 0]], atol=1e-9)


@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files(data, name):
    hrtf = read_sofa(data / f"{name}.sofa")
    left = to_cartesian(hrtf.directions)[:, 1].argmax()
    with Dataset(data / f"{name}.sofa") as file:
        responses, rate = np.array(file["Data.IR"][left]), float(file["Data.SamplingRate"][0])
    wanted = np.linspace(200, 16000, 101)
    exact = responses @ np.exp(-2j * np.pi * np.outer(np.arange(responses.shape[1]), wanted) / rate)
    values = hrtf.subset([left]).at(wanted).values[:, 0]
    assert np.linalg.norm(values - exact) < 0.01 * np.linalg.norm(exact)
    assert np.linalg.norm(values[0]) > 2 * np.linalg.norm(values[1])
    assert hrtf.ears == ("left", "right")
    assert hrtf.receivers[0, 1] > 0


def edited(path, edit):
    with Dataset(foreign(path), "a") as file:
        edit(file)


def with_units(path, name, units):
    edited(path, lambda file: file[name].setncattr("Units", units))


def with_empty(path, name, shape, value=None):
    def edit(file):
        file.renameVariable(name, "Old")
        axes = [file.createDimension(f"axis{number}", size) for number, size in enumerate(shape)]
        variable = file.createVariable(name, "f8", axes, zlib=True)
        if value:
            variable[:] = value

    edited(path, edit)


def test_a_zeroed_heap_is_refused_before_the_library_can_hang_on_it(tmp_path, monkeypatch):
    content = foreign(tmp_path / "a.sofa").read_bytes()
    start = content.index(b"GCOL") + 64
    (tmp_path / "a.sofa").write_bytes(content[:start] + bytes(256) + content[start + 256 :])
    monkeypatch.setattr("auricle.io.sofa.Dataset", lambda *_, **__: pytest.fail("it would hang"))
    with pytest.raises(InputError, match=r"a\.sofa: it is damaged at byte"):
        read_sofa(tmp_path / "a.sofa")


def test_an_older_convention_is_read(tmp_path):
    def edit(file):
        file.setncatts({"Version": "0.6", "SOFAConventionsVersion": "0.4"})
        file["SourcePosition"].Units, file["ReceiverPosition"].Units = "degree, degree, meter", "meter"

    edited(tmp_path / "old.sofa", edit)
    old, new = read_sofa(tmp_path / "old.sofa"), read_sofa(foreign(tmp_path / "new.sofa"))
    np.testing.assert_array_equal(old.values, new.values)
    np.testing.assert_array_equal(old.directions, new.directions)


@pytest.mark.parametrize("gains", [(1, 0.25), (0.25, 1)])
def test_the_sound_tells_the_ears_when_the_first_position_is_on_the_right(tmp_path, gains):
    responses = np.multiply.outer([(0.5, 0.5), gains], np.eye(64)[0])
    hrtf = read_sofa(foreign(tmp_path / "a.sofa", Data_IR=responses, ReceiverPosition=[[0, -0.09, 0], [0, 0.09, 0]]))
    assert hrtf.ears == ("left", "right") and hrtf.receivers[0, 1] > 0
    np.testing.assert_allclose(hrtf.values[:, 1, 0], (1, 0.25))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "cannot be opened"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.write_text("azimuth,elevation,distance\n"), "not a SOFA file"),
        (lambda path: path.write_bytes(foreign(path).read_bytes()[:20000]), "damaged"),
        (lambda path: Dataset(path, "w").close(), "but not a SOFA file"),
        (lambda path: edited(path, lambda file: file.setncattr("DataType", "SOS")), "data type is SOS"),
        (lambda path: edited(path, lambda file: file.renameVariable("Data.IR", "IR")), "no Data.IR"),
        (lambda path: foreign(path, Data_IR=np.full((2, 2, 8), np.nan)), "Data.IR has missing"),
        (lambda path: foreign(path, Data_SamplingRate=48), "sampling rate"),
        (lambda path: with_units(path, "SourcePosition", "radian, radian, metre"), "SourcePosition is in 'radian"),
        (lambda path: with_units(path, "ReceiverPosition", "centimetre"), "ReceiverPosition is in 'centimetre'"),
        (lambda path: with_units(path, "Data.SamplingRate", "kHz"), "allows only hertz"),
        (lambda path: with_empty(path, "Data.IR", (10**6, 2, 10**6)), "declares 2,000,000,000,000 values"),
        (lambda path: with_empty(path, "SourcePosition", (3, 3), 1), "3 source positions for 2 measurements"),
        (lambda path: foreign(path, SourcePosition=[[0, 0, 1], [0, 120, 1]]), "direction 2: the elevation"),
        (lambda path: foreign(path, "GeneralFIR", Data_IR=np.ones((2, 4, 8)), Data_Delay=[[0] * 4]), "4 receivers"),
    ],
)
def test_faults_are_named(tmp_path, make, cause):
    make(tmp_path / "a.sofa")
    with pytest.raises(InputError, match=rf"a\.sofa: .*{cause}"):
        read_sofa(tmp_path / "a.sofa")
