import csv

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from auricle.core import InputError
from auricle.io.table_ids import respelt
from auricle.io.tables import read_table, write_table


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    rows = [["=1+1", -1.5], ["@x", np.float32(0.25)], ["-2+3", None], {"id": "née, 1", "value": np.int64(-3)}]
    write_table(tmp_path / "t.csv", ["id", "value"], rows)
    cells = list(csv.reader((tmp_path / "t.csv").read_text(encoding="utf-8").splitlines()))
    assert cells == [["id", "value"], ["'=1+1", "-1.5"], ["'@x", "0.25"], ["'-2+3", ""], ["née, 1", "-3"]]


@given(text=st.text("=+-@'\" ,;\t\r\n1.aé", min_size=1))
@example(text="'=a")
@example(text="'a")
@example(text=" a ")
def test_text_reads_back_as_written(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    write_table(path, ["id", "note"], [[text, text]])
    assert read_table(path) == {text: {"note": text}}


@pytest.mark.parametrize(
    "text",
    [
        "id,side,age\n007,L,3\né,R,\nc,,\n",
        '\ufeff"ID";"Side";"Age"\r\n007;left;3\r\né;RIGHT\r\nc;;\r\n',
        "Ears, 2024\t\t\n\nid\tside\tage\t\n\t\t\n007\tl\t3\t\né\tr\t\t\nc\n\n",
        "sep=,\r,age, side ,id\r,3, l, 007 \r,,r,é\r,,,c",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    expected = {"007": {"side": "L", "age": "3"}, "é": {"side": "R", "age": ""}, "c": {"side": "", "age": ""}}
    assert read_table(tmp_path / "t.csv") == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id,side\n\na,both\n", "line 3: side .* 'both'"),
        (b"id\na\na\n", "line 3: the id 'a' appears twice"),
        (b"id,side\n,L\n", "line 2: the id is empty"),
        (b"id,age\na,3,5\n", "line 2: it has more cells"),
        (b'id,note\na,"open\nb,lost\n', "line 2: a quote"),
        (b"id,Side,side\n", "two columns named 'side'"),
        (b"name,side\na,L\n", "no column named 'id'"),
        (b"id\n\xe9\n", "UTF-8"),
    ],
)
def test_faults_are_named(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"t\.csv: .*{cause}"):
        read_table(tmp_path / "t.csv")


def test_an_id_may_be_spelt_loosely_and_carry_the_suffix_of_any_input():
    rows = {name: {"was": name} for name in ("LEAF.PNG", "7.tps", "skull.mrk.json", "v1.2", "a.png")}
    ids = ["leaf", "007", "skull", "v1.2", "a.png"]
    assert list(respelt("t.csv", rows, set(ids))) == ids
