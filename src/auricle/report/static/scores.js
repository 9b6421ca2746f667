"use strict";
{
  const data = dataOf("scores");
  const form = document.querySelector("#scores form");
  const everyScan = [...data.ids.keys()];
  const flat = data.scores.length === 1;

  const COLOURS = [ACCENT, "#e0782f", "#2f9e6e", "#c9405b", "#8561b5", "#b5a021", "#4fb8d6", "#7d5a44"];
  const SYMBOLS = ["circle", "diamond", "square", "triangle-up", "cross"];
  const MOST_IN_LEGEND = 16;
  const FEWEST_FOR_RAMP = 6; // fewer distinct numbers than this are codes for groups
  const size = everyScan.length > 500 ? 5 : everyScan.length > 50 ? 8 : 11;

  // The scans split by their value in a column, each part with its legend entry and marker.
  function partsOf({ name, values }) {
    const distinct = [...new Set(values)].filter(Boolean).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const known = everyScan.filter((scan) => values[scan]);
    const blank = { name: "not given", scans: everyScan.filter((scan) => !values[scan]), marker: { color: "#aab2b9" } };
    if (distinct.length >= FEWEST_FOR_RAMP && distinct.every((value) => Number.isFinite(+value))) {
      const colorbar = { title: { text: plain(name), side: "right" }, thickness: 12, outlinewidth: 0 };
      const marker = { color: known.map((scan) => +values[scan]), colorscale: "Viridis", colorbar };
      return [blank, { scans: known, marker, showlegend: false }];
    }
    const ranks = new Map(distinct.map((value, rank) => [value, rank]));
    const colourOf = (scan) => COLOURS[ranks.get(values[scan]) % COLOURS.length];
    const symbolOf = (scan) => SYMBOLS[ranks.get(values[scan]) % SYMBOLS.length];
    const part = (scans) => ({ scans, marker: { color: scans.map(colourOf), symbol: scans.map(symbolOf) } });
    if (distinct.length > MOST_IN_LEGEND) return [blank, { ...part(known), showlegend: false }];
    const named = (value) => ({ ...part(known.filter((scan) => values[scan] === value)), name: plain(value) });
    return [blank, ...distinct.map(named)];
  }

  function draw() {
    const [across, up, colour] = ["across", "up", "colour"].map((name) => +form.elements[name].value);
    const column = data.columns[colour];
    const at = (scans) => ({
      x: scans.map((scan) => (scan === null ? null : data.scores[across][scan])),
      y: scans.map((scan) => (scan === null ? null : flat ? 0 : data.scores[up][scan])),
    });
    const label = (scan) => [data.ids[scan], `${column.name}: ${column.values[scan] || "not given"}`];
    const links = {
      ...at(data.pairs.flatMap((pair) => [...pair, null])),
      name: "same person",
      mode: "lines",
      line: { color: "#aab2b9", width: 1.2 },
      hoverinfo: "skip",
    };
    const points = partsOf(column).map(({ scans, marker, ...rest }) => ({
      ...at(scans),
      ...rest,
      mode: "markers",
      marker: { size, ...marker },
      text: scans.map((scan) => label(scan).map(plain).join("<br>")),
      hoverinfo: "text",
    }));
    const rings = {
      ...at(data.outliers),
      name: "outlier",
      mode: "markers",
      marker: { symbol: "circle-open", size: size + 11, color: "#a0231b", line: { width: 1.5 } },
      hoverinfo: "skip",
    };
    const layout = {
      xaxis: axis(`Mode ${across + 1}, sd`),
      yaxis: axis(`Mode ${up + 1}, sd`, { visible: !flat }),
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" },
      margin: { l: 52, r: 10, t: 44, b: 42 },
      // On a touch screen, a drag must scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    };
    const traces = [links, ...points, rings].filter((trace) => trace.x.length);
    plot("score-chart", traces, layout, ["toImage", "resetScale2d"]);
  }

  form.addEventListener("change", draw);
  draw();
}
