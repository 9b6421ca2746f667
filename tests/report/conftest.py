import base64
import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from auricle.align.placement import Placement
from auricle.core import Transform
from auricle.io.meshes import write_surface
from auricle.lddmm.matching import MatchOptions
from auricle.lddmm.quality import FitQuality
from auricle.lddmm.space import MomentumSpace
from auricle.model.results import ScanResult, write_model, write_scans
from auricle.model.shape_model import ShapeModel
from auricle.stats.validation import Validation
from auricle.synth.ears import typical_ear

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def ear():
    return typical_ear(2.0)


@pytest.fixture(scope="session")
def model_folder(ear, tmp_path_factory):
    """Writes what `fit` would, from planted momenta. Each scan is a dict of `ScanResult` fields, `error` and `gap`.

    `gap` is how far the scan lies from its fitted mesh, along y.
    """
    momenta = MomentumSpace.on(ear, MatchOptions(control_spacing=1.0))

    def write(scans, mirror=True, space=momenta, vectors=None):
        folder = tmp_path_factory.mktemp("model")
        fitted = [dict(scan) for scan in scans if scan.get("status") != "failed"]
        if vectors is None:
            vectors = np.random.default_rng(0).normal(0, 0.6, (len(fitted), space.size))
        model = ShapeModel.of(space, vectors, Placement(mirror=mirror))
        results = [ScanResult(**scan) for scan in scans if scan.get("status") == "failed"]
        for scan, vector, scores in zip(fitted, vectors, model.pca.scores(vectors, space.metric), strict=True):
            transform = Transform.of(np.diag([10, -10 if scan.get("side") == "R" else 10, 10]), [5, 60, -7])
            shape, error = space.decode(vector).surface, scan.pop("error", 0.1)
            aligned = Transform.of(shift=[0, scan.pop("gap", 0), 0]).apply(shape)
            write_surface(folder / "aligned" / f"{scan['id']}.ply", aligned)
            write_surface(folder / "fitted" / f"{scan['id']}.ply", transform.inverse().apply(shape))
            quality = FitQuality(error, 2 * error, 1.0, 0, True)
            own = {"status": "ok", "scale": 1.0, "quality": quality, "transform": transform, "scores": scores}
            results.append(ScanResult(**own | scan))
        held_out = 1.5 if len(fitted) > 2 else None
        shares = np.cumsum(model.pca.shares).tolist()
        write_model(folder, model, [Validation(n + 1, share, held_out, 1.0) for n, share in enumerate(shares)])
        write_scans(folder, sorted(results, key=lambda scan: scan.id), model.mode_count)
        return folder

    return write


@pytest.fixture(scope="module")
def visit():
    """Opens a file in Chromium. The page's `trouble` lists its errors, and every request beyond the file itself."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is absent")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)

        def open_page(path, width=1200):
            page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
            page.trouble = trouble = []
            local = (path.as_uri(), "data:", "blob:")
            page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
            page.on("pageerror", lambda error: trouble.append(str(error)))
            page.on("request", lambda request: request.url.startswith(local) or trouble.append(request.url))
            page.goto(path.as_uri())
            return page

        yield open_page
        browser.close()


@pytest.fixture(scope="session")
def pictures_in():
    """The images in one section of a report, as arrays."""

    def read(report, section):
        html = report.read_text(encoding="utf-8").split(f'<section id="{section}">')[1].split("</section>")[0]
        files = (io.BytesIO(base64.b64decode(text)) for text in re.findall(r'base64,([^"]+)"', html))
        return [np.array(Image.open(file), dtype=int) for file in files]

    return read
