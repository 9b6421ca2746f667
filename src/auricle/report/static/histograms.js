"use strict";
{
  const form = document.querySelector("#histograms form");
  const count = SCORES.ids.length;
  const MOST_BINS = 60;

  function drawOne(chart, scores, parts) {
    const reach = scores.reduce((most, score) => Math.max(most, Math.abs(score) + 1), 3);
    const width = Math.max(count < 20 ? 1 : count < 200 ? 0.5 : 0.25, (2 * reach) / MOST_BINS);
    const last = Math.ceil(reach / width);
    const centres = Array.from({ length: 2 * last + 1 }, (_, bin) => (bin - last) * width);
    const bars = parts.map(({ name, scans, colour }) => {
      const y = centres.map(() => 0);
      for (const scan of scans) y[Math.round(scores[scan] / width) + last]++;
      const marker = { color: colour };
      return { type: "bar", x: centres, y, name: plain(name), marker, hoverinfo: name ? "y+name" : "y" };
    });
    const x = Array.from({ length: 201 }, (_, step) => (step / 100 - 1) * reach);
    const y = x.map((sd) => (count * width * Math.exp((-sd * sd) / 2)) / Math.sqrt(2 * Math.PI));
    const normal = { x, y, mode: "lines", line: { color: INK, width: 1.2 }, hoverinfo: "skip" };
    plot(chart, [...bars, normal], {
      barmode: "stack",
      bargap: 0.06,
      xaxis: axis("Score, sd", { fixedrange: true, showgrid: false, zeroline: false, range: [-reach, reach] }),
      yaxis: axis("Count", { fixedrange: true, rangemode: "tozero", dtick: count <= 10 ? 1 : undefined }),
    });
  }

  function draw() {
    const parts = partsOf(SCORES.columns[form.elements.colour.value])
      .filter(({ scans }) => scans.length)
      .map(({ name = "", scans, marker }) => ({ name, scans, colour: name ? marker.color : ACCENT }));
    const entry = ({ name, colour }) => {
      const label = document.createElement("span");
      label.textContent = name || "Too many different values to colour by";
      label.style.setProperty("--colour", colour);
      return label;
    };
    document.querySelector("#histograms .swatches").replaceChildren(...parts.map(entry));
    document.querySelectorAll("#histograms .chart").forEach((chart, mode) => drawOne(chart, SCORES.scores[mode], parts));
  }

  form.addEventListener("change", draw);
  draw();
}
