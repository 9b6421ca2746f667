"use strict";
{
  const { positions, counts, percentiles, profiles } = dataOf("measurements");

  document.querySelectorAll("#measurements .chart").forEach((chart, index) => {
    const { rows, title } = profiles[index];
    const [lowest, low, median, high, highest] = rows;
    const edge = (y, more) => ({ x: positions, y, mode: "lines", line: { width: 0 }, hoverinfo: "skip", ...more });
    const band = (below, above) => [edge(below), edge(above, { fill: "tonexty", fillcolor: `${ACCENT}30` })];
    const told = (position, place) => [
      `At ${position} mm, of ${counts[place].toLocaleString("en")} canals`,
      ...percentiles.map((percentile, row) => `${percentile}th: ${rows[row][place].toFixed(1)}`),
    ];
    const middle = {
      x: positions,
      y: median,
      mode: "lines",
      line: { color: ACCENT },
      text: positions.map((position, place) => told(position, place).join("<br>")),
      hoverinfo: "text",
    };
    plot(chart, [...band(lowest, highest), ...band(low, high), middle], {
      xaxis: axis("From the entrance, mm", { fixedrange: true, zeroline: false }),
      yaxis: axis(title, { fixedrange: true, rangemode: "tozero" }),
      hovermode: "x",
    });
  });
}
