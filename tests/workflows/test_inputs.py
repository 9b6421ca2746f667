import pytest

from auricle.core import InputError
from auricle.workflows.table_rows import rows_by_id


@pytest.fixture
def matched(tmp_path):
    def matched(written, ids):
        (tmp_path / "t.csv").write_text("id,as\n" + "".join(f"{name},{name}\n" for name in written), encoding="utf-8")
        return {key: row["as"] for key, row in rows_by_id(tmp_path / "t.csv", dict.fromkeys(ids)).items()}

    return matched


def test_an_id_finds_its_scan_as_a_spreadsheet_spells_it(matched, caplog):
    written = {"0031": "31", "P7_L": "p7_l.STL", "ne\u0301e": "n\u00e9e", "site/a": "site\\a"}
    assert matched([*written.values(), "Anna_r"], [*written, "anna"]) == written | {"anna_R": "Anna_r"}
    assert not caplog.text


def test_an_id_that_could_mean_two_scans_means_neither(matched, caplog):
    assert set(matched(["a", "A", "7"], ["a", "07", "007"])) == {"a", "A", "7"}
    assert "name no scan: 7, A" in caplog.text


def test_two_rows_for_one_scan_are_refused(matched):
    with pytest.raises(InputError, match=r"t\.csv: the ids 'a' and 'a\.ply' both name 'a'"):
        matched(["a", "a.ply"], ["a"])
