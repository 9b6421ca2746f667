"use strict";
{
  const data = dataOf("explorer");
  const stage = document.querySelector("#explorer .stage");
  const form = document.querySelector("#explorer form");
  const sliders = [...form.querySelectorAll("input")];

  const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;
  const everyThird = (values, first) => values.filter((_, index) => index % 3 === first);
  const faces = new Uint16Array(bytes(data.faces));
  const tracks = data.tracks.map((track) =>
    track.map((shape) => Float32Array.from(new Int16Array(bytes(shape)), (value) => value * data.step)),
  );
  const mean = tracks[0][(tracks[0].length - 1) / 2];
  const dissimilarity = dissimilarityFrom(mean, { ...data, faces, patchOf: new Uint16Array(bytes(data.patchOf)) });

  // Adds the displacement at `sd`, by the cubic through the four nearest shot shapes.
  function displace(vertices, track, sd) {
    const place = sd + (track.length - 1) / 2;
    const first = Math.max(0, Math.min(Math.floor(place) - 1, track.length - 4));
    const knots = [...track.keys()].slice(first, first + 4);
    for (const knot of knots) {
      const weight = knots.reduce((all, other) => (other === knot ? all : (all * (place - other)) / (knot - other)), 1);
      track[knot].forEach((value, index) => (vertices[index] += weight * (value - mean[index])));
    }
  }

  // Plotly's turntable keeps z up, where the view's frame has y up and z towards the eye.
  function shape() {
    const vertices = mean.slice();
    sliders.forEach((slider, mode) => slider.valueAsNumber && displace(vertices, tracks[mode], slider.valueAsNumber));
    return {
      x: everyThird(vertices, 0),
      y: everyThird(vertices, 2).map((z) => -z),
      z: everyThird(vertices, 1),
      intensity: dissimilarity(vertices),
    };
  }

  const look = {
    type: "mesh3d",
    i: everyThird(faces, 0),
    j: everyThird(faces, 1),
    k: everyThird(faces, 2),
    colorscale: COLOUR_SCALE,
    cmin: 0,
    cmax: 1,
    showscale: false,
    hoverinfo: "skip",
    // Plotly scales the mesh to its box first, where the default epsilons would drop small triangles' normals.
    lighting: { ambient: 0.36, diffuse: 0.63, specular: 0.06, vertexnormalsepsilon: 0, facenormalsepsilon: 0 },
    lightposition: { x: -40000, y: 60000, z: 100000 },
  };

  // Plotly cuts off what leaves its box, and a fixed box keeps the scale still.
  const ROOM = 3;
  const half = ROOM * mean.reduce((most, value) => Math.max(most, Math.abs(value)));
  const hidden = () => ({ visible: false, showspikes: false, range: [-half, half] });
  const home = () => ({ eye: { x: 0, y: -1.42, z: 0 }, up: { x: 0, y: 0, z: 1 }, center: { x: 0, y: 0, z: 0 } });
  let resets = 1; // the camera stays where it was dragged until this changes

  function draw() {
    for (const slider of sliders) {
      const sd = slider.valueAsNumber;
      slider.nextElementSibling.value = `${sd < 0 ? "−" : sd > 0 ? "+" : ""}${Math.abs(sd).toFixed(1)} sd`;
    }
    const scene = {
      xaxis: hidden(),
      yaxis: hidden(),
      zaxis: hidden(),
      aspectratio: { x: ROOM, y: ROOM, z: ROOM },
      camera: home(),
      dragmode: "turntable",
      hovermode: false,
    };
    plot(stage, [{ ...look, ...shape() }], { scene, uirevision: resets, margin: { l: 0, r: 0, t: 0, b: 0 } });
  }

  let frame;
  form.addEventListener("input", () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  });
  form.querySelector("button").addEventListener("click", () => {
    form.reset();
    resets++;
    draw();
  });
  draw();
}
