import pytest

from auricle.io.files import atomic


def test_the_file_appears_only_at_the_end_with_usual_permissions(tmp_path):
    path = tmp_path / "new" / "folder" / "result.csv"
    with atomic(path) as temporary:
        temporary.write_text("done")
        assert temporary.suffix == ".csv"
        assert not path.exists()
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "done"
    (tmp_path / "plain").write_text("")
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_an_interruption_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "result.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
