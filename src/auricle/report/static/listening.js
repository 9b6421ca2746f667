"use strict";
{
  const data = dataOf("listening");
  const { weights, angles, kilohertz } = data;
  const form = document.querySelector("#listening form");
  const controls = form.elements;
  const chart = document.getElementById("levels-chart");

  const modes = data.modes.map(({ shapes, changes, responses }) => ({
    shapes: shapes.map(unpack),
    changes: changes.map(unpack),
    responses,
  }));
  const MEAN = weights.indexOf(0);
  const mean = modes[0].shapes[MEAN];
  const meanLevels = unpack(data.meanLevels);
  const dissimilarity = dissimilarityFrom(mean, data);
  const stage = stageIn(form.querySelector(".stage"), mean, unpack(data.faces));

  // The slider has no steps, since any weights may have been simulated. This close to one, it shows that one.
  const SNAP = (weights.at(-1) - weights[0]) / 150;
  function choice() {
    const value = controls.weight.valueAsNumber;
    const gaps = weights.map((weight) => Math.abs(weight - value));
    const nearest = gaps.indexOf(Math.min(...gaps));
    return { mode: modes[controls.mode.value], nearest, sd: gaps[nearest] < SNAP ? weights[nearest] : value };
  }

  let heardAngle = null;
  const marker = () => ({
    type: "line",
    xref: "paper",
    x0: 0,
    x1: 1,
    y0: heardAngle,
    y1: heardAngle,
    visible: heardAngle !== null,
    line: { color: controls.difference.checked ? INK : "white", width: 3 },
  });

  function drawLevels(changes) {
    const relative = controls.difference.checked;
    const values = relative ? changes : changes.map((change, index) => change + meanLevels[index]);
    const [zmin, zmax] = relative ? [-data.changeLimit, data.changeLimit] : data.levelLimits;
    const rows = angles.map((_, row) => values.subarray(row * kilohertz.length, (row + 1) * kilohertz.length));
    const wraps = angles.at(-1) === 180 && angles[0] > -180; // straight down is at both ends of the axis
    const title = { text: relative ? "Minus the mean’s DTF, dB" : "DTF, dB", side: "right" };
    const heatmap = {
      type: "heatmap",
      x: kilohertz,
      y: wraps ? [-180, ...angles] : angles,
      z: wraps ? [rows.at(-1), ...rows] : rows,
      zmin,
      zmax,
      colorscale: relative ? scaleOf(PALETTE.signed) : "Viridis",
      colorbar: { title, thickness: 12, outlinewidth: 0, xpad: 4 },
      hovertemplate: "%{x:.1f} kHz, %{y:.0f}°: %{z:.1f} dB<extra></extra>",
    };
    const yaxis = axis("", {
      fixedrange: true,
      range: [-180, 180],
      tickvals: data.namedAngles.map(([angle]) => angle),
      ticktext: data.namedAngles.map(([angle, name]) => `${name}<br>${signed(angle, 0)}°`),
    });
    const margin = { l: 44, r: 64, t: 18, b: 42 };
    plot(chart, [heatmap], { xaxis: axis("Frequency, kHz", { fixedrange: true }), yaxis, margin, shapes: [marker()] });
  }

  function draw() {
    const { mode, nearest, sd } = choice();
    controls.shown.value = `${signed(sd, 2)} sd`;
    controls.shape.textContent = `▶ Play ${controls.weight.list.options[nearest].dataset.name}`;
    const vertices = interpolated(weights, mode.shapes, sd, 4);
    stage.draw(vertices, { intensity: dissimilarity(vertices) });
    // Straight lines, since a cubic would overshoot beside a notch.
    drawLevels(interpolated(weights, mode.changes, sd, 2));
  }

  const flyover = flyoverAlong(data.path, data.samplingRate, (angle) => {
    heardAngle = angle;
    controls.stop.disabled = angle === null;
    Plotly.relayout(chart, { "shapes[0].y0": angle, "shapes[0].y1": angle, "shapes[0].visible": angle !== null });
  });
  const play = (column) => flyover.play(unpack(choice().mode.responses[column]));
  controls.shape.addEventListener("click", () => play(choice().nearest));
  controls.mean.addEventListener("click", () => play(MEAN));
  controls.stop.addEventListener("click", flyover.stop);
  controls.back.addEventListener("click", () => {
    controls.weight.value = 0;
    stage.turnBack();
    draw();
  });
  drawOnInput(form, draw);
  draw();
}
