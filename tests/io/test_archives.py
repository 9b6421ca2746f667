from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pytest
from numpy.typing import NDArray

from auricle.core import Floats, InputError, Ints, Surface, Transform
from auricle.io.archives import from_arrays, read_arrays, to_arrays, write_arrays


@dataclass(frozen=True)
class Notes:
    text: str | None = None


@dataclass(frozen=True)
class Record:
    template: Surface
    pose: Transform | None
    weights: Floats
    order: Ints | None
    kept: NDArray[np.bool_]
    width: float
    steps: int
    converged: bool
    file: str
    side: Literal["L", "R"] | None
    remarks: tuple[str, ...]
    notes: Notes | None
    derived: int = field(init=False, default=7)


RECORD = Record(
    template=Surface(np.eye(3), [[0, 1, 2]]),
    pose=Transform.mirror(),
    weights=np.arange(6, dtype=np.float32).reshape(2, 3).T,
    order=np.arange(3),
    kept=np.array([True, False]),
    width=10,
    steps=np.int32(5),
    converged=np.True_,
    file="öra 耳",
    side="L",
    remarks=("two parts", ""),
    notes=Notes(),
)


def through_a_file(record, folder):
    write_arrays(folder / "record.npz", to_arrays(record))
    return from_arrays(Record, read_arrays(folder / "record.npz"))


def test_every_kind_of_field_comes_back(tmp_path):
    back = through_a_file(RECORD, tmp_path)
    np.testing.assert_array_equal(back.template.vertices, np.eye(3))
    np.testing.assert_array_equal(back.pose.matrix, RECORD.pose.matrix)
    for name in ("weights", "order", "kept"):
        np.testing.assert_array_equal(getattr(back, name), getattr(RECORD, name), strict=True)
    plain = back.width, back.steps, back.converged, back.file, back.side, back.remarks, back.notes
    assert repr(plain) == repr((10.0, 5, True, "öra 耳", "L", ("two parts", ""), Notes(None)))


def test_none_and_empty_values_come_back(tmp_path):
    back = through_a_file(replace(RECORD, pose=None, order=None, side=None, notes=None, remarks=(), file=""), tmp_path)
    assert (back.pose, back.order, back.side, back.notes, back.remarks, back.file) == (None, None, None, None, (), "")


def test_numpy_alone_reads_the_file(tmp_path):
    write_arrays(tmp_path / "record.npz", to_arrays(RECORD))
    with np.load(tmp_path / "record.npz", allow_pickle=False) as archive:
        assert dict(archive)["template.faces"].tolist() == [[0, 1, 2]]


@pytest.mark.parametrize(
    ("name", "array", "message"),
    [
        ("template.faces", np.array([[0, 1, 9]]), "template is not valid: a face refers"),
        ("pose.matrix", np.eye(3), "pose is not valid"),
        ("side", np.array("X"), "side should be"),
        ("steps", np.array(1.5), "steps should be int"),
        ("width", np.ones(2), "width should be float"),
        ("remarks", np.array("one"), "remarks should be"),
    ],
)
def test_a_wrong_entry_is_named(name, array, message):
    with pytest.raises(InputError, match=message):
        from_arrays(Record, to_arrays(RECORD) | {name: array})


def test_a_lost_entry_is_not_taken_for_none():
    arrays = to_arrays(RECORD)
    del arrays["order"]
    with pytest.raises(InputError, match="order is missing"):
        from_arrays(Record, arrays)


def test_a_tuple_of_records_keeps_its_order_and_a_lost_item_is_noticed():
    @dataclass
    class Book:
        pages: tuple[Notes, ...]

    book = Book((Notes(), *(Notes(str(number)) for number in range(1, 12))))
    arrays = dict(sorted(to_arrays(book).items()))
    assert from_arrays(Book, arrays) == book
    assert from_arrays(Book, to_arrays(Book(()))) == Book(())
    assert arrays.pop("pages.3/text") == "3"
    with pytest.raises(InputError, match="text is missing"):
        from_arrays(Book, arrays)


def test_what_would_not_come_back_is_refused():
    @dataclass
    class Table:
        rows: dict[str, int]

    with pytest.raises(TypeError, match="rows"):
        to_arrays(Table({}))
    with pytest.raises(TypeError, match="weights is None"):
        to_arrays(replace(RECORD, weights=None))


def test_pickles_are_neither_written_nor_read(tmp_path):
    objects = {"objects": np.array([{}])}
    with pytest.raises(ValueError, match="pickle"):
        write_arrays(tmp_path / "ours.npz", objects)
    assert not list(tmp_path.iterdir())
    np.savez(tmp_path / "theirs.npz", **objects)
    with pytest.raises(InputError, match=r"theirs\.npz.*pickle"):
        read_arrays(tmp_path / "theirs.npz")


def test_a_missing_or_foreign_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"model\.npz cannot be read: No such file"):
        read_arrays(tmp_path / "model.npz")
    np.save(tmp_path / "single.npy", np.ones(3))
    with pytest.raises(InputError, match=r"single\.npy is damaged or is not an \.npz"):
        read_arrays(tmp_path / "single.npy")


def test_damage_anywhere_is_refused_or_harmless(tmp_path):
    path = tmp_path / "notes.npz"
    write_arrays(path, to_arrays(Notes("text")))
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            path.unlink()  # some file systems wait for the disk when a file is written over
            path.write_bytes(damaged)
            try:
                assert from_arrays(Notes, read_arrays(path)) == Notes("text")
            except InputError:
                continue
