// Shows the sum behind whichever output the pointer is on. The numbers come from figures/sums.py.

const BLUE = [43, 131, 214];
const ORANGE = [232, 113, 10];
const SLIDE_MS = 200;
const MOST_WRITTEN = 11; // a wider patch has no room for numbers

const range = (count) => [...Array(count).keys()];
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const largest = (values) => values.reduce((top, value) => Math.max(top, Math.abs(value)), 1e-9);
const decimal = (value, digits) =>
  Math.abs(value) < 1e9 ? value.toFixed(digits) : value.toExponential(2).replace("e+", "×10^");
const text = (value, digits = 3) => decimal(value, digits).replace(/^-(?=.*[1-9])/, "−").replace("-", "");
const colour = (share) => [...(share > 0 ? ORANGE : BLUE), Math.abs(share)];
const tint = (share) => `background:rgba(${colour(share * 0.6)})`;
const escape = (value) => String(value).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
const tagged = (html) => ({ html });

// One of the content's sentences, as HTML. Its values are escaped too, unless they are `tagged`.
const say = ({ words }, name, values = {}) =>
  escape(words[name]).replace(/{(\w+)}/g, (_, key) => values[key].html ?? escape(values[key]));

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
  const [top, left, tall, wide] = box;
  figure.querySelector("i").style = `top:${(top / height) * 100}%;left:${(left / width) * 100}%;
    width:${(wide / width) * 100}%;height:${(tall / height) * 100}%`;
}

function grid(values, columns, caption, limit, marked = -1) {
  const side = Math.max(columns, values.length / columns);
  const digits = side > 7 ? 1 : side > 2 ? 2 : 4;
  const cells = values.map((value, n) => {
    const written = side > MOST_WRITTEN ? "" : text(value, limit < 0.1 ? 3 : digits + (side > 7 && limit <= 1)).replace(/^(−?)0\./, side > 3 ? "$1." : "$&");
    return `<span style="${tint(value / limit)}" class="${n === marked ? "np-marked" : ""}">${written}</span>`;
  });
  return `<figure><figcaption>${caption}</figcaption>
    <div class="np-grid" style="--side:${columns}">${cells.join("")}</div></figure>`;
}

function conclusion(content, unit, sentence, result) {
  const off = content.off.includes(unit) ? `<p>${say(content, "off")}</p>` : "";
  return `<p class="np-sum" data-result="${result}">${sentence}</p>${off}`;
}

function ending(content, unit, weighted, bias, result) {
  // What is switched off gives 0 because it is off, and not because of its activation function.
  const isActivated = content.activation && !content.off.includes(unit);
  const sentence = say(content, isActivated ? "activated" : "sum", {
    weighted: text(weighted),
    bias: text(bias),
    sum: tagged(`<b data-sum="${weighted + bias}">${text(weighted + bias)}</b>`),
    activation: content.activation,
    result: tagged(`<b>${text(result)}</b>`),
  });
  return conclusion(content, unit, sentence, result);
}

function explainWindow(root, { y, x, channel }) {
  const { content, input, output, filter } = root.view;
  const { size: [tall, wide], stride, pool, unit, first = 0 } = content;
  const cells = (value) => range(tall * wide).map((n) => value(Math.floor(n / wide), n % wide));
  const patch = (c) => cells((i, j) => input.at(y * stride + i, x * stride + j, c));
  const weights = (c) => cells((i, j) => filter.at(i, j, c));
  const partial = (c, values = patch(c)) => total(weights(c).map((weight, n) => weight * values[n]));
  const partials = pool ? [0] : range(input.depth).map((c) => partial(c));
  channel ??= partials.findIndex((value) => Math.abs(value) >= largest(partials) - 1e-9);

  const [given, made] = root.querySelectorAll(".np-map");
  paint(given, input.width, input.height, (i, j) => input.share(input.at(i, j, channel)), [y * stride, x * stride, tall, wide]);
  paint(made, output.width, output.height, (i, j) => output.share(output.at(i, j)), [y, x, 1, 1]);
  const caption = content.margin?.flat().some(Boolean) ? "paddedInput" : "input";
  given.querySelector("figcaption").innerHTML = say(content, caption, { channel: first + channel + 1 });

  const values = patch(channel);
  if (content.adds) {
    given.querySelector("figcaption").innerHTML = say(content, channel ? "change" : "skipped");
    const part = (c) => tagged(`<button class="np-button" data-channel="${c}">${text(partials[c])}</button>`);
    const sum = tagged(`<b data-sum="${total(partials)}">${text(total(partials))}</b>`);
    const activated = content.activation ? ` → ${escape(content.activation)} → ${text(output.at(y, x))}` : "";
    return conclusion(content, unit, say(content, "added", { input: part(0), change: part(1), sum }) + activated, output.at(y, x));
  }
  const patchGrid = (marked) => grid(values, wide, say(content, "patch"), input.limit, marked);
  if (pool) {
    const kept = pool === "max" ? values.reduce((a, b) => Math.max(a, b)) : total(values) / values.length;
    const sentence = say(content, pool, { value: tagged(`<b data-sum="${kept}">${text(kept, 4)}</b>`) });
    return `<div class="np-equation">${patchGrid(pool === "max" ? values.indexOf(kept) : -1)}</div>
      ${conclusion(content, unit, sentence, output.at(y, x))}`;
  }
  const chips = partials.map(
    (value, c) => `<button data-channel="${c}" aria-pressed="${c === channel}"
      title="${say(content, "channel", { channel: c + 1 })}" style="${tint(value / largest(partials))}">${text(value, 2)}</button>`,
  );
  const all = `<small>${say(content, "channels")}</small><div class="np-chips">${chips.join("")}</div>`;
  return `<div class="np-equation">${patchGrid()}<b>×</b>
    ${grid(weights(channel), wide, say(content, "filter"), filter.limit)}<b>= ${text(partials[channel])}</b></div>
    ${input.depth > 1 ? all : ""}${ending(content, unit, total(partials), content.bias, output.at(y, x))}`;
}

