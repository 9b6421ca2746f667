"""Scores a survey against the truth of the made-up archive that it read: survey_score.py ARCHIVE SURVEY."""

import argparse
import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation
from sklearn.metrics import adjusted_rand_score

from auricle import Transform
from auricle.io.tables import read_table

LEADING_SCORES = 10
BEND_MARGIN_MM = 3  # a bend nearer than this to the cut is partly cut off, and need not be found
# What a reason must say, for the file to count as caught.
REASONS = {
    "broken": "cut short|damaged",
    "empty": "empty",
    "nan": "not finite",
    "not_an_ear": "unlike|not an? (ear|impression)|no such shape|nothing like",
    "too_short": "too short",
    "large_hole": "hole",
    **dict.fromkeys(("copy", "resaved", "moved"), "duplicate|same scan"),
}
Table = dict[str, dict[str, str]]


def scored(archive: Path, survey: Path) -> Iterator[str]:
    """A line for each figure. Sound scans are those not bad on purpose; one without a side or pose counts as wrong."""
    truth, scans = read_table(archive / "truth.csv"), read_table(survey / "scans.csv")
    if truth.keys() != scans.keys():
        raise SystemExit(f"{survey} is not a survey of {archive / 'scans'}: their ids differ")
    sound = [name for name, row in truth.items() if row["bad"] == "no"]
    found = read_table(survey / "transforms.csv")
    # From the truth's common frame to the reference's: one and the same map for every scan, if all poses are right.
    maps = {name: transform_in(found[name]) @ transform_in(truth[name]) for name in sound if name in found}

    yield from _statuses(truth, scans, sound)
    yield f"Sides right: {np.mean([scans[name]['side'] == truth[name]['side'] for name in sound]):.2%} (goal 99.5%)"
    errors = np.r_[pose_errors(list(maps.values())), np.full(len(sound) - len(maps), 180)]
    yield f"Pose {_spread(errors, 3, '°')} (goal 99%)"
    clustered = [name for name in sound if scans[name]["cluster"]]
    families, clusters = [truth[name]["family"] for name in clustered], [scans[name]["cluster"] for name in clustered]
    yield (
        f"Adjusted Rand index: {adjusted_rand_score(families, clusters):.3f} (goal 0.9), with {len(set(clusters))} "
        f"clusters for {len(set(families))} families, over {len(clustered)} of {len(sound)} sound scans"
    )
    yield from _leaks(truth, read_table(survey / "scores.csv"), sound)
    yield from _areas(_sections(archive / "canals.csv"), _sections(survey / "sections.csv"), maps)
    yield from _bends(truth, read_table(survey / "measurements.csv"), maps)


def pose_errors(maps: Sequence[Transform]) -> np.ndarray:
    """Degrees from the typical one of these maps, since a reference's own frame is a free choice. Mirrored is 180."""
    proper = np.array([not each.mirrors for each in maps])
    errors = np.full(len(maps), 180.0)
    if proper.any():
        turns = Rotation.from_matrix([each.linear / each.scale for each in maps if not each.mirrors])
        rough = (turns * turns.mean().inv()).magnitude()
        errors[proper] = np.degrees((turns * turns[rough <= 3 * np.median(rough)].mean().inv()).magnitude())
    return errors


def _statuses(truth: Table, scans: Table, sound: Sequence[str]) -> Iterator[str]:
    yield f"Sound scans: {dict(Counter(scans[name]['status'] for name in sound))}"
    flagged = [name for name in sound if scans[name]["status"] != "ok"]
    for (fault, reason), count in Counter((truth[n]["fault"], _kind(scans[n])) for n in flagged).most_common(8):
        yield f"    {count} with {fault or 'no fault'}: {reason}"
    for fault, pattern in REASONS.items():
        rows = [scans[name] for name, row in truth.items() if row["fault"] == fault]
        missed = [row for row in rows if row["status"] == "ok" or not re.search(pattern, row["reason"], re.I)]
        yield f"Bad files, {fault}: {len(rows) - len(missed)} of {len(rows)} caught with their reason"
        for reason, count in Counter(map(_kind, missed)).most_common(3):
            yield f"    {count} {reason}"


