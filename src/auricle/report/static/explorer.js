"use strict";
{
  const data = dataOf("explorer");
  const form = document.querySelector("#explorer form");
  const sliders = [...form.querySelectorAll("input")];

  const tracks = data.tracks.map((track) => track.map(unpack));
  const mean = tracks[0][(tracks[0].length - 1) / 2];
  const dissimilarity = dissimilarityFrom(mean, data);
  const stage = stageIn(document.querySelector("#explorer .stage"), mean, unpack(data.faces));

  function draw() {
    const vertices = slid(mean, tracks, sliders);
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
