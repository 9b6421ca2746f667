from pathlib import Path
from types import SimpleNamespace

from auricle.impressions.labels import Labels
from auricle.impressions.ledger import File


def records(names, sides):
    files = (File(name, Path(f"{name}.stl"), "", "") for name in names)
    return [(file, SimpleNamespace(side=side, doubts=())) for file, side in zip(files, sides, strict=True)]


def test_an_initial_settles_nothing_but_a_row_of_the_table_does(tmp_path):
    found = records(["anna_r_smith", "bo", "cy"], "LLR")
    assert Labels(None).weigh(found) == (0, 0)
    assert not Labels(None).can_settle_hand([found[0][0]])
    (tmp_path / "sides.csv").write_text("id,side\nBo.stl,right\n")
    labels = Labels(tmp_path / "sides.csv")
    labels.match_ids(file for file, _ in found)
    assert labels.weigh(found) == (0, 1)
    assert labels.can_settle_hand([found[1][0]])


def test_names_count_only_if_they_follow_the_shapes():
    labels, found = Labels(None), records([f"R&D/{number}" for number in range(20)], "LR" * 10)
    assert labels.side(found[0][0]) == "R"
    assert labels.weigh(found) == (0, 0)
    assert labels.side(found[0][0]) is None
    assert Labels(None).weigh(records([f"{number}_L" for number in range(20)], "R" * 19 + "L")) == (1, 19)
