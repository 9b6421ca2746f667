"use strict";

const dataOf = (name) => JSON.parse(document.getElementById(`${name}-data`).textContent);

const INK = "#1e2933";
const ACCENT = "#1f6f9f";
const COLOUR_SCALE = dataOf("palette").map((colour, index, all) => [index / (all.length - 1), colour]);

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
