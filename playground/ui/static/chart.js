// Draws a Plotly figure with Plotly.react, which keeps zoom and hover from one update to the next.

const LEAST_GAP_MS = 240; // between redraws, which take the processor away from training

const loadPlotly = () =>
  (window.plotlyLoaded ??= new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: "plotly.min.js" });
    script.onload = resolve;
    // Controls first: Plotly is large, and the page can be used without it.
    setTimeout(() => document.head.append(script), performance.now() < 3000 ? 500 : 0);
  }));

// Heights are given for a window of 768 pixels, and grow on a larger screen.
const heightOf = ({ height }) => Math.round(height * (innerWidth > 1500 ? Math.max(1, innerHeight / 720) : 1));

function draw(plot) {
  const style = getComputedStyle(plot);
  const wanted = JSON.stringify([plot.figure, style.color]);
  // Redrawing in the middle of a drag would cancel the zoom.
  if (!plot.isConnected || plot.isHeld || wanted === plot.drawn) return;
  const isNew = !plot.drawn;
  Object.assign(plot, { drawn: wanted, drawnAt: performance.now() });

  const [{ data, layout }] = JSON.parse(wanted); // a copy, since Plotly writes into it
  const font = { color: style.color, family: style.fontFamily, size: 13 };
  const hoverlabel = { bgcolor: style.getPropertyValue("--st-background-color"), font };
  for (const trace of data) if (trace.textfont) trace.textfont.color = font.color;
  const config = { displayModeBar: false, showTips: false };
  Plotly.react(plot, data, { ...layout, font, hoverlabel, height: heightOf(layout) }, config);
  if (isNew) listen(plot);
}

function listen(plot) {
  plot.on("plotly_click", ({ points: [{ data, pointNumber, customdata }] }) => {
    const picked = data.type === "heatmap" ? pointNumber : customdata;
    if (picked !== undefined) plot.report?.("pick", picked);
  });
  // `sheet` is one tall picture of all the samples; a point's customdata says which is its own.
  const peek = plot.appendChild(Object.assign(document.createElement("i"), { className: "np-peek" }));
  plot.on("plotly_unhover", () => (peek.style = ""));
  plot.on("plotly_hover", ({ points: [{ customdata: row }] }) => {
    if (!plot.sheet || row === undefined) return;
    peek.style = `width:112px;height:112px;background-position:0 ${-112 * row}px`;
    peek.style.backgroundImage = `url(${plot.sheet})`;
  });
  new ResizeObserver(() => plot.offsetWidth && Plotly.Plots.resize(plot)).observe(plot);
  plot.onpointerdown = () => {
    plot.isHeld = true;
    const release = () => setTimeout(() => draw(Object.assign(plot, { isHeld: false })), 50);
    addEventListener("pointerup", release, { once: true });
    addEventListener("pointercancel", release, { once: true });
  };
}

function update(plot, { figure, alt, sheet }) {
  Object.assign(plot, { figure, sheet, ariaLabel: alt });
  plot.style.height = `${heightOf(figure.layout)}px`;
  loadPlotly().then(() => {
    clearTimeout(plot.timer);
    const wait = (plot.drawnAt ?? 0) + LEAST_GAP_MS - performance.now();
    plot.timer = setTimeout(draw, wait, plot); // never at once, so that the controls show first
  });
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot =
    parentElement.querySelector("[data-panel]") ??
    parentElement.appendChild(Object.assign(document.createElement("div"), { role: "img" }));
  plot.dataset.panel = data.panel;
  plot.report = data.picks ? setTriggerValue : null;
  plot.update = (content) => update(plot, content);
  plot.update(data.content);
  return () => window.Plotly?.purge(plot);
}
