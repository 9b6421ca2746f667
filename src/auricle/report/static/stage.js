"use strict";

// A mesh in 3D that can be turned. Vertices are x, y, z, x, … in the view's frame; `mean` sets the scale.
function stageIn(element, mean, faces, distance = 1.42) {
  const everyThird = (values, first) => values.filter((_, index) => index % 3 === first);
  // Plotly's turntable keeps z up, where the view's frame has y up and z towards the eye.
  const placed = (points) => ({
    x: everyThird(points, 0),
    y: everyThird(points, 2).map((z) => -z),
    z: everyThird(points, 1),
  });

  const look = {
    type: "mesh3d",
    i: everyThird(faces, 0),
    j: everyThird(faces, 1),
    k: everyThird(faces, 2),
    colorscale: scaleOf(PALETTE.stops),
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
  const half = ROOM * mean.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const hidden = () => ({ visible: false, showspikes: false, range: [-half, half] });
  const home = () => ({ eye: { x: 0, y: -distance, z: 0 }, up: { x: 0, y: 0, z: 1 }, center: { x: 0, y: 0, z: 0 } });
  let resets = 1; // the camera stays where it was dragged until this changes

  return {
    // `paint` has an `intensity` for each vertex, and may bring its own colour scale.
    draw(vertices, paint, microphone) {
      const scene = {
        xaxis: hidden(),
        yaxis: hidden(),
        zaxis: hidden(),
        aspectratio: { x: ROOM, y: ROOM, z: ROOM },
        camera: home(),
        dragmode: "turntable",
        hovermode: false,
      };
      if (microphone) {
        // An annotation, since the tragus would hide a marker.
        const { x: [x], y: [y], z: [z] } = placed(microphone);
        scene.annotations = [{ x, y, z, text: "●", showarrow: false, font: { color: PALETTE.microphone, size: 17 } }];
      }
      const layout = { scene, uirevision: resets, margin: { l: 0, r: 0, t: 0, b: 0 } };
      plot(element, [{ ...look, ...placed(vertices), ...paint }], layout);
    },
    turnBack() {
      resets++;
    },
  };
}
