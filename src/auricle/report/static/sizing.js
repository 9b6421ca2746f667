"use strict";
{
  const { counts, shares, tolerance } = dataOf("sizing");
  const choice = document.querySelector("#sizing select");

  function draw() {
    document.querySelectorAll("#sizing .cards").forEach((cards, index) => (cards.hidden = index !== choice.selectedIndex));
    const curve = {
      x: counts,
      y: shares.map((share) => 100 * share),
      mode: "lines+markers",
      cliponaxis: false,
      line: { color: ACCENT },
      marker: { size: counts.map((_, index) => (index === choice.selectedIndex ? 16 : 8)), opacity: 1 },
      hovertemplate: "With %{x}: %{y:.1f} %<extra></extra>",
    };
    return plot("sizing-chart", [curve], {
      xaxis: axis("Number of sizes", { fixedrange: true, dtick: 1, showgrid: false, zeroline: false }),
      yaxis: axis(`Held-out ears within ${tolerance} mm, %`, { fixedrange: true, range: [0, 100] }),
    });
  }

  choice.addEventListener("change", draw);
  draw().then((chart) =>
    chart.on("plotly_click", ({ points: [{ pointIndex }] }) => {
      choice.selectedIndex = pointIndex;
      draw();
    }),
  );
}
