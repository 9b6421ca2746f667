"use strict";
{
  const data = dataOf("families");
  const form = document.querySelector("#families form");
  const sliders = [...form.querySelectorAll("input")];
  const normals = unpack(data.normals);
  const families = data.families.map(({ mean, tracks, shares }) => ({
    mean: unpack(mean),
    tracks: tracks.map((track) => track.map(unpack)),
    shares,
  }));
  const overall = families[0].mean;
  const DISTANCE = 1.8; // an impression is as deep as it is high, and its size varies
  const stage = stageIn(document.querySelector("#families .stage"), overall, unpack(data.faces), DISTANCE);

  function draw() {
    const { mean, tracks, shares } = families[form.elements.family.value];
    sliders.forEach((slider, mode) => {
      slider.parentElement.hidden = mode >= tracks.length;
      slider.parentElement.querySelector("small").textContent = shares[mode] ?? "";
    });
    const vertices = slid(mean, tracks, sliders.slice(0, tracks.length));
    const intensity = new Float32Array(vertices.length / 3);
    vertices.forEach((value, index) => (intensity[Math.floor(index / 3)] += (value - overall[index]) * normals[index]));
    stage.draw(vertices, { intensity, colorscale: scaleOf(PALETTE.signed), cmin: -data.limit, cmax: data.limit });
  }

  // One cluster's modes are not another's.
  const centre = () => sliders.forEach((slider) => (slider.value = 0));
  form.elements.family.addEventListener("input", centre);
  drawOnInput(form, draw);
  form.querySelector("button").addEventListener("click", () => {
    centre();
    stage.turnBack();
    draw();
  });
  draw();
}
