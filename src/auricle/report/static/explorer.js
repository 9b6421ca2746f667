"use strict";
{
  const data = dataOf("explorer");
  const form = document.querySelector("#explorer form");
  const sliders = [...form.querySelectorAll("input")];

  const tracks = data.tracks.map((track) => track.map(unpack));
  const mean = tracks[0][(tracks[0].length - 1) / 2];
  const dissimilarity = dissimilarityFrom(mean, data);
  const stage = stageIn(document.querySelector("#explorer .stage"), mean, unpack(data.faces));

  // Adds the displacement at `sd`, by the cubic through the four nearest shot shapes.
  function displace(vertices, track, sd) {
    const shape = interpolated([...track.keys()], track, sd + (track.length - 1) / 2, 4);
    shape.forEach((value, index) => (vertices[index] += value - mean[index]));
  }

  function draw() {
    const vertices = mean.slice();
    sliders.forEach((slider, mode) => {
      slider.nextElementSibling.value = `${signed(slider.valueAsNumber, 1)} sd`;
      if (slider.valueAsNumber) displace(vertices, tracks[mode], slider.valueAsNumber);
    });
    stage.draw(vertices, { intensity: dissimilarity(vertices) });
  }

  drawOnInput(form, draw);
  form.querySelector("button").addEventListener("click", () => {
    form.reset();
    stage.turnBack();
    draw();
  });
  draw();
}
