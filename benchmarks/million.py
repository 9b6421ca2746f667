"""Times a survey's PCA and clustering on a million made-up descriptor rows. See docs/benchmarks.md.

The rows are stored as a survey stores them, which takes 8 GB of disk. They hold three families that differ less than
each varies, and one small far group. Nothing is scanned, so this says nothing of the time for each file.
"""

import argparse
import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from auricle.impressions.census import Census
from auricle.impressions.duplicates import SIGNATURE_SIZE
from auricle.impressions.labels import Labels
from auricle.impressions.ledger import MEASURES, Examined, File, Ledger, open_ledger
from auricle.model.solid_space import SolidSpace
from auricle.stats.agreement import adjusted_rand
from auricle.synth.impressions import typical_impression
from auricle.workflows.survey_population import model_population

SHARES = (0.45, 0.35, 0.1999, 0.0001)
SPREADS = np.arange(1, 41) ** -0.8
GAP, FAR = 6, 8  # in standard deviations: within a family along the line to another, and of the first mode
NOISE, BLOCK = 0.01, 2000


def fill(ledger: Ledger, count: int, width: int) -> np.ndarray:
    """Returns each row's family."""
    random = np.random.default_rng(0)
    families = random.choice(len(SHARES), count, p=SHARES)
    axes = np.linalg.qr(random.normal(size=(width, len(SPREADS))))[0].T.astype(np.float32)
    centres = GAP / np.sqrt(2) * np.eye(len(SPREADS))[2 : 2 + len(SHARES)] * SPREADS
    centres[-1, 12] = FAR
    pose, measures, none = np.eye(3, 4), np.full(len(MEASURES), np.nan), np.zeros(0)
    for start in range(0, count, BLOCK):
        own = families[start : start + BLOCK]
        scores = centres[own] + SPREADS * random.normal(size=(len(own), len(SPREADS)))
        rows = scores.astype(np.float32) @ axes + NOISE * random.random((len(own), width), np.float32)
        signatures = random.uniform(1, 100, (len(own), SIGNATURE_SIZE))
        for index, (row, signature) in enumerate(zip(rows, signatures, strict=True), start):
            name = f"scan{index:09d}"
            number = ledger.put(File(name, Path(f"{name}.stl"), "", ""))
            ledger.record(number, Examined(name, "L", "mm", 1, 1, 0, (), (), pose, signature, measures, none), none)
            ledger.store("vectors", number, row)
    return families


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--folder", help="where to store the rows meanwhile")
    arguments = parser.parse_args()
    space = SolidSpace.around([typical_impression(2000)])
    with TemporaryDirectory(dir=arguments.folder) as folder, open_ledger(Path(folder)) as ledger:
        start = perf_counter()
        families = fill(ledger, arguments.count, space.size)
        ledger.commit()
        stored = perf_counter()
        print(f"Storing {arguments.count:,} made-up rows of {space.size:,} numbers: {stored - start:.0f} s", flush=True)
        census = Census.of(ledger, Labels(None))
        counted = perf_counter()
        print(f"Listing them, with the search for duplicates: {counted - stored:.0f} s", flush=True)
        population, sample, clusters = model_population(census, space, None, 0)
        print(f"PCA, scores, clusters and their modes: {perf_counter() - counted:.0f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"Peak memory: {peak / 1e9:.2f} GB")
    print(f"Planted: {np.bincount(families).tolist()}; found: {[cluster.members for cluster in clusters]}")
    print(f"Adjusted Rand index: {adjusted_rand(families, population.labels):.3f}")
    print(f"Stability: {sample.clustering.stability:.2f}. {sample.clustering.statement}")


if __name__ == "__main__":
    main()
