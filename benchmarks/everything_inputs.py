"""Made-up inputs for everything.py, at any multiple of a small size. Each is made when it is first asked for."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import auricle
from auricle.acoustics.directions import to_spherical
from auricle.io.tables import write_table
from auricle.mesh.orientation import even_directions
from auricle.mesh.places import ray_lengths
from auricle.synth.impressions import draw_impression

SEED = 4711  # of no test and no other benchmark, so that nothing was tuned to these
NUDGE = auricle.Transform.of(Rotation.from_rotvec([0.1, -0.05, 0.1]).as_matrix(), [1.0, 2.0, -1.0])


class Inputs:
    """`make_output` runs a command on these inputs, for the commands that read what another wrote."""

    def __init__(self, folder: Path, scale: int, make_output: Callable[[str, Inputs], None]) -> None:
        self.folder, self.scale, self._make_output = folder, scale, make_output
        folder.mkdir(parents=True, exist_ok=True)

    def output_of(self, command: str) -> Path:
        if not (path := self.folder / command).exists():
            self._make_output(command, self)
        return path

    def _file(self, name: str, write: Callable[[Path], object]) -> Path:
        if not (path := self.folder / name).exists():
            write(path)
        return path

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(SEED)

    @cached_property
    def scan(self) -> auricle.Surface:
        return draw_impression(0, SEED, faces=20_000 * self.scale, faults=False).surface

    @property
    def scan_file(self) -> Path:
        return self._file("scan.stl", lambda path: auricle.write_surface(path, self.scan))

    @property
    def corners(self) -> auricle.Landmarks:
        """Three places on `scan`."""
        return auricle.Landmarks(self.scan.vertices[np.argmax(self.scan.vertices, axis=0)])

    @property
    def pair(self) -> list[Path]:
        folder = self._file("pair", lambda path: auricle.synth_ears(path, people=2, seed=SEED, edge_mm=self._edge))
        return sorted((folder / "scans").glob("*.ply"))[::2]

    @property
    def _edge(self) -> float:
        return 1.3 / self.scale**0.5

    def ears(self, count: int, seed: int = SEED) -> list[Path]:
        people = -(-count // 2)
        folder = self._file(f"ears{count}-{seed}", lambda path: auricle.synth_ears(path, people=people, seed=seed))
        return sorted((folder / "scans").glob("*.ply"))[:count]

    @property
    def template_marks(self) -> Path:
        vertices = auricle.read_surface(self.output_of("fit") / "template.ply").vertices
        marks = auricle.Landmarks(vertices[self._random().choice(len(vertices), 20, replace=False)])
        return self._file("template.mrk.json", lambda path: auricle.write_landmarks(path, marks))

    @property
    def impressions(self) -> Path:
        return self.output_of("synth impressions") / "scans"

    @property
    def head(self) -> Path:
        return self._file("head.ply", lambda path: auricle.synth_head(path, seed=SEED, torso=False))

    @property
    def microphone(self) -> str:
        """The left one of `head`, where the y axis meets the floor of the canal."""
        axis = np.zeros((1, 3)), np.array([[0.0, 1.0, 0.0]])
        return f"0,{ray_lengths(*axis, auricle.read_surface(self.head))[0]},0"

    @cached_property
    def configurations(self) -> np.ndarray:
        """Specimens of 30 landmarks, each in its own pose."""
        random, count = self._random(), 200 * self.scale
        shapes = random.normal(size=(30, 3)) * [30, 20, 10] + self._variation(random, count, 90).reshape(count, 30, 3)
        return shapes @ Rotation.random(count, random).as_matrix()

    @staticmethod
    def _variation(random: np.random.Generator, count: int, size: int) -> np.ndarray:
        modes = random.normal(size=(20, size)) / np.arange(1, 21)[:, None]
        return random.normal(size=(count, 20)) @ modes + 0.05 * random.normal(size=(count, size))

    @property
    def with_gaps(self) -> np.ndarray:
        return np.where(self._random().random((200 * self.scale, 30, 1)) < 0.02, np.nan, self.configurations)

    @property
    def specimens(self) -> dict[str, auricle.Landmarks]:
        return {f"s{number}": auricle.Landmarks(points) for number, points in enumerate(self.configurations)}

    @property
    def landmark_table(self) -> Path:
        return self._file("landmarks.csv", lambda path: auricle.write_landmark_table(path, self.specimens))

    @property
    def groups(self) -> Path:
        rows = [{"id": f"s{number}", "group": "ab"[number % 2]} for number in range(200 * self.scale)]
        return self._file("groups.csv", lambda path: write_table(path, ("id", "group"), rows))

    def points(self, count: int) -> np.ndarray:
        return self._random().normal(size=(count * self.scale, 3)) * 15

    def curves(self, count: int, points: int) -> dict[str, auricle.Outline]:
        angles, orders = np.linspace(0, 2 * np.pi, points, endpoint=False), np.arange(2, 8)[:, None]
        waves = np.vstack([np.cos(orders * angles), np.sin(orders * angles)]) / np.vstack([orders, orders])
        egg = 1 + 0.25 * np.cos(2 * angles) + 0.1 * np.cos(3 * angles) + 0.05 * np.sin(4 * angles)
        radii = egg + 0.04 * self._random().normal(size=(count, len(waves))) @ waves
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        return {f"o{number}": auricle.Outline(each[:, None] * circle) for number, each in enumerate(radii)}

    @property
    def outlines(self) -> dict[str, auricle.Outline]:
        return self.curves(100 * self.scale, 200)

    @property
    def long_outline(self) -> auricle.Outline:
        return self.curves(1, 2000 * self.scale)["o0"]

    @property
    def outline_table(self) -> Path:
        rows = (
            {"id": name, "point": number, "x": x, "y": y}
            for name, outline in self.outlines.items()
            for number, (x, y) in enumerate(outline.points.tolist(), 1)
        )
        return self._file("outlines.csv", lambda path: write_table(path, ("id", "point", "x", "y"), rows))

    def hrtf(self, echo_seconds: float = 1e-4) -> auricle.Hrtf:
        """A delay and one echo, which both change with direction."""
        units, frequencies = even_directions(1000 * self.scale), np.linspace(0, 20_000, 201)
        delays = np.stack([-units[:, 1], units[:, 1]])[..., None] * 3e-4
        echo = 0.5 * np.exp(-2j * np.pi * frequencies * echo_seconds * (2 + units[:, 2:]))
        values = np.exp(-2j * np.pi * frequencies * delays) * (1 + echo)
        receivers = np.array([[0, 0.08, 0], [0, -0.08, 0]])
        return auricle.Hrtf(values, frequencies, to_spherical(1.5 * units), ("left", "right"), receivers)

    @property
    def sofas(self) -> list[Path]:
        return [
            self._file(f"{echo}.sofa", lambda path, echo=echo: auricle.write_sofa(path, self.hrtf(echo * 1e-5), 48_000))
            for echo in (10, 11)
        ]
