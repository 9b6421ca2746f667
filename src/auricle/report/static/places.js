"use strict";
{
  const data = dataOf("places");
  const form = document.querySelector("#places form");
  const vertices = unpack(data.vertices);
  const stage = stageIn(document.querySelector("#places .stage"), vertices, unpack(data.faces));
  const [low, , high] = form.querySelectorAll(".ticks span");

  function draw() {
    const { limit, values } = data.paintings[form.elements.frequency.value][form.elements.direction.value];
    low.textContent = `≤ −${limit}`;
    high.textContent = `≥ +${limit}`;
    const paint = { intensity: unpack(values), colorscale: scaleOf(PALETTE.signed), cmin: -limit, cmax: limit };
    stage.draw(vertices, paint, data.microphone);
  }

  drawOnInput(form, draw);
  form.querySelector("button").addEventListener("click", () => {
    stage.turnBack();
    draw();
  });
  draw();
}
