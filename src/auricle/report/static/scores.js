"use strict";
{
  const data = SCORES;
  const form = document.querySelector("#scores form");
  const flat = data.scores.length === 1;
  const size = data.ids.length > 500 ? 5 : data.ids.length > 50 ? 8 : 11;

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
    const points = partsOf(column).map(({ scans, marker, name }) => ({
      ...at(scans),
      ...(name ? { name: plain(name) } : { showlegend: false }),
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
