// The webcam, and photos on their way to a card. Both are cut square and shrunk here, so that a
// phone's photo of 4 MB travels as 30 kB.

const FILM_MS = 150;
const LEAST_FRAME_MS = 70;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const newId = () => [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join("");
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const say = ({ data }, name, values = {}) => data.words[name].replace(/{(\w+)}/g, (_, key) => values[key]);

function squared(root, picture, width, height) {
  const [kept, side] = [Math.min(width, height), Math.min(width, height, root.data.side)];
  const canvas = make("canvas", { width: side, height: side });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, side, side);
  pen.drawImage(picture, (width - kept) / 2, (height - kept) / 2, kept, kept, 0, 0, side, side);
  return canvas;
}

const asJpeg = (canvas) => new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92));
const frameOf = (root) => squared(root, root.video, root.video.videoWidth, root.video.videoHeight);

async function shrunk(root, file) {
  try {
    const picture = await createImageBitmap(file);
    const canvas = squared(root, picture, picture.width, picture.height);
    picture.close();
    return await asJpeg(canvas);
  } catch {
    return file; // such as HEIC, which the server can read, or can say why not
  }
}

async function send(root, body, name, query) {
  const request = fetch(`photos?${new URLSearchParams(query)}`, { method: "PUT", body });
  const reason = await request.then((answer) => !answer.ok && answer.text(), () => say(root, "offline"));
  if (reason === false) return true;
  root.problems.append(make("div", { className: "np-hint", textContent: say(root, "failed", { file: name, reason }) }));
  return false;
}

async function addFiles(root, card, files) {
  const batch = newId();
  root.problems.replaceChildren();
  for (const [n, file] of files.entries()) {
    root.status.textContent = say(root, "sending", { number: n + 1, count: files.length });
    await send(root, await shrunk(root, file), file.name, { card, batch });
  }
  root.status.textContent = "";
}

async function film(root, card) {
  const batch = (root.filming = newId());
  if (!root.stream) await switchOn(root);
  root.problems.replaceChildren(...(root.stream ? [] : root.problems.childNodes));
  while (root.stream && root.filming === batch) {
    const sent = asJpeg(frameOf(root)).then((body) => send(root, body, say(root, "frame"), { card, batch, burst: 1 }));
    if (!(await Promise.all([sent, sleep(FILM_MS)]))[0]) break;
  }
}

// The first frame counts as a finished input, so that the page's buttons learn of the picture.
async function sendFrames(root, stream) {
  for (let isFirst = true; root.stream === stream; isFirst = false) {
    const frame = document.hidden ? null : frameOf(root).toDataURL("image/jpeg", 0.85);
    const [news] = await Promise.all([frame && window.sendInput("frame", frame, isFirst), sleep(LEAST_FRAME_MS)]);
    await sleep((news?.rest ?? 0) * 1000);
  }
}

async function switchOn(root) {
  root.starting ??= navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment" } });
  try {
    const stream = await root.starting;
    if (root.video.srcObject === stream) return;
    await Object.assign(root.video, { srcObject: stream, hidden: false }).play();
    Object.assign(root, { stream }).toggle.textContent = say(root, "off");
    root.problems.replaceChildren();
    if (!root.isConnected) switchOff(root);
    else if (root.data.sendsFrames) sendFrames(root, stream);
  } catch ({ name }) {
    root.starting = null;
    root.problems.replaceChildren(make("div", { className: "np-hint", textContent: say(root, "refused", { reason: name }) }));
  }
}

function switchOff(root) {
  for (const track of root.stream?.getTracks() ?? []) track.stop();
  Object.assign(root, { stream: null, starting: null }).toggle.textContent = say(root, "on");
  root.video.hidden = true;
}

function serveCards(root, signal) {
  const on = (types, selector, handle) => {
    for (const type of types.split(" ")) {
      const listener = (event) => {
        const card = event.target.closest?.(selector)?.closest("[data-card]");
        if (card) handle(card.dataset.card, event);
      };
      document.addEventListener(type, listener, { signal, capture: true });
    }
  };
  on("dragover drop", "[data-card]", (card, event) => {
    event.preventDefault();
    if (event.type === "drop") addFiles(root, card, [...event.dataTransfer.files]);
  });
  on("change", "[type=file]", (card, { target }) => {
    addFiles(root, card, [...target.files]);
    target.value = "";
  });
  on("pointerdown", "[data-film]", (card) => film(root, card));
  on("keydown", "[data-film]", (card, { key, repeat }) => [" ", "Enter"].includes(key) && !repeat && film(root, card));
  on("contextmenu", "[data-film]", (card, event) => event.preventDefault());
  for (const type of ["pointerup", "pointercancel", "keyup", "blur"]) {
    addEventListener(type, () => (root.filming = null), { signal });
  }
}

export default function ({ data, parentElement }) {
  let root = parentElement.querySelector(".np");
  if (!root) {
    root = parentElement.appendChild(make("div", { className: "np np-camera", data }));
    root.video = make("video", { muted: true, playsInline: true, hidden: true, ariaLabel: say(root, "picture") });
    root.toggle = make("button", { className: "np-button", textContent: say(root, "on"), hidden: !navigator.mediaDevices });
    root.toggle.onclick = () => (root.stream ? switchOff(root) : switchOn(root));
    root.append(root.video, root.toggle, (root.status = make("div", { role: "status" })), (root.problems = make("div", { role: "alert" })));
  }
  root.data = data;
  root.listening?.abort();
  root.listening = new AbortController();
  if (!data.sendsFrames) serveCards(root, root.listening.signal);
  return () => {
    root.listening.abort();
    switchOff(root);
  };
}
