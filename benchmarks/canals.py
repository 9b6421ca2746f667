"""Canals measured on made-up impressions, against their truth: `python benchmarks/canals.py [COUNT]`."""

import sys
from dataclasses import replace
from time import process_time

import numpy as np

from auricle.anatomy.canal import measure_canal
from auricle.core import InputError
from auricle.synth.impressions import draw_impression, typical_impression

SEED = 2
FAULTS = (False, "holes", "spikes", "debris")
CLEAR_OF_CUT_MM = 3.5


def errors(canal, made_up):
    """The worst area in %, the entrance's and bends' distances in mm, and the bends' angles in degrees."""
    truth = made_up.canal
    rows = np.linalg.norm(canal.centreline[:, None] - truth.centreline, axis=2).argmin(axis=1)
    directions = np.gradient(truth.centreline, truth.positions, axis=0)[rows]
    places = truth.positions[rows] + ((canal.centreline - truth.centreline[rows]) * directions).sum(axis=1)
    known = (places >= 0) & (places <= truth.positions[-1])
    areas = 100 * abs(canal.areas / np.interp(places, truth.positions, truth.areas) - 1)[known]
    bends = np.linalg.norm(canal.bend_points - truth.bend_points, axis=1)
    return [areas.max() if known.any() else np.inf, abs(places[0]), *bends, *abs(canal.bend_angles - truth.bend_angles)]


def report(title, count, guide):
    rows, clear, seconds = [], [], []
    for number in range(count):
        made_up = draw_impression(number, SEED, faults=FAULTS[number % len(FAULTS)])
        surface = made_up.transform.inverse().apply(made_up.surface) if guide else made_up.surface
        start = process_time()
        try:
            canal = measure_canal(surface, guide)
        except InputError as error:
            print(f"{made_up.id}: {error}")
            continue
        seconds.append(process_time() - start)
        if not guide:
            back = made_up.transform.inverse().apply
            canal = replace(canal, centreline=back(canal.centreline), bend_points=back(canal.bend_points))
        rows.append(errors(canal, made_up))
        clear.append(made_up.canal.bend_positions < made_up.depth - CLEAR_OF_CUT_MM)
    print(f"\n{title}: {len(rows)} of {count} measured, a median of {1000 * np.median(seconds):.1f} ms each\n")
    print("| Error | Canals | Median | Limit | Within it | Beyond it | Not reported |\n|---|---|---|---|---|---|---|")
    limits = {"Worst area, %": 3, "Entrance, mm": 2, "First bend, mm": 1, "Second bend, mm": 1}
    limits |= {"First angle, °": 5, "Second angle, °": 5}
    counted = np.column_stack([np.ones((len(rows), 2), dtype=bool), clear, clear])
    for (name, limit), column, kept in zip(limits.items(), np.transpose(rows), counted.T, strict=True):
        values = column[kept]
        counts = " | ".join(str(each.sum()) for each in (values <= limit, values > limit, np.isnan(values)))
        print(f"| {name} | {len(values)} | {np.nanmedian(values):.2f} | {limit} | {counts} |")


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    report("With a guide", count, measure_canal(typical_impression()))
    report("In any pose, with no guide", count // 4, None)
