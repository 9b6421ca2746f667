"""What a survey knows of each file, in one SQLite database: a crash or a full disk leaves its last commit whole."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from time import monotonic
from typing import Any, Literal, NamedTuple

import numpy as np

from auricle.core import AuricleError, Floats, InputError, Ints, Transform
from auricle.io.archives import Arrays

LEDGER_FILE = "survey.sqlite"
FORMAT_VERSION = 1
COMMIT_SECONDS = 1.0
BLOCK_ROWS = 1024

# The large arrays have tables of their own, so that a pass over the others does not read them.
SCHEMA = f"""
BEGIN;
CREATE TABLE frozen (name TEXT PRIMARY KEY, arrays BLOB NOT NULL);
CREATE TABLE files (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, path BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL,
    unit TEXT NOT NULL, failure TEXT NOT NULL DEFAULT ''
);
CREATE TABLE examined (
    number INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, digest TEXT, side TEXT, unit TEXT,
    confidence REAL, coverage REAL, misfit REAL, doubts TEXT, remarks TEXT,
    matrix BLOB, signature BLOB, measures BLOB, sections BLOB
);
CREATE TABLE offsets (number INTEGER PRIMARY KEY REFERENCES examined ON DELETE CASCADE, row BLOB NOT NULL);
CREATE TABLE vectors (number INTEGER PRIMARY KEY REFERENCES examined ON DELETE CASCADE, row BLOB NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
Rows = Literal["offsets", "vectors"]
ROW_TYPES = {"offsets": "<f2", "vectors": "<f4"}  # an offset of 4 mm is kept to 0.002 mm
MEASURES = (
    "length",
    *(f"{bend}_bend_{part}" for bend in ("first", "second") for part in ("position", "angle", "x", "y", "z")),
)
SECTION = ("position", "x", "y", "z", "area", "major", "minor")
Packed = Literal["matrix", "signature", "measures", "sections"]
PACKING: dict[Packed, tuple[str, tuple[int, ...]]] = {
    "matrix": ("<f8", (3, 4)),
    "signature": ("<f8", (-1,)),
    "measures": ("<f4", (-1,)),
    "sections": ("<f4", (-1, len(SECTION))),
}


class File(NamedTuple):
    """`stamp` changes when the file may have. `unit` is the one that the user stated, or empty."""

    id: str
    path: Path
    stamp: str
    unit: str
    number: int = 0
    failure: str = ""


@dataclass(frozen=True, eq=False)
class Examined:
    """`matrix` (3, 4) takes the file's coordinates to the reference's. `measures` and each of the `sections` are in
    the order of MEASURES and SECTION; with no canal, the first are NaN and the second are none.
    """

    digest: str
    side: str
    unit: str
    confidence: float
    coverage: float
    misfit: float
    doubts: tuple[str, ...]
    remarks: tuple[str, ...]
    matrix: Floats
    signature: Floats
    measures: Floats
    sections: Floats

    @property
    def transform(self) -> Transform:
        return Transform.of(self.matrix[:, :3], self.matrix[:, 3])


class Ledger:
    """Made by `open_ledger`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute
        self._connection = connection
        self._committed = monotonic()

    def commit(self) -> None:
        self._connection.commit()
        self._committed = monotonic()

    def commit_if_due(self) -> None:
        if monotonic() - self._committed > COMMIT_SECONDS:
            self.commit()

    def frozen(self, name: str) -> Arrays | None:
        found = self._sql("SELECT arrays FROM frozen WHERE name = ?", [name]).fetchone()
        return found and dict(np.load(BytesIO(found[0])))

    def freeze(self, name: str, arrays: Arrays) -> None:
        np.savez(content := BytesIO(), allow_pickle=False, **arrays)
        self._sql("REPLACE INTO frozen VALUES (?, ?)", [name, content.getvalue()])
        self.commit()

    def thaw(self) -> Ints:
        """Drop all that was frozen, and the vectors. Returns the numbers of the files examined against it."""
        self._sql("DELETE FROM frozen")
        self._sql("DELETE FROM vectors")
        return self.undescribed()

    def file_at(self, path: Path) -> File | None:
        return next(self._files("path = ?", os.fsencode(path)), None)

    def file_named(self, scan_id: str) -> File | None:
        return next(self._files("id = ?", scan_id), None)

    def file(self, number: int) -> File:
        return next(self._files("number = ?", int(number)))

    def files(self) -> Iterator[File]:
        """In order of id."""
        return self._files("TRUE")

    def file_count(self) -> int:
        return int(self._sql("SELECT count(*) FROM files").fetchone()[0])

    def failure_count(self) -> int:
        return int(self._sql("SELECT count(*) FROM files WHERE failure != ''").fetchone()[0])

    def put(self, file: File) -> int:
        """Add a file, or change the one of its number. Returns that number."""
        (number,) = self._sql(
            "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (number) DO UPDATE SET "
            "(id, path, stamp, unit) = (?2, ?3, ?4, ?5) RETURNING number",
            [file.number or None, file.id, os.fsencode(file.path), file.stamp, file.unit, file.failure],
        ).fetchone()
        return int(number)

    def drop(self, number: int) -> None:
        self._sql("DELETE FROM files WHERE number = ?", [int(number)])

    def forget(self, number: int) -> None:
        """What was found of a file, which is then examined again."""
        self._sql("DELETE FROM examined WHERE number = ?", [int(number)])

    def digest(self, number: int) -> str | None:
        found = self._sql("SELECT digest FROM examined WHERE number = ?", [number]).fetchone()
        return found and found[0]

    def unexamined(self) -> Ints:
        """The numbers of the new files, and of those that failed."""
        return self._numbers("SELECT number FROM files WHERE number NOT IN (SELECT number FROM examined) ORDER BY id")

    def undescribed(self) -> Ints:
        return self._numbers("SELECT number FROM examined WHERE number NOT IN (SELECT number FROM vectors)")

    def record(self, number: int, found: Examined, offsets: Floats) -> None:
        texts = [json.dumps(found.doubts), json.dumps(found.remarks)]
        packed = [np.asarray(getattr(found, name), kind).tobytes() for name, (kind, _) in PACKING.items()]
        plain = [found.digest, found.side, found.unit, found.confidence, found.coverage, found.misfit]
        self._sql(f"INSERT INTO examined VALUES (?{', ?' * 12})", [int(number), *plain, *texts, *packed])
        self.store("offsets", number, offsets)

    def fail(self, number: int, reason: str) -> None:
        text = reason.encode(errors="replace").decode()  # it may quote a file's name that is no text
        self._sql("UPDATE files SET failure = ? WHERE number = ?", [text, int(number)])

    def store(self, table: Rows, number: int, row: Floats) -> None:
        self._sql(f"REPLACE INTO {table} VALUES (?, ?)", [int(number), np.asarray(row, ROW_TYPES[table]).tobytes()])
        self.fail(number, "")

    def keep_vectors_of(self, descriptor: str) -> None:
        """Those of any other go, and with them the record of the shapes that it could not describe."""
        if (last := self.frozen("descriptor")) is None or last["name"] != descriptor:
            self._sql("DELETE FROM vectors")
            self._sql("UPDATE files SET failure = '' WHERE failure != '' AND number IN (SELECT number FROM examined)")
            self.freeze("descriptor", {"name": np.array(descriptor)})

    def records(self) -> Iterator[tuple[File, Examined | None]]:
        """Every file in order of id, with what was found of it."""
        for row in self._sql("SELECT * FROM files LEFT JOIN examined USING (number) ORDER BY id"):
            yield _file(*row[:6]), None if row[6] is None else _examined(*row[6:])

    def arrays(self, name: Packed) -> Iterator[tuple[str, Floats]]:
        """One array of every file that was examined, with its id and in order of that; far quicker than `records`."""
        for scan_id, packed in self._sql(f"SELECT id, {name} FROM files JOIN examined USING (number) ORDER BY id"):
            yield scan_id, _unpacked(name, packed)

    def record_of(self, number: int) -> Examined:
        return _examined(*self._sql("SELECT * FROM examined WHERE number = ?", [int(number)]).fetchone()[1:])

    def blocks(self, table: Rows, numbers: Iterable[int]) -> Iterator[Floats]:
        """The rows of these files in this order, flattened, a few at a time."""
        query = f"SELECT row FROM {table} WHERE number = ?"
        rows = (self._sql(query, [int(number)]).fetchone()[0] for number in numbers)
        while block := list(islice(rows, BLOCK_ROWS)):
            stored = np.frombuffer(b"".join(block), ROW_TYPES[table]).reshape(len(block), -1)
            yield stored.astype(np.float32, copy=False)

    def rows(self, table: Rows, numbers: Iterable[int]) -> Iterator[Floats]:
        return chain.from_iterable(self.blocks(table, numbers))

    def _files(self, condition: str, *values: object) -> Iterator[File]:
        return (_file(*row) for row in self._sql(f"SELECT * FROM files WHERE {condition} ORDER BY id", values))

    def _numbers(self, query: str) -> Ints:
        return np.fromiter((number for (number,) in self._sql(query)), int)


@contextmanager
def open_ledger(folder: Path | None, *, write: bool = True) -> Iterator[Ledger]:
    """That of a survey's folder, made if need be; with None, one in memory. One that is written is locked meanwhile."""
    path = None if folder is None else folder / LEDGER_FILE
    if path and not write and not path.is_file():
        raise InputError(f"{folder} is not the folder of a survey: it has no {LEDGER_FILE}")
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=1)) as connection:
            _prepare(connection, path, write)
            yield Ledger(connection)
            connection.commit()
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise AuricleError(f"{path} is in use by another run; wait for that to end") from error
        raise AuricleError(f"{path}: {error}") from error


def _prepare(connection: sqlite3.Connection, path: Path | None, write: bool) -> None:
    # A scan that was taken out of the archive must leave no trace.
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
    if write:
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
        if not connection.execute("SELECT * FROM sqlite_schema").fetchone():
            connection.executescript(SCHEMA)
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, and this auricle reads {FORMAT_VERSION}")


def _file(number: int, scan_id: str, path: bytes, stamp: str, unit: str, failure: str) -> File:
    return File(scan_id, Path(os.fsdecode(path)), stamp, unit, number, failure)


def _examined(*row: Any) -> Examined:
    fields: list[Any] = [
        *row[:6],
        *(tuple(json.loads(text)) for text in row[6:8]),
        *map(_unpacked, PACKING, row[8:], strict=True),
    ]
    return Examined(*fields)


def _unpacked(name: Packed, content: bytes) -> Floats:
    kind, shape = PACKING[name]
    return np.frombuffer(content, kind).reshape(shape)
