// Shows the sum behind whichever output the pointer is on. The numbers come from figures/sums.py.

const BLUE = [43, 131, 214];
const ORANGE = [232, 113, 10];
const MOST_WRITTEN = 11; // a wider patch has no room for numbers

const range = (count) => [...Array(count).keys()];
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const largest = (values) => values.reduce((top, value) => Math.max(top, Math.abs(value)), 1e-9);
const text = (value, digits = 3) => value.toFixed(digits).replace(/^-(?=.*[1-9])/, "−").replace("-", "");
const colour = (share) => [...(share > 0 ? ORANGE : BLUE), Math.abs(share)];
const tint = (share) => `background:rgba(${colour(share * 0.6)})`;

function unpack({ shape: [height, width, depth], float32 }) {
  const values = new Float32Array(Uint8Array.from(atob(float32), (c) => c.charCodeAt(0)).buffer);
  const at = (y, x, channel = 0) => values[(y * width + x) * depth + channel];
  const limit = largest(values), lowest = values.reduce((a, b) => Math.min(a, b));
  const floor = 0 < lowest && lowest < limit ? lowest : 0; // as in pictures.tiles
  return { height, width, depth, values, at, limit, share: (value) => (value - floor) / (limit - floor) };
}

function paint(figure, width, height, share, box) {
  const canvas = Object.assign(figure.querySelector("canvas"), { width, height });
  const image = new ImageData(width, height);
  for (let n = 0; n < width * height; n++) {
    const [red, green, blue, strength] = colour(share(Math.floor(n / width), n % width) || 0);
    image.data.set([red, green, blue, strength * 255], n * 4);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  const [top, left, side] = box;
  figure.querySelector("i").style = `top:${(top / height) * 100}%;left:${(left / width) * 100}%;
    width:${(side / width) * 100}%;height:${(side / height) * 100}%`;
}

function grid(values, side, caption, limit, marked = -1) {
  const digits = side > 7 ? 1 : side > 2 ? 2 : 4;
  const cells = values.map((value, n) => {
    const written = side > MOST_WRITTEN ? "" : text(value, limit < 0.1 ? 3 : digits + (side > 7 && limit <= 1)).replace(/^(−?)0\./, side > 3 ? "$1." : "$&");
    return `<span style="${tint(value / limit)}" class="${n === marked ? "np-marked" : ""}">${written}</span>`;
  });
  return `<figure><figcaption>${caption}</figcaption>
    <div class="np-grid" style="--side:${side}">${cells.join("")}</div></figure>`;
}

function ending({ activation }, weighted, bias, result) {
  const sum = `<b data-sum="${weighted + bias}">${text(weighted + bias)}</b>`;
  const bent = activation ? `, and ${activation} makes that <b>${text(result)}</b>` : "";
  return `<p class="np-sum" data-result="${result}">${text(weighted)} + bias ${text(bias)} = ${sum}${bent}</p>`;
}

function explainWindow(root, { y, x, channel }) {
  const { content, input, output, filter } = root.view;
  const { size, stride, pool, first = 0 } = content;
  const square = (value) => range(size * size).map((n) => value(Math.floor(n / size), n % size));
  const patch = (c) => square((i, j) => input.at(y * stride + i, x * stride + j, c));
  const weights = (c) => square((i, j) => filter.at(i, j, c));
  const partial = (c, values = patch(c)) => total(weights(c).map((weight, n) => weight * values[n]));
  const partials = pool ? [0] : range(input.depth).map((c) => partial(c));
  channel ??= partials.findIndex((value) => Math.abs(value) >= largest(partials) - 1e-9);

  const [given, made] = root.querySelectorAll(".np-map");
  paint(given, input.width, input.height, (i, j) => input.share(input.at(i, j, channel)), [y * stride, x * stride, size]);
  paint(made, output.width, output.height, (i, j) => output.share(output.at(i, j)), [y, x, 1]);
  const border = content.margin?.flat().some(Boolean) ? ", padded" : "";
  given.querySelector("figcaption").textContent = `Input, channel ${first + channel + 1}${border}`;

  const values = patch(channel);
  if (pool) {
    const kept = pool === "max" ? Math.max(...values) : total(values) / values.length;
    return `<div class="np-equation">${grid(values, size, "Patch", input.limit, pool === "max" ? values.indexOf(kept) : -1)}</div>
      <p class="np-sum" data-result="${output.at(y, x)}">The ${pool === "max" ? "largest" : "average"} is
      <b data-sum="${kept}">${text(kept, 4)}</b></p>`;
  }
  const chips = partials.map(
    (value, c) => `<button data-channel="${c}" aria-pressed="${c === channel}" title="Channel ${c + 1}"
      style="${tint(value / largest(partials))}">${text(value, 2)}</button>`,
  );
  const all = `<small>Each input channel gives such a number. Click one to see its patch. Added up:</small>
    <div class="np-chips">${chips.join("")}</div>`;
  return `<div class="np-equation">${grid(values, size, "Patch", input.limit)}<b>×</b>
    ${grid(weights(channel), size, "Filter", filter.limit)}<b>= ${text(partials[channel])}</b></div>
    ${input.depth > 1 ? all : ""}${ending(content, total(partials), content.bias, output.at(y, x))}`;
}

function explainUnit(root, { y, x }) {
  const { content, output, terms, columns, rows } = root.view;
  const unit = Math.min(y * columns + x, output.width - 1);
  const share = (i, j) => output.share(output.values[i * columns + j]);
  paint(root.querySelector(".np-map"), columns, rows, share, [Math.floor(unit / columns), unit % columns, 1]);
  const shown = range(terms.width)
    .map((n) => range(3).map((part) => terms.at(unit, n, part)))
    .sort((a, b) => Math.abs(b[1] * b[2]) - Math.abs(a[1] * a[2]));
  const lines = shown.map(
    ([n, value, weight]) => `<tr><td>${n + 1}<td>${text(value)}<td>× ${text(weight)}<td>${text(value * weight)}`,
  );
  if (content.others) lines.push(`<tr><td colspan="3">the other ${content.others}, together<td>${text(content.rest[unit])}`);
  const weighted = total(shown.map(([, value, weight]) => value * weight)) + content.rest[unit];
  return `<b>Unit ${unit + 1}</b><table class="np-table"><tr><th>Input<th>Value<th>Weight<th>Product${lines.join("")}</table>
    ${ending(content, weighted, content.biases[unit], output.values[unit])}`;
}

function point(root, spot) {
  root.spot = spot;
  root.querySelector("output").innerHTML = (root.view.terms ? explainUnit : explainWindow)(root, spot);
}

function build(root, isDense) {
  const map = (caption, more = "") =>
    `<figure class="np-map"><figcaption>${caption}</figcaption><div ${more}><canvas></canvas><i></i></div></figure>`;
  const target = `class="np-target" tabindex="0" role="application" aria-label="Outputs. Arrow keys move."`;
  root.innerHTML = `<div class="np-maps ${isDense ? "np-wide" : ""}">${isDense ? "" : map("Input")}
    ${map(isDense ? "Point at a unit" : "Output: point at a pixel", target)}</div><output></output>`;
  const area = root.querySelector(".np-target");
  const go = (y, x) => {
    const within = (value, count) => Math.max(0, Math.min(Math.floor(value), count - 1));
    const spot = { y: within(y, root.view.rows), x: within(x, root.view.columns) };
    if (spot.y !== root.spot.y || spot.x !== root.spot.x) point(root, spot);
  };
  area.onpointermove = area.onpointerdown = ({ clientX, clientY }) => {
    const { top, left, width, height } = area.getBoundingClientRect();
    go(((clientY - top) / height) * root.view.rows, ((clientX - left) / width) * root.view.columns);
  };
  area.onkeydown = (event) => {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    go(root.spot.y + move[0], root.spot.x + move[1]);
  };
  root.onclick = ({ target }) => target.dataset.channel && point(root, { ...root.spot, channel: +target.dataset.channel });
}

function update(root, content) {
  const view = (root.view = { content });
  for (const name of ["input", "output", "filter", "terms"]) view[name] = content[name] && unpack(content[name]);
  const { width, height, values } = view.output;
  view.columns = view.terms ? Math.min(width, Math.max(16, Math.ceil(Math.sqrt(width * 5)))) : width;
  view.rows = view.terms ? Math.ceil(width / view.columns) : height;
  // Stay on the same spot while the weights change; start at the strongest for another subject.
  const subject = `${content.name} ${content.unit} ${content.output.shape} ${content.input?.shape}`;
  if (subject !== root.subject) {
    const start = view.terms ? content.unit : values.indexOf(values.reduce((a, b) => Math.max(a, b)));
    root.spot = { y: Math.floor(start / view.columns), x: start % view.columns };
    root.subject = subject;
    build(root, Boolean(view.terms));
  }
  root.style.setProperty("--columns", view.columns);
  point(root, root.spot);
}

export default function ({ data, parentElement }) {
  const root =
    parentElement.querySelector(".np") ??
    parentElement.appendChild(Object.assign(document.createElement("div"), { className: "np" }));
  root.dataset.panel = data.panel;
  root.update = (content) => update(root, content);
  root.update(data.content);
}
