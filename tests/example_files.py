"""Small made-up files, under the names that the manual's examples use."""

import shutil
from functools import cached_property

import numpy as np
from echoes import echoes
from PIL import Image, ImageDraw
from specimens import posed, shapes

import auricle
from auricle.synth.ears import typical_ear
from auricle.synth.impressions import draw_impression

COARSE = auricle.MatchOptions(control_spacing=0.8, cell_spacing=0.3, iterations=20)


class ExampleFiles:
    """The cheap files are written at once. Results are made when an example first needs them."""

    def __init__(self, folder, whole_head):
        self.folder = folder
        self._fit, self._survey = auricle.fit, auricle.survey  # before anything stands in for them
        self._write_ears()
        if whole_head:
            auricle.synth_head(folder / "head.ply", torso=False)
        else:
            shutil.copy(folder / "target.ply", folder / "head.ply")  # only simulations need it to be one
        self._write_impressions()
        self._write_skulls()
        self._write_leaves()
        auricle.write_sofa(folder / "head.sofa", echoes(), 48000)
        auricle.write_sofa(folder / "measured.sofa", echoes(echo=0.3), 44100)

    @cached_property
    def fit(self):
        template = typical_ear(2)  # estimating one would take most of the time
        return self._fit(self.folder / "scans", self.folder / "model", template=template, options=COARSE, workers=1)

    @cached_property
    def survey(self):
        return self._survey(self.folder / "impressions", self.folder / "survey", clusters=2, workers=1)

    def copy(self, name, to):
        """Does nothing if there is no such file."""
        source = self.folder / name
        makers = {
            "model": lambda: self.fit,
            "projected": lambda: auricle.project(self.fit.model, self.folder / "new-scans", source, workers=1),
            "mine.mrk.json": lambda: auricle.write_landmarks(source, auricle.Landmarks(self._on_template())),
            "leaf-model": lambda: auricle.outlines(self.folder / "leaves", source, descriptor="zernike", order=8),
        }
        if name in makers and not source.exists():
            makers[name]()
        if source.is_dir():
            shutil.copytree(source, to, dirs_exist_ok=True)
        elif source.is_file():
            shutil.copy(source, to)

    def _on_template(self):
        return self.fit.model.template.vertices[::99]

    def _write_ears(self):
        anna, _, ben, bens_right = auricle.synth_ears(people=2, edge_mm=2)
        files = {
            "scans/anna_L": anna.surface,
            "scans/ben_L": ben.surface,
            "new-scans/ben_R": bens_right.surface,
            "source": anna.surface,
            "target": ben.surface,
            "first-visit": anna.surface,
            "second-visit": anna.surface.with_vertices(anna.surface.vertices + 0.5),
        }
        for name, surface in files.items():
            auricle.write_surface(self.folder / f"{name}.ply", surface)
        auricle.write_surface(self.folder / "ear.stl", bens_right.surface)
        marks = {"source": auricle.Landmarks(anna.points[:12]), "target": auricle.Landmarks(ben.points[:12])}
        auricle.write_landmark_table(self.folder / "points" / "landmarks.csv", marks)

    def _write_impressions(self):
        names = ["new-impressions/0", *(f"impressions/{number}" for number in range(1, 5)), "scan"]
        for number, name in enumerate(names):
            surface = draw_impression(number, faces=2000, faults=False).surface
            auricle.write_surface(self.folder / f"{name}.stl", surface)

    def _write_skulls(self):
        blocks = [
            "\n".join([f"LM3={len(points)}", *(" ".join(map(str, point)) for point in points), f"ID=skull{number}\n"])
            for number, points in enumerate(posed(shapes(count=7)))
        ]
        (self.folder / "skulls.tps").write_text("".join(blocks[:6]))
        (self.folder / "new-skulls.tps").write_text(blocks[6])
        (self.folder / "specimens.csv").write_text("id,sex\n" + "".join(f"skull{n},{'fm'[n % 2]}\n" for n in range(6)))

    def _write_leaves(self):
        (self.folder / "leaves").mkdir()
        for number, name in enumerate(["new-leaf", *(f"leaves/leaf{n}" for n in range(4))]):
            angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
            radii = 40 + 10 * np.cos(2 * angles) + (3 + number) * np.cos(3 * angles)
            image = Image.new("L", (140, 140), "white")
            points = 70 + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
            ImageDraw.Draw(image).polygon(points.ravel().tolist(), "black")
            image.save(self.folder / f"{name}.png")
        (self.folder / "species.csv").write_text(
            "id,species\n" + "".join(f"leaf{n},{'ab'[n // 2]}\n" for n in range(4))
        )