function explainUnit(root, { y, x }) {
  const { content, output, terms, columns, rows } = root.view;
  const unit = Math.min(y * columns + x, output.width - 1);
  const share = (i, j) => output.share(output.values[i * columns + j]);
  paint(root.querySelector(".np-map"), columns, rows, share, [Math.floor(unit / columns), unit % columns, 1, 1]);
  const shown = range(terms.width)
    .map((n) => range(3).map((part) => terms.at(unit, n, part)))
    .sort((a, b) => Math.abs(b[1] * b[2]) - Math.abs(a[1] * a[2]));
  const lines = shown.map(
    ([n, value, weight]) => `<tr><td>${escape(content.inputNames?.[n] ?? n + 1)}<td>${text(value)}<td>× ${text(weight)}<td>${text(value * weight)}`,
  );
  const others = say(content, "others", { count: content.others });
  if (content.others) lines.push(`<tr><td colspan="3">${others}<td>${text(content.rest[unit])}`);
  const weighted = total(shown.map(([, value, weight]) => value * weight)) + content.rest[unit];
  const title = content.names ? escape(content.names[unit]) : say(content, "unit", { number: unit + 1 });
  const header = ["input", "value", "weight", "product"].map((name) => `<th>${say(content, `${name}Column`)}`);
  return `<b>${title}</b><table class="np-table"><tr>${header.join("")}${lines.join("")}</table>
    ${ending(content, unit, weighted, content.biases[unit], output.values[unit])}`;
}

function point(root, spot) {
  root.spot = spot;
  root.querySelector("output").innerHTML = (root.view.terms ? explainUnit : explainWindow)(root, spot);
}

// Row by row, as the layer does.
function slide(root, isOn) {
  clearInterval(root.sliding);
  const advance = () => {
    if (!root.isConnected) return slide(root, false);
    const { rows, columns } = root.view;
    const next = (root.spot.y * columns + root.spot.x + 1) % (rows * columns);
    point(root, { y: Math.floor(next / columns), x: next % columns });
  };
  root.sliding = isOn ? setInterval(advance, SLIDE_MS) : null;
  for (const button of root.querySelectorAll("[data-slide]")) button.innerHTML = say(root.view.content, isOn ? "stop" : "play");
}

function build(root, isDense) {
  const { content } = root.view;
  const map = (caption, more = "") =>
    `<figure class="np-map"><figcaption>${caption}</figcaption><div ${more}><canvas></canvas><i></i></div></figure>`;
  const target = `class="np-target" tabindex="0" role="application" aria-label="${say(content, "keys")}"`;
  root.innerHTML = `<div class="np-maps ${isDense ? "np-wide" : ""}">${isDense ? "" : map("")}
    ${map(say(content, isDense ? "pointAtUnit" : "pointAtPixel"), target)}</div>
    ${isDense ? "" : `<button class="np-button" data-slide></button>`}<output></output>`;
  slide(root, false);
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
  root.onclick = ({ target: { dataset } }) => {
    if (dataset.channel) point(root, { ...root.spot, channel: +dataset.channel });
    if ("slide" in dataset) slide(root, !root.sliding);
  };
}

function update(root, content) {
  const view = (root.view = { content });
  for (const name of ["input", "output", "filter", "terms"]) view[name] = content[name] && unpack(content[name]);
  const { width, height, values } = view.output;
  view.columns = view.terms ? Math.min(width, Math.max(16, Math.ceil(Math.sqrt(width * 5)))) : width;
  view.rows = view.terms ? Math.ceil(width / view.columns) : height;
  // Stay on the same spot while the weights change; start at the strongest for another subject.
  const subject = `${content.name} ${content.unit} ${content.output.shape} ${content.input?.shape} ${content.words.keys}`;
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
