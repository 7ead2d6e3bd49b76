// One digit's ink, framed as playground/data/ink/framing.py does it. An image is an array of rows.

const WORKING_SIDE = 60;
const make = (height, width, at) =>
  Array.from({ length: height }, (_, y) => Array.from({ length: width }, (_, x) => at(y, x)));
const sum = (values) => values.reduce((a, b) => a + b, 0);
const top = (image) => Math.max(...image.map((row) => Math.max(...row)));
const flipped = (image) => make(image[0].length, image.length, (y, x) => image[x][y]);
const reader = (image, margin) => (y, x) => image[y - margin]?.[x - margin] ?? 0;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function cropped(image) {
  const trim = (rows, used = rows.map((row) => sum(row) > 0)) => rows.slice(used.indexOf(true), used.lastIndexOf(true) + 1);
  return flipped(trim(flipped(trim(image))));
}

function resized(image, height, width) {
  const cubic = (t) => (t < 1 ? (1.5 * t - 2.5) * t * t + 1 : t < 2 ? ((2.5 - 0.5 * t) * t - 4) * t + 2 : 0);
  const across = (rows, size) => {
    const count = Math.max(Math.round(size), 1), step = rows[0].length / count;
    const weights = make(count, rows[0].length, (n, x) => cubic(Math.abs(x + 0.5 - (n + 0.5) * step) / Math.max(step, 1)));
    return make(rows.length, count, (y, n) => sum(weights[n].map((w, x) => w * rows[y][x])) / sum(weights[n]));
  };
  return flipped(across(flipped(across(image, width)), height)).map((row) => row.map((v) => clamp(v, 0, 1)));
}

function brushed(image, radius, pick, margin) {
  const at = reader(image, margin), side = 2 * radius + 1;
  const disc = make(side, side, (y, x) => [y - radius, x - radius]).flat().filter((d) => Math.hypot(...d) <= radius + 0.3);
  return make(image.length + 2 * margin, image[0].length + 2 * margin, (y, x) => pick(...disc.map(([i, j]) => at(y + i, x + j))));
}

function withPen(ink, pen) {
  const [height, width, at] = [ink.length, ink[0].length, reader(ink, 1)];
  const slopes = make(height + 2, width + 2, (y, x) => Math.hypot(at(y + 1, x) - at(y - 1, x), at(y, x + 1) - at(y, x - 1)) / 2);
  const scale = WORKING_SIDE / Math.max(height, width);
  const stroke = ((2 * sum(ink.flat())) / sum(slopes.flat())) * scale;
  ink = resized(ink, height * scale, width * scale).map((row) => row.map((v) => Math.min(v / Math.min(stroke * 0.7, 1), 1)));
  const radius = (pen * WORKING_SIDE - stroke) / 2 / (1 - pen);
  if (radius >= 0.5) return cropped(brushed(ink, Math.round(radius), Math.max, Math.round(radius)));
  const thinned = radius <= -2 ? brushed(ink, Math.min(Math.round(-radius / 2), 3), Math.min, 0) : ink;
  return top(thinned) > 0.5 ? cropped(thinned) : ink;
}

function prepare(page, { side, digit_height, digit_width, pen }) {
  const ink = withPen(cropped(page), pen), scale = digit_height / Math.max(ink.length, ink[0].length);
  const small = resized(ink, ink.length * scale, Math.min(ink[0].length * scale, digit_width));
  const middle = side > digit_height ? side / 2 : (side - 1) / 2;
  const start = (rows) => clamp(Math.round(middle - sum(rows.map((row, n) => n * sum(row))) / sum(rows.flat())), 0, side - rows.length);
  const [down, right, at, brightest] = [start(small), start(flipped(small)), reader(small, 0), top(small)];
  return make(side, side, (y, x) => at(y - down, x - right) / brightest);
}
