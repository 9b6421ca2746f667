"use strict";
// Draws the sketches of `sketches.py`. Unlike plots in 3D, of which a browser allows only a few, there may be a hundred.
{
  const { dimension, names, links } = dataOf("superimposed");
  const GREY = "#98a2ab", FAINT = "#d5dbe0", MOVED = "#e8a33d";
  const MOST_NAMES = 30;
  const DENSE = 60, FLAT = 1.6; // more landmarks, or a wider shape, need larger drawings
  const MARGIN = 0.15; // of the mean's longest side
  const PADDING = 10, NAME_PADDING = 22; // pixels
  const HOME = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
  let axes = HOME; // right, up and towards the eye

  // Points are x, y, z, x, … from here on.
  function solid(packed) {
    const values = unpack(packed);
    if (dimension === 3) return values;
    return new Float32Array(1.5 * values.length).map((_, i) => (i % 3 === 2 ? 0 : values[i - Math.floor(i / 3)]));
  }

  function turned(points) {
    const result = new Float32Array(points.length);
    for (let i = 0; i < points.length; i += 3) {
      for (let k = 0; k < 3; k++) {
        result[i + k] = axes[k][0] * points[i] + axes[k][1] * points[i + 1] + axes[k][2] * points[i + 2];
      }
    }
    return result;
  }

  const sketches = [...document.querySelectorAll(".sketch")].map((canvas) => {
    const { points, base, grid, cloud, ...rest } = JSON.parse(canvas.dataset.sketch);
    const layers = { points, base, nodes: grid?.nodes, cloud: cloud?.points };
    for (const name in layers) layers[name] = layers[name] ? solid(layers[name]) : [];
    return { canvas, layers, grid, cloud, ...rest };
  });
  const groups = new Map();
  for (const sketch of sketches) {
    const holder = sketch.canvas.closest(".same-scale") ?? sketch.canvas;
    groups.set(holder, [...(groups.get(holder) ?? []), sketch]);
  }

  // The middle and the sides of the box that holds all of a group's sketches, as they are now turned.
  function boxOf(group) {
    const low = [Infinity, Infinity], high = [-Infinity, -Infinity];
    for (const points of group.flatMap((sketch) => Object.values(sketch.layers))) {
      turned(points).forEach((value, i) => {
        if (i % 3 === 2) return;
        low[i % 3] = Math.min(low[i % 3], value);
        high[i % 3] = Math.max(high[i % 3], value);
      });
    }
    return { middle: [0, 1].map((k) => (low[k] + high[k]) / 2), sides: [0, 1].map((k) => high[k] - low[k] + 1e-6) };
  }

  // Each layer's columns, rows and depths on the canvas.
  function placed({ canvas, layers, box: { middle, sides }, named, marked }) {
    const { clientWidth: width, clientHeight: height } = canvas;
    const padding = 2 * (named || marked.length ? NAME_PADDING : PADDING);
    const scale = Math.min((width - padding) / sides[0], (height - padding) / sides[1]);
    const place = (value, i) =>
      i % 3 === 0 ? width / 2 + scale * (value - middle[0]) : i % 3 === 1 ? height / 2 - scale * (value - middle[1]) : value;
    return Object.fromEntries(Object.entries(layers).map(([name, points]) => [name, turned(points).map(place)]));
  }

  function draw(sketch) {
    const { canvas, grid, marked, named } = sketch;
    if (!canvas.clientWidth) return;
    const { points, base, nodes, cloud } = (sketch.placed = placed(sketch));
    const sharpness = Math.max(devicePixelRatio, 2);
    canvas.width = sharpness * canvas.clientWidth;
    canvas.height = sharpness * canvas.clientHeight;
    const pen = canvas.getContext("2d", { willReadFrequently: true }); // spares the graphics card so many canvases
    pen.scale(sharpness, sharpness);
    const room = Math.min(canvas.clientWidth, canvas.clientHeight);
    const radius = Math.max(0.9, Math.min(room / 65, room / 11 / Math.sqrt(names.length), 4));

    function lines(colour, width, from, to, pairs) {
      pen.beginPath();
      for (const [a, b] of pairs) {
        pen.moveTo(from[3 * a], from[3 * a + 1]);
        pen.lineTo(to[3 * b], to[3 * b + 1]);
      }
      Object.assign(pen, { strokeStyle: colour, lineWidth: width }).stroke();
    }
    // Nearer ones are larger.
    function dots(colour, size, places, chosen) {
      pen.fillStyle = colour;
      for (const i of chosen) {
        pen.beginPath();
        pen.arc(places[3 * i], places[3 * i + 1], size * (1 + 0.35 * Math.tanh(3 * places[3 * i + 2])), 0, 2 * Math.PI);
        pen.fill();
      }
    }

    const all = [...names.keys()], toItself = (chosen) => chosen.map((i) => [i, i]);
    if (grid) lines(FAINT, 1, nodes, nodes, gridLines(nodes.length / 3, grid));
    lines(FAINT, 1, points, points, links);
    if (sketch.cloud) {
      const count = cloud.length / 3, suspect = sketch.cloud.suspect * names.length;
      const size = count > 10000 ? 1.1 : count > 500 ? 1.7 : 2.5, everyDot = [...Array(count).keys()];
      dots(ACCENT + (sketch.cloud.ids.length > 300 ? "30" : "70"), size, cloud, everyDot.slice(suspect));
      dots(`${ALERT}c0`, size + 0.7, cloud, everyDot.slice(0, suspect));
      dots(INK, 0.9 * radius, points, all);
    } else {
      // On a map, only what is marked counts.
      lines(named ? GREY : MOVED, Math.max(0.6 * radius, 1.2), base, points, toItself(all));
      dots(named ? GREY : ACCENT, radius, points, all);
      lines(ALERT, Math.max(0.6 * radius, 1.2), base, points, toItself(marked));
      dots(ALERT, 1.15 * radius, points, marked);
    }
    const chosen = marked.length <= MOST_NAMES ? marked : [];
    label(pen, points, named && names.length <= MOST_NAMES ? [...chosen, ...all] : chosen, radius + 2);
  }

  // A name that would run into an earlier one is left out.
  function label(pen, points, chosen, gap) {
    const HEIGHT = 12, taken = [];
    Object.assign(pen, { font: `600 ${HEIGHT}px system-ui, sans-serif`, fillStyle: INK });
    Object.assign(pen, { strokeStyle: "white", lineWidth: 4, lineJoin: "round" });
    for (const i of chosen) {
      const { width } = pen.measureText(names[i]);
      const x = Math.min(points[3 * i] + gap, pen.canvas.clientWidth - width), y = points[3 * i + 1] - gap;
      if (taken.some((other) => Math.abs(y - other.y) < HEIGHT && x < other.end + 3 && other.x < x + width + 3)) continue;
      taken.push({ x, y, end: x + width });
      pen.strokeText(names[i], x, y);
      pen.fillText(names[i], x, y);
    }
  }

  function* gridLines(count, { columns, steps }) {
    for (let node = 0; node < count; node++) {
      const row = Math.floor(node / columns), column = node % columns;
      if (row % steps === 0 && column > 0) yield [node - 1, node];
      if (column % steps === 0 && row > 0) yield [node - columns, node];
    }
  }

  function drawAll() {
    for (const group of groups.values()) {
      const box = boxOf(group);
      for (const sketch of group) sketch.box = box;
    }
    sketches.forEach(draw);
  }

  // What lies under the pointer.
  function nameAt({ placed: { points, cloud }, ...sketch }, x, y) {
    let name = "", nearest = 8;
    for (const places of [cloud, points]) {
      for (let i = 0; 3 * i < places.length; i++) {
        const gap = Math.hypot(places[3 * i] - x, places[3 * i + 1] - y);
        if (gap >= nearest) continue;
        const owner = places === cloud ? `${sketch.cloud.ids[Math.floor(i / names.length)]}, ` : "";
        [name, nearest] = [`${owner}landmark ${names[i % names.length]}`, gap];
      }
    }
    return name;
  }

  // Brings the side that the pointer leaves towards the eye.
  function turn(axis, angle) {
    const mixed = (a, b, sign) => a.map((value, k) => Math.cos(angle) * value + sign * Math.sin(angle) * b[k]);
    axes = axes.with(axis, mixed(axes[axis], axes[2], 1)).with(2, mixed(axes[2], axes[axis], -1));
  }

  for (const sketch of sketches) {
    const { canvas } = sketch;
    let last = null;
    canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y }) => {
      if (!last) return void (canvas.title = nameAt(sketch, x, y));
      turn(0, (x - last.x) / 100);
      turn(1, (last.y - y) / 100);
      last = { x, y };
      draw(sketch); // the others follow on release
    });
    if (dimension === 2) continue;
    canvas.classList.add("solid");
    canvas.addEventListener("pointerdown", ({ offsetX: x, offsetY: y, pointerId }) => {
      last = { x, y };
      canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("lostpointercapture", () => {
      last = null;
      drawAll();
    });
    canvas.addEventListener("dblclick", () => {
      axes = HOME;
      drawAll();
    });
  }

  // The canvases take the mean's proportions, but a solid needs room to turn in.
  const [wide, high] = boxOf([{ layers: [sketches[0].layers.base] }]).sides.map((side) => side + MARGIN);
  const [least, most] = dimension === 3 ? [1, 1.4] : [0.7, 2.5];
  const ratio = Math.max(least, Math.min(wide / high, most));
  document.body.style.setProperty("--sketch-ratio", ratio);
  document.body.classList.toggle("enlarged", names.length > DENSE || ratio > FLAT);
  addEventListener("resize", drawAll);
  drawAll();
}
