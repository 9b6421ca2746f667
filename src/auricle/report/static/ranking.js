"use strict";
{
  const { modes, db, shares } = dataOf("ranking");
  const MOST_NAMED = 5;
  const many = modes.length > 20; // their shares then span several decades
  const points = {
    x: shares.map((share) => 100 * share),
    y: db,
    customdata: modes,
    text: modes.map((mode, rank) => (!many || rank < MOST_NAMED ? `${mode}` : "")),
    textposition: "top center",
    mode: "markers+text",
    cliponaxis: false,
    marker: { color: ACCENT, size: many ? 6 : 10 },
    hovertemplate: "Mode %{customdata}: %{y:.2f} dB, %{x:.3g} % of the variance<extra></extra>",
  };
  const fromZero = { fixedrange: true, rangemode: "tozero" };
  plot("ranking-chart", [points], {
    xaxis: axis("Share of the variance, %", many ? { fixedrange: true, type: "log", dtick: 1 } : fromZero),
    yaxis: axis("Predicted difference for 1 sd, dB", fromZero),
    margin: { l: 52, r: 14, t: 22, b: 42 },
  });
}
