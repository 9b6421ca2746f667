"use strict";
{
  const data = dataOf("variances");
  const worded = data.unit.includes(" ");
  const squared = data.varianceUnit || (worded ? `squared ${data.unit}` : `${data.unit}²`);
  const distance = `Mean distance,${worded ? "<br>" : " "}${data.unit}`;
  const percent = (shares) => shares.map((share) => 100 * share);
  const modeAxis = (title, last) =>
    axis(title, {
      fixedrange: true,
      showgrid: false,
      zeroline: false,
      range: [0.5 - last / 60, last + 0.5 + last / 60],
      dtick: last <= 10 ? 1 : undefined,
    });
  const valueAxis = (title) => axis(title, { fixedrange: true, rangemode: "tozero", exponentformat: "e" });

  plot(
    "variance-chart",
    [
      {
        type: "bar",
        x: data.shares.map((_, index) => index + 1),
        y: percent(data.shares),
        customdata: data.variances,
        marker: { color: ACCENT },
        hovertemplate: `Mode %{x}: %{y:.1f} %, variance %{customdata:.4g} ${squared}<extra></extra>`,
      },
    ],
    { xaxis: modeAxis("Mode", data.shares.length), yaxis: valueAxis("% of the variance") },
  );

  for (const [name, values, title, unit] of [
    ["compactness", percent(data.compactness), "% of the variance", "%"],
    ["generalisation", data.generalisation, distance, data.unit],
    ["specificity", data.specificity, distance, data.unit],
  ]) {
    if (values.every((value) => value === null)) continue;
    const curve = {
      x: data.modes,
      y: values,
      mode: "lines+markers",
      line: { color: ACCENT },
      hovertemplate: `With %{x}: %{y:.3g} ${unit}<extra></extra>`,
    };
    plot(`${name}-chart`, [curve], { xaxis: modeAxis("Modes used", data.modes.at(-1)), yaxis: valueAxis(title) });
  }
}
