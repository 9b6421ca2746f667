"""No run loses what another wrote, or what the user did."""

import os
import shutil
import sys
from itertools import count
from pathlib import Path

import pytest

from auricle import InputError
from auricle.workflows.file_set import FileSet
from auricle.workflows.single_file import keeping_earlier, require_free

FIRST, SECOND = {"a.csv": "1", "sub/b.ply": "2", "sub/deep/c.ply": "3"}, {"a.csv": "4", "sub/b.ply": "2"}


def claim(folder, *inputs, command="fit", **options):
    return FileSet(folder, command, ("a.csv", "sub/**/*.ply"), inputs, **options)


def put(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write(folder, texts, **options):
    with claim(folder, **options).staged() as stage:
        put(stage, texts)


def visible(folder):
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {name.as_posix(): (folder / name).read_text() for name in names if not name.parts[0].startswith(".")}


def test_other_results_are_kept_and_named_and_the_same_ones_are_not(tmp_path, caplog):
    for _ in range(2):
        write(tmp_path, FIRST)
    assert not caplog.text and not (tmp_path / ".auricle/replaced").exists()
    write(tmp_path, SECOND)
    assert visible(tmp_path) == SECOND and not (tmp_path / "sub/deep").exists()
    write(tmp_path, FIRST)
    for number, texts in enumerate((FIRST, SECOND), 1):
        kept = tmp_path / f".auricle/replaced/fit-{number}"
        assert visible(kept) == texts and str(kept) in caplog.text


def test_what_a_seed_gives_again_is_only_named(tmp_path, caplog):
    for texts in (FIRST, SECOND):
        write(tmp_path, texts, keep=False)
    assert "now replaced" in caplog.text and not (tmp_path / ".auricle/replaced").exists()


@pytest.mark.parametrize(
    ("name", "cause"), [("a.csv", "was changed since"), ("sub/mine.ply", "was not written"), ("x.txt", "not written")]
)
def test_a_file_that_the_user_wrote_meanwhile_stops_the_run(tmp_path, name, cause):
    write(tmp_path, FIRST)
    with pytest.raises(InputError, match=cause), claim(tmp_path).staged() as stage:
        put(stage, SECOND | {"x.txt": "5"})
        put(tmp_path, {name: "mine"})
    assert visible(tmp_path) == FIRST | {name: "mine"}


def test_inputs_other_commands_results_and_a_file_for_a_folder_are_refused_at_once(tmp_path):
    write(tmp_path / "out", FIRST)
    os.link(tmp_path / "out/a.csv", tmp_path / "alias.csv")
    with pytest.raises(InputError, match=r"alias\.csv is an input"):
        claim(tmp_path / "out", None, "absent.csv", tmp_path / "alias.csv")
    with pytest.raises(InputError, match="not written by `auricle project`"):
        claim(tmp_path / "out", command="project")
    (tmp_path / "sub").touch()
    with pytest.raises(InputError, match="sub was not written"):
        claim(tmp_path)


def test_ctrl_c_at_any_step_loses_nothing_and_the_next_run_goes_ahead(tmp_path):
    for stop in count():
        folder, steps = tmp_path / str(stop), count()
        write(folder, FIRST)

        def stopping(function, stop=stop, steps=steps):
            def step(*arguments, **options):
                if next(steps) == stop:
                    raise KeyboardInterrupt
                return function(*arguments, **options)

            return step

        with pytest.MonkeyPatch.context() as patch:
            for owner, name in ((shutil, "move"), (Path, "replace"), (Path, "unlink")):
                patch.setattr(owner, name, stopping(getattr(owner, name)))
            try:
                write(folder, SECOND)
                break
            except KeyboardInterrupt:
                pass
        write(folder, SECOND)
        assert visible(folder) == SECOND
        kept = {item for place in folder.glob(".auricle/replaced/*") for item in visible(place).items()}
        assert set(FIRST.items()) <= kept | set(SECOND.items())
    assert stop > 8


def test_a_killed_runs_stage_goes_and_a_live_ones_stays(tmp_path):
    dead, live = (f".auricle/fit.staged-{process}/a.csv" for process in (2**22 + 1, os.getppid()))
    put(tmp_path, {dead: "", live: "", "sub/.partial-0.ply": ""})
    write(tmp_path, FIRST)
    assert [(tmp_path / name).exists() for name in (dead, live)] == [False, True]


def test_a_folder_from_before_fit_kept_checksums_is_taken_and_kept(tmp_path):
    put(tmp_path / "old", FIRST | {".auricle/fit/0.npz": ""})
    write(tmp_path / "old", SECOND)
    assert visible(tmp_path / "old/.auricle/replaced/fit-1") == FIRST

    claim(tmp_path / "cut short").work_folder()
    put(tmp_path / "cut short", {"a.csv": "mine"})
    with pytest.raises(InputError, match="was not written"):
        claim(tmp_path / "cut short")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_any_name_is_known_again(tmp_path):
    for text in "12":
        write(tmp_path, {f"sub/{name}.ply": text for name in ("a\nb", "a\rb", "[a]  *", "\udcff", "é\u2028")})
    assert set(visible(tmp_path).values()) == {"2"}


def test_a_single_file_keeps_each_one_that_it_changes(tmp_path, caplog):
    out = tmp_path / "a.sofa"
    for text in "1123":
        with keeping_earlier(out):
            out.write_text(text)
    with pytest.raises(KeyboardInterrupt), keeping_earlier(out):
        raise KeyboardInterrupt
    assert visible(tmp_path) == {"a.sofa": "3", "a.sofa.~1~": "1", "a.sofa.~2~": "2"}
    assert [message.rpartition(" ")[2] for message in caplog.messages] == ["a.sofa.~1~", "a.sofa.~2~"]


def test_a_single_file_cannot_be_a_folder_or_one_of_a_set(tmp_path):
    write(tmp_path, FIRST)
    for name, cause in {"sub": "is a folder", "a.csv/b.ply": "is a file", "sub/b.ply": "belongs to the res"}.items():
        with pytest.raises(InputError, match=cause):
            require_free(tmp_path / name)
    require_free(tmp_path / "sub/new.ply")
