"""Results in words."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auricle.acoustics.hrtf import Hrtf
    from auricle.model.results import ScanResult
    from auricle.workflows.check import MeshCheck
    from auricle.workflows.fit import Fit
    from auricle.workflows.landmarks_specimens import Specimen
    from auricle.workflows.match import Match
    from auricle.workflows.solving import Plan
    from auricle.workflows.study_files import Study

MOST_LISTED = 10
LOUDEST_LISTED = 5
NEAREST_LISTED = 3


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def of_check(check: MeshCheck) -> str:
    if not check.usable:
        return f"{check.path}: unusable: {check.reason}"
    size = " x ".join(f"{length:.3g}" for length in check.size) + (f" {check.unit}" if check.unit else "")
    return "; ".join([f"{check.path}: {check.vertices:,} vertices, {check.faces:,} faces, {size}", *check.remarks])


def of_match(match: Match, stated_unit: str | None) -> list[str]:
    quality = match.quality
    remarks = {
        "The source was mirrored.": match.mirrors,
        f"The target's unit, and so the result's, was taken to be {match.mm_per_target_unit:g} mm, by size.": (
            match.mm_per_target_unit != 1 and not stated_unit
        ),
        f"The result folds at {counted(quality.folds, 'edge')}.": quality.folds,
        "The match had not converged; raise --iterations.": not quality.converged,
    }
    return [
        f"Distance from the target: {quality.error_mean:.2f} mm on average, 95% within {quality.error_p95:.2f} mm.",
        f"The target covers {quality.coverage:.0%} of the source.",
        *(remark for remark, applies in remarks.items() if applies),
    ]


def of_counts(counts: Mapping[str, int], noun: str) -> str:
    ok, doubtful, failed = (counts[status] for status in ("ok", "doubtful", "failed"))
    return f"{counted(ok + doubtful + failed, noun)}: {ok:,} ok, {doubtful:,} doubtful, {failed:,} failed."


def of_statuses(scans: Sequence[ScanResult | Specimen], noun: str) -> list[str]:
    lines = [of_counts(Counter(scan.status for scan in scans), noun)]
    troubled = [scan for status in ("failed", "doubtful") for scan in scans if scan.status == status]
    lines += [f"  {scan.id}: {scan.status}: {scan.reason}" for scan in troubled[:MOST_LISTED]]
    if troubled[MOST_LISTED:]:
        lines.append(f"  and {len(troubled) - MOST_LISTED} more, in scans.csv")
    return lines


def of_outliers(scans: Sequence[ScanResult | Specimen]) -> list[str]:
    """Of a model's own shapes. One slip can make the first mode, so their share is told."""
    squares = {scan.id: float(scan.scores @ scan.scores) for scan in scans if scan.scores is not None}
    names = sorted((scan.id for scan in scans if scan.outlier), key=lambda name: -squares[name])
    share = sum(squares[name] for name in names) / sum(squares.values())
    listed = ", ".join(names[:MOST_LISTED]) + (", and more in scans.csv" if names[MOST_LISTED:] else "")
    return [f"{counted(len(names), 'outlier')}, with {100 * share:.0f} % of the variation: {listed}"] if names else []


def of_scans(scans: Sequence[ScanResult], stated_unit: str | None) -> list[str]:
    assumed = Counter(scan.unit for scan in scans if scan.unit not in ("", "mm", stated_unit))
    return of_statuses(scans, "scan") + [
        f"{counted(count, 'scan')} taken to be in {unit}, by size; --unit states the unit."
        for unit, count in sorted(assumed.items())
    ]


def of_carried(scans: Sequence[ScanResult], folder: Path) -> list[str]:
    return [f"Landmarks on every fitted scan: {folder / 'landmarks'}"] if any(scan.landmarks for scan in scans) else []


def of_neighbours(scans: Sequence[ScanResult], folder: Path) -> list[str]:
    """Only scans that were placed in a survey have any."""
    near = {scan.id: list(neighbours) for scan in scans if (neighbours := getattr(scan, "neighbours", None))}
    lines = [f"  {name} is nearest to {', '.join(others[:NEAREST_LISTED])}" for name, others in near.items()]
    return [f"Neighbours: {folder / 'neighbours.csv'}", *lines[:MOST_LISTED]] if near else []


def of_fit(fit: Fit, folder: Path, stated_unit: str | None) -> list[str]:
    return [
        *of_scans(fit.scans, stated_unit),
        *of_outliers(fit.scans),
        *of_carried(fit.scans, folder),
        f"Model of {counted(fit.model.mode_count, 'mode')}: {folder}",
        f"Report: {(folder / 'report.html').absolute()}",
    ]


def of_plan(plan: Plan) -> str:
    time = f"{math.ceil(plan.seconds)} s" if plan.seconds < 120 else f"{plan.seconds / 60:.0f} min"
    triangles = " and ".join(f"{count:,}" for count in plan.triangles)
    if plan.triangles[2:]:
        triangles = f"{len(plan.triangles)} meshes of up to {max(plan.triangles):,}"
    return (
        f"Forecast: about {counted(plan.solves, 'solve')} on {triangles} triangles, taking {time} and "
        f"{plan.bytes / 1e9:.1f} GB with {counted(plan.workers, 'worker')}."
    )


def of_hrtf(hrtf: Hrtf) -> list[str]:
    return [line for line in hrtf.record if line.startswith(("Left ear", "Right ear", "The "))]


def of_study(study: Study, folder: Path) -> list[str]:
    table, (low, high) = study.table, study.band
    modes, weights = (list(dict.fromkeys(part)) for part in zip(*table, strict=True))
    loudest = ", ".join(map(str, list(study.ranking)[:LOUDEST_LISTED]))
    return [
        *study.results.facts,
        f"Spectral difference from the mean ear in dB, {low:g} to {high:g} Hz, median plane:",
        " " * 10 + "".join(f"{sd:+7g} sd" for sd in weights),
        *(f"  {f'Mode {mode}':8}" + "".join(f"{table[mode, sd]:10.2f}" for sd in weights) for mode in modes),
        f"Noise floor, between two meshes of the mean ear: {study.noise_floor:.2f} dB",
        *([f"Modes that change the sound most, by sensitivity: {loudest}"] if loudest else []),
        f"Report: {(folder / 'report.html').absolute()}",
    ]
