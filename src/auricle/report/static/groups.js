"use strict";

const SCORES = dataOf("scores");

// The scans split by their value in a column, each part with its legend entry and marker.
// Numbers and too many groups make a single part, which has no name.
function partsOf({ name, values }) {
  const COLOURS = [ACCENT, "#e0782f", "#2f9e6e", "#c9405b", "#8561b5", "#b5a021", "#4fb8d6", "#7d5a44"];
  const SYMBOLS = ["circle", "diamond", "square", "triangle-up", "cross"];
  const MOST_IN_LEGEND = 16;
  const FEWEST_FOR_RAMP = 6; // fewer distinct numbers than this are codes for groups

  const everyScan = [...values.keys()];
  const distinct = [...new Set(values)].filter(Boolean).sort(new Intl.Collator("en", { numeric: true }).compare);
  const known = everyScan.filter((scan) => values[scan]);
  const blank = { name: "not given", scans: everyScan.filter((scan) => !values[scan]), marker: { color: "#aab2b9" } };
  if (distinct.length >= FEWEST_FOR_RAMP && distinct.every((value) => Number.isFinite(+value))) {
    const colorbar = { title: { text: plain(name), side: "right" }, thickness: 12, outlinewidth: 0 };
    return [blank, { scans: known, marker: { color: known.map((scan) => +values[scan]), colorscale: "Viridis", colorbar } }];
  }
  const ranks = new Map(distinct.map((value, rank) => [value, rank]));
  const marker = (value) => ({
    color: COLOURS[ranks.get(value) % COLOURS.length],
    symbol: SYMBOLS[ranks.get(value) % SYMBOLS.length],
  });
  if (distinct.length > MOST_IN_LEGEND) {
    const each = (key) => known.map((scan) => marker(values[scan])[key]);
    return [blank, { scans: known, marker: { color: each("color"), symbol: each("symbol") } }];
  }
  const named = (value) => ({ name: value, scans: known.filter((scan) => values[scan] === value), marker: marker(value) });
  return [blank, ...distinct.map(named)];
}