def _leaks(truth: Table, scores: Table, sound: Sequence[str]) -> Iterator[str]:
    names = [name for name in sound if name in scores]
    modes = list(scores[names[0]])[:LEADING_SCORES]
    values = np.array([_numbers(scores[name], modes) for name in names])
    for column, label in (("depth", "the canal's cut depth"), ("rim", "the concha's trim"), ("base_closed", "the cap")):
        cells = [truth[name][column] for name in names]
        cuts = [cell == "yes" if cell in ("yes", "no") else float(cell) for cell in cells]
        strengths = np.abs(np.corrcoef(cuts, values.T)[0, 1:])
        yield (
            f"Largest correlation of {len(modes)} leading scores with {label}: {strengths.max():.3f}, "
            f"{modes[strengths.argmax()]} (goal 0.1; chance alone gives about {1.9 / np.sqrt(len(names)):.3f})"
        )


def _areas(true: dict[str, np.ndarray], measured: dict[str, np.ndarray], maps: dict[str, Transform]) -> Iterator[str]:
    """Each section is compared at the nearest point of the true centreline, so the entrances need not agree."""
    errors, worst, shares = [], [], []
    for name in maps.keys() & measured.keys():
        fine = CubicSpline(true[name][:, 0], true[name])(np.arange(0, true[name][-1, 0], 0.05))
        centres = maps[name].inverse().apply(measured[name][:, 1:4])
        nearest = np.linalg.norm(centres[:, None] - fine[:, 1:4], axis=2).argmin(axis=1)
        within = (nearest > 0) & (nearest < len(fine) - 1)
        if within.any():
            errors.append(100 * np.abs(measured[name][within, 4] / fine[nearest[within], 4] - 1))
            worst.append(errors[-1].max())
            shares.append(min(1, within.sum() / fine[-1, 0]))
    yield f"Canals measured: {len(errors)} of {len(maps)}"
    if errors:
        yield f"Areas, over {np.mean(shares):.0%} of their length, {_spread(np.concatenate(errors), 3, '%')}"
        yield f"Each canal's worst area {_spread(np.array(worst), 3, '%')}"


def _bends(truth: Table, measured: Table, maps: dict[str, Transform]) -> Iterator[str]:
    for bend in ("first", "second"):
        columns = [f"{bend}_bend_{name}" for name in ("x", "y", "z", "angle", "position")]
        true = {name: _numbers(truth[name], columns) for name in maps}
        whole = [name for name in maps if true[name][4] + BEND_MARGIN_MM <= float(truth[name]["depth"])]
        found = {name: _numbers(measured[name], columns) for name in whole if name in measured}
        found = {name: values for name, values in found.items() if np.isfinite(values).all()}
        yield f"The {bend} bend is found in {len(found)} of the {len(whole)} scans that hold it whole"
        if found:
            gaps = [np.linalg.norm(maps[name].apply(true[name][:3]) - found[name][:3]) for name in found]
            yield f"    place {_spread(np.array(gaps), 1, ' mm')}"
            yield f"    angle {_spread(np.abs([true[name][3] - found[name][3] for name in found]), 5, '°')}"


def _spread(errors: np.ndarray, limit: float, unit: str) -> str:
    median, high = np.percentile(errors, [50, 99])
    return f"within {limit}{unit}: {np.mean(errors <= limit):.2%}; median {median:.2f}, 99th percentile {high:.2f}"


def _kind(scan: dict[str, str]) -> str:
    """The status and reason, without the numbers that differ from file to file."""
    return f"{scan['status']}, " + re.sub(r"\d[\d.,]*", "#", scan["reason"])


def _numbers(row: dict[str, str], columns: Sequence[str]) -> np.ndarray:
    return np.array([float(row[column] or "nan") for column in columns])


def transform_in(row: dict[str, str]) -> Transform:
    top = _numbers(row, [f"m{line}{column}" for line in "123" for column in "1234"]).reshape(3, 4)
    return Transform.of(top[:, :3], top[:, 3])


def _sections(path: Path) -> dict[str, np.ndarray]:
    sections = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            sections[row["id"]].append(_numbers(row, ("position", "x", "y", "z", "area")))
    return {name: np.array(rows) for name, rows in sections.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="the folder that `auricle synth impressions` wrote")
    parser.add_argument("survey", type=Path, help="the folder that `auricle survey ARCHIVE/scans` wrote")
    print(*scored(**vars(parser.parse_args())), sep="\n")
