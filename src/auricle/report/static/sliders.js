"use strict";

// The mean with each slider's displacement added, by the cubic through the four nearest shapes of its track.
// A track has a shape at each whole standard deviation. Also labels the sliders.
function slid(mean, tracks, sliders) {
  const vertices = mean.slice();
  sliders.forEach((slider, mode) => {
    const sd = slider.valueAsNumber, track = tracks[mode];
    slider.nextElementSibling.value = `${signed(sd, 1)} sd`;
    if (!sd) return;
    const shape = interpolated([...track.keys()], track, sd + (track.length - 1) / 2, 4);
    shape.forEach((value, index) => (vertices[index] += value - mean[index]));
  });
  return vertices;
}
