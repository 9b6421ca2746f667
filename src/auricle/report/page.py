"""Sections, and the one offline HTML file that they make."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from auricle.io.files import writing
from auricle.report import labels, palette

REPORT_FILE = "report.html"


@dataclass(frozen=True)
class Section:
    """`templates/NAME.html` is given `values` as `this`. Each of `static/SCRIPT.js` finds `data` by `dataOf(NAME)`."""

    name: str
    title: str
    values: Mapping[str, object] = field(default_factory=dict)
    scripts: tuple[str, ...] = ()
    data: Mapping[str, object] = field(default_factory=dict)


def write_page(path: Path, title: str, sections: Sequence[Section]) -> None:
    names = dict.fromkeys(["common", *(name for section in sections for name in section.scripts)])
    scripts = [_plotly(), *(_static(f"{name}.js") for name in names)]
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(labels=labels, palette=palette)
    html = environment.get_template("page.html").render(
        title=title, sections=sections, style=_static("report.css"), scripts=scripts, policy=_policy(scripts)
    )
    with writing(path) as temporary:
        temporary.write_text(html, encoding="utf-8", errors="replace")


def _policy(scripts: Sequence[str]) -> str:
    """The browser may fetch nothing, and run only these scripts. Plotly styles its elements inline."""
    hashes = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in hashes)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'"
    )


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def _plotly() -> str:
    """The JavaScript in plotly's wheel, found without the time that importing it takes."""
    spec = find_spec("plotly")
    assert spec and spec.origin, "plotly is not installed"
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
