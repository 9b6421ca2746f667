"""The manual is true: its links lead somewhere, its names exist, and its examples run."""

import inspect
import pkgutil
import re
import shlex
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from example_files import COARSE, ExampleFiles
from typer.main import get_command

import auricle
from auricle.cli.commands import app
from auricle.cli.main import main
from auricle.impressions import reference

ROOT = Path(__file__).resolve().parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)

# Without --slow-examples, an example ends once its call has reached one of these.
SLOW = {"hrtf", "simulate_hrtf", "study", "personalize", "synth_head", "build_reference"}
# These are run once, and that result answers every example.
RUN_ONCE = {"fit": "model", "survey": "survey"}
SMALLER = {"workers": 1, "options": COARSE, "people": 1, "edge_mm": 2, "faces": 2000, "count": 2}
SMALLER_STUDY = {"modes": [1], "sd": [-2], "paint": (500, 90)}

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def page_called(name):
    return PAGES[ROOT / "docs" / name]


def prose(page):
    return FENCED.sub("", PAGES[page])


def links(page):
    """The file and the anchor of each link within the repository."""
    targets = [target.partition("#") for target in re.findall(r"\]\(([^)]+)\)", prose(page)) if "://" not in target]
    return [((page.parent / name).resolve() if name else page, anchor) for name, _, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands(group=None, prefix=""):
    for name, command in (group or get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def options(command):
    """Each one's spellings."""
    return [each.opts + each.secondary_opts for each in command.params if each.param_type_name == "option"]


def examples(page):
    """In order: each Python block, and each line of shell that calls auricle. Then the calls in tables."""
    for language, code in FENCED.findall(PAGES[page]):
        if language == "python":
            yield language, code
        elif language == "sh":
            yield from ((language, line) for line in code.splitlines() if line.startswith("auricle "))
    yield from (("sh", line) for line in re.findall(r"\| `(auricle [^`]* -o [^`]*)` \|", prose(page)))


@every_page
def test_links_lead_somewhere(page):
    assert not [file for file, _ in links(page) if not file.exists()]
    assert not [f"{file.name}#{anchor}" for file, anchor in links(page) if anchor and anchor not in anchors(file)]


def test_the_readme_links_every_page():
    assert set(PAGES) - {file for file, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}


@every_page
def test_names_and_files_exist(page):
    for name in re.findall(r"`(auricle(?:\.[a-z_]+|\.[A-Z][a-z]\w*)+)[`(]", prose(page)):
        pkgutil.resolve_name(name)
    for path in re.findall(r"\b(?:benchmarks|tests)/[\w/-]+\.(?:py|txt)", PAGES[page]):
        assert (ROOT / path).is_file()
    assert all(language for language, _ in FENCED.findall(PAGES[page])), "an unmarked example would not be run"


def test_every_command_and_option_is_described():
    manual = "\n".join(PAGES.values())
    for name, command in commands():
        assert f"[`{name} " in page_called("commands.md")
        for flags in options(command):
            assert any(re.search(rf"{flag}(?![\w-])", manual) for flag in flags), (name, flags)


def test_every_option_in_a_table_exists():
    flags = {flag for _, command in commands() for spellings in options(command) for flag in spellings}
    for page in PAGES.keys() - {ROOT / "docs/benchmarks.md"}:
        assert set(re.findall(r"^\| `(--[\w-]+)", prose(page), re.MULTILINE)) <= flags, page.name


def test_the_python_page_has_every_name_with_its_arguments():
    text = page_called("python.md")
    assert not [name for name in auricle.__all__ if not re.search(rf"`{name}[`(]", text)]
    text = re.sub(r"## Shape models.*?(?=## Values)", "", text, flags=re.DOTALL)  # those are methods
    for name, listed in re.findall(r"`(\w+)\(([^)=]*)\)`", text):
        if name in auricle.__all__:
            words = listed.replace("...", "workers, scheduler, progress").split(", ")
            positional = words[: words.index("*")] if "*" in words else words
            parameters = list(inspect.signature(getattr(auricle, name)).parameters)
            assert positional == parameters[: len(positional)], name
            assert set(words) - {"*"} <= set(parameters), name
            assert "*" not in words or len(words) - 1 == len(parameters), name


@pytest.mark.parametrize(
    ("file", "module"),
    [
        ("model.npz", "model.shape_model"),
        ("statistics.npz", "model.statistics"),
        ("survey.npz", "impressions.summary"),
        ("survey.sqlite", "impressions.ledger"),
    ],
)
def test_the_formats_page_has_each_version(file, module):
    assert f"| `{file}` | {pkgutil.resolve_name(f'auricle.{module}:FORMAT_VERSION')} |" in page_called("formats.md")


def test_the_architecture_page_has_the_layers_that_are_enforced():
    (contract,) = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    rows = re.findall(r"^\| (`.*?`) \|", page_called("architecture.md"), re.MULTILINE)
    assert [row.replace("`", "").replace(",", " |") for row in rows] == contract["layers"]


class Reached(BaseException):
    """The call has reached a verb that is not run. It is no Exception, so that nothing takes it for an error."""


@pytest.fixture(scope="module")
def files(tmp_path_factory, pytestconfig):
    return ExampleFiles(tmp_path_factory.mktemp("examples"), whole_head=pytestconfig.getoption("slow_examples"))


@pytest.fixture
def cheap_verbs(files, tmp_path_factory, monkeypatch, pytestconfig):
    only_called = {"demo"} if pytestconfig.getoption("slow_examples") else {"demo", *SLOW}  # the demo has its own test

    def cheaper(name, verb):
        def stand_in(*args, **kwargs):
            call = inspect.signature(verb).bind(*args, **kwargs)
            if name in only_called or call.arguments.get("scheduler"):
                raise Reached
            assert Path(call.arguments.get("out") or "").resolve().is_relative_to(tmp_path_factory.getbasetemp())
            if name in RUN_ONCE:
                result = getattr(files, name)
                if out := call.arguments.get("out"):
                    files.copy(RUN_ONCE[name], out)
                return result
            smaller = SMALLER | (SMALLER_STUDY if name == "study" else {})
            if not call.arguments.get("frequencies"):
                smaller["max_frequency"] = 1000
            call.arguments.update({key: value for key, value in smaller.items() if key in call.signature.parameters})
            return verb(*call.args, **call.kwargs)

        return stand_in

    for name in {*(command.replace(" ", "_") for command, _ in commands()), "simulate_hrtf"}:
        monkeypatch.setattr(auricle, name, cheaper(name, getattr(auricle, name)))
    monkeypatch.setattr(reference, "build_reference", cheaper("build_reference", reference.build_reference))


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, files, cheap_verbs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {"auricle": auricle, "__name__": "__main__"}
    for language, code in examples(page):
        words = (
            shlex.split(re.sub(r"-o \S+", "", code), comments=True)[2:] if language == "sh" else code.split('"')[1::2]
        )
        for name in {word.split("/")[0] for word in words} - {""}:
            if not Path(name).exists():
                of_impressions = page.name == "survey.md" and name == "new-scans"
                files.copy("new-impressions" if of_impressions else name, name)
        with suppress(Reached):
            if language == "python":
                exec(compile(code, page.name, "exec"), variables)
            else:
                assert main(shlex.split(code, comments=True)[1:]) == 0, code
