"""Results in words."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auricle.model.results import ScanResult
    from auricle.workflows.check import MeshCheck
    from auricle.workflows.fit import Fit
    from auricle.workflows.match import Match

MOST_LISTED = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def of_check(check: "MeshCheck") -> str:
    if not check.usable:
        return f"{check.path}: unusable: {check.reason}"
    size = " x ".join(f"{length:.3g}" for length in check.size) + (f" {check.unit}" if check.unit else "")
    return "; ".join([f"{check.path}: {check.vertices:,} vertices, {check.faces:,} faces, {size}", *check.remarks])


def of_match(match: "Match", stated_unit: str | None) -> list[str]:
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


def of_scans(scans: Sequence["ScanResult"], stated_unit: str | None) -> list[str]:
    counts = Counter(scan.status for scan in scans)
    lines = [
        f"{counted(len(scans), 'scan')}: {counts['ok']} ok, {counts['doubtful']} doubtful, {counts['failed']} failed."
    ]
    troubled = [scan for status in ("failed", "doubtful") for scan in scans if scan.status == status]
    lines += [f"  {scan.id}: {scan.status}: {scan.reason}" for scan in troubled[:MOST_LISTED]]
    if troubled[MOST_LISTED:]:
        lines.append(f"  and {len(troubled) - MOST_LISTED} more, in scans.csv")
    assumed = Counter(scan.unit for scan in scans if scan.unit not in ("", "mm", stated_unit))
    return lines + [
        f"{counted(count, 'scan')} taken to be in {unit}, by size; --unit states the unit."
        for unit, count in sorted(assumed.items())
    ]


def of_fit(fit: "Fit", folder: Path, stated_unit: str | None) -> list[str]:
    return [
        *of_scans(fit.scans, stated_unit),
        f"Model of {counted(fit.model.mode_count, 'mode')}: {folder}",
        f"Report: {(folder / 'report.html').absolute()}",
    ]
