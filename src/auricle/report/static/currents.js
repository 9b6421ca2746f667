"use strict";

// The dissimilarity of `auricle.align.dissimilarity`. It does not add up over modes, so the page must work it out
// for whatever the sliders say. Returns a function from a shape's vertices (x, y, z, x, …) to a value at each.
function dissimilarityFrom(mean, { width, window: radius, ...packed }) {
  const faces = unpack(packed.faces), patchOf = unpack(packed.patchOf);
  const patchCount = patchOf.reduce((most, patch) => Math.max(most, patch)) + 1;

  // Six numbers for each patch, sorted by the first: its centre in kernel widths, and its area vector.
  function cellsOf(v) {
    const cells = Array.from({ length: patchCount }, () => [0, 0, 0, 0, 0, 0]);
    const areas = new Float64Array(patchCount);
    patchOf.forEach((patch, face) => {
      const a = 3 * faces[3 * face], b = 3 * faces[3 * face + 1], c = 3 * faces[3 * face + 2];
      const cross = (i, j) =>
        (v[b + i] - v[a + i]) * (v[c + j] - v[a + j]) - (v[b + j] - v[a + j]) * (v[c + i] - v[a + i]);
      const normal = [cross(1, 2), cross(2, 0), cross(0, 1)];
      const area = Math.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2) + 1e-12;
      areas[patch] += area;
      for (let k = 0; k < 3; k++) {
        cells[patch][k] += (area * (v[a + k] + v[b + k] + v[c + k])) / (3 * width);
        cells[patch][3 + k] += normal[k];
      }
    });
    cells.forEach((cell, patch) => [0, 1, 2].forEach((k) => (cell[k] /= areas[patch])));
    return Float64Array.from(cells.sort((first, second) => first[0] - second[0]).flat());
  }

  // The weighted cells around a point, written into `room`.
  function windowAt(x, y, z, cells, room) {
    let low = 0, end = 0;
    for (let high = patchCount; low < high; ) {
      const middle = (low + high) >> 1;
      if (cells[6 * middle] < x - radius) low = middle + 1;
      else high = middle;
    }
    for (let j = 6 * low; j < cells.length && cells[j] < x + radius; j += 6) {
      const dx = cells[j] - x, dy = cells[j + 1] - y, dz = cells[j + 2] - z;
      const inside = 1 - (dx * dx + dy * dy + dz * dz) / (radius * radius);
      if (inside <= 0) continue;
      for (let k = 0; k < 3; k++) {
        room[end + k] = cells[j + k];
        room[end + 3 + k] = cells[j + 3 + k] * inside * inside;
      }
      end += 6;
    }
    return room.subarray(0, end);
  }

  function dot(a, b) {
    let total = 0;
    for (let i = 0; i < a.length; i += 6) {
      const x = a[i], y = a[i + 1], z = a[i + 2], u = a[i + 3], v = a[i + 4], w = a[i + 5];
      for (let j = 0; j < b.length; j += 6) {
        const dx = x - b[j], dy = y - b[j + 1], dz = z - b[j + 2];
        total += (u * b[j + 3] + v * b[j + 4] + w * b[j + 5]) / (1 + dx * dx + dy * dy + dz * dz);
      }
    }
    return total;
  }

  const meanCells = cellsOf(mean);
  const rooms = [new Float64Array(6 * patchCount), new Float64Array(6 * patchCount)];
  return (vertices) => {
    const cells = cellsOf(vertices);
    return new Float32Array(vertices.length / 3).map((_, i) => {
      const x = vertices[3 * i] / width, y = vertices[3 * i + 1] / width, z = vertices[3 * i + 2] / width;
      const a = windowAt(x, y, z, cells, rooms[0]), b = windowAt(x, y, z, meanCells, rooms[1]);
      const norms = dot(a, a) + dot(b, b);
      return norms > 0 ? Math.max(1 - (2 * dot(a, b)) / norms, 0) : 0;
    });
  };
}
