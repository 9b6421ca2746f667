"""Times and scores `auricle survey` on made-up archives, beside the script that a user would write.

It takes about six minutes and 11 GB of disk. See docs/impressions.md.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from processes import run_command
from sklearn.metrics import adjusted_rand_score
from survey_peer import RANSAC_TRIES, timed_survey
from survey_score import pose_errors, scored, transform_in

from auricle import Transform
from auricle.io.tables import read_table

WARM_UP_SCANS = 30


def archive_of(count: int, seed: int, folder: Path) -> Path:
    archive = folder / f"archive-{count}-{seed}"
    if not (archive / "truth.csv").is_file():
        run_command("synth", "impressions", "-o", archive, "--count", count, "--seed", seed)
    return archive


def our_rate(archive: Path, count: int, descriptor: str | None, quiet: bool = False) -> float:
    """Scans a second, from files to report, start-up included. The output is new, so that nothing is resumed."""
    with TemporaryDirectory(dir=archive.parent) as out:
        options = ("--descriptor", descriptor) if descriptor else ()
        seconds, gigabytes = run_command("survey", archive / "scans", "-o", out, *options)
        if not quiet:
            print(f"\nauricle, {count:,} scans: {seconds:.0f} s, {count / seconds:.1f} a second, {gigabytes:.2f} GB")
            print(*scored(archive, Path(out)), sep="\n", flush=True)
    return count / seconds


def peer_rate(archive: Path, sample: int, setting: str) -> float:
    truth, paths = read_table(archive / "truth.csv"), sorted((archive / "scans").iterdir())[:sample]
    families = len({row["family"] for row in truth.values()})
    seconds, found, labels = timed_survey(paths, families, RANSAC_TRIES[setting])
    sound = {name: label for name, label in zip(found, labels, strict=True) if truth[name]["bad"] == "no"}
    maps = [Transform(found[name].transform) @ transform_in(truth[name]) for name in sound]
    errors = pose_errors(maps)
    rand = adjusted_rand_score([truth[name]["family"] for name in sound], list(sound.values()))
    print(f"\nThe script, {setting}, {len(paths)} scans: {seconds:.1f} s, {len(paths) / seconds:.1f} a second")
    print(
        f"Sides right: {np.mean([not each.mirrors for each in maps]):.1%}; pose within 3°: {np.mean(errors <= 3):.1%}, "
        f"median {np.median(errors):.1f}°; adjusted Rand index {rand:.2f}"
    )
    return len(paths) / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", type=int, nargs="+", default=[1000, 10_000], help="the archives' sizes")
    parser.add_argument("--sample", type=int, default=100, help="how many scans the script is timed on")
    parser.add_argument("--descriptor")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder in which the archives are kept for the next run")
    given = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = given.keep or Path(temporary)
        # Numba compiles once for each installation, which is no part of a survey's time.
        our_rate(archive_of(WARM_UP_SCANS, given.seed, folder), WARM_UP_SCANS, given.descriptor, quiet=True)
        archives = {count: archive_of(count, given.seed, folder) for count in given.counts}
        ours = {count: our_rate(archive, count, given.descriptor) for count, archive in archives.items()}
        theirs = {setting: peer_rate(archives[max(archives)], given.sample, setting) for setting in RANSAC_TRIES}
    for count, rate in ours.items():
        ratios = ", ".join(f"{rate / other:.1f} times the script {setting}" for setting, other in theirs.items())
        print(f"At {count:,} scans, auricle's throughput is {ratios} (goal 10)")


if __name__ == "__main__":
    main()
