"use strict";

const dataOf = (name) => JSON.parse(document.getElementById(`${name}-data`).textContent);

const PALETTE = dataOf("palette");
const ACCENT = PALETTE.accent;
const INK = PALETTE.ink;
const ALERT = "#c9302c";
const scaleOf = (stops) => stops.map((colour, index) => [index / (stops.length - 1), colour]);

// The numbers that `packing.py` packed.
function unpack({ type, step, bytes }) {
  const Whole = { int8: Int8Array, int16: Int16Array, uint16: Uint16Array }[type];
  const whole = new Whole(Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt(0)).buffer);
  return step === 1 ? whole : Float32Array.from(whole, (value) => value * step);
}

// `rows` belong to rising `knots`. The polynomial through the nearest `count` of them gives the row at `place`.
function interpolated(knots, rows, place, count) {
  const below = knots.findLastIndex((knot) => knot <= place);
  const first = Math.max(0, Math.min(below + 1 - count / 2, knots.length - count));
  const near = knots.slice(first, first + count);
  const result = new Float32Array(rows[0].length);
  near.forEach((knot, offset) => {
    const weight = near.reduce((all, other) => (other === knot ? all : (all * (place - other)) / (knot - other)), 1);
    rows[first + offset].forEach((value, index) => (result[index] += weight * value));
  });
  return result;
}

const signed = (value, digits) => `${value < 0 ? "−" : value > 0 ? "+" : ""}${Math.abs(value).toFixed(digits)}`;

// Draws at most once a frame, however fast the inputs come.
function drawOnInput(form, draw) {
  let frame;
  form.addEventListener("input", () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  });
}

// Plotly reads tags and entities in every label, so users' text must pass through this.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const axis = (title, more) => ({
  title: { text: title, standoff: 8 },
  gridcolor: "#eceff1",
  zerolinecolor: "#c3cad1",
  automargin: true,
  ...more,
});

// `buttons` are named one by one, because plotly's own choice can include some that lead online.
function plot(element, traces, layout, buttons = []) {
  return Plotly.react(
    element,
    traces,
    {
      font: { family: "system-ui, sans-serif", size: 12, color: INK },
      margin: { l: 52, r: 10, t: 12, b: 42 },
      showlegend: false,
      hovermode: "closest",
      ...layout,
    },
    {
      responsive: true,
      scrollZoom: false,
      showTips: false,
      displaylogo: false,
      displayModeBar: buttons.length ? "hover" : false,
      modeBarButtons: [buttons],
    },
  );
}
