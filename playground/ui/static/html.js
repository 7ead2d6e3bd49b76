// Shows HTML by changing only what differs, so that nothing flickers and focus and hover survive.

const hasControls = (node) => node.matches?.("[data-field], :has([data-field])");

function patchChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
  wanted.forEach((node, index) => {
    const current = old.childNodes[index];
    if (!current) old.append(node);
    else if (current.isEqualNode(node) && !hasControls(node)) return;
    else if (current.nodeName !== node.nodeName || !node.attributes) current.replaceWith(node);
    else patchElement(current, node);
  });
}

function patchElement(old, fresh) {
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const value = fresh.value; // before its options move out
  patchChildren(old, fresh);
  // Attributes do not move a control that has been used. The one in use knows better than we do.
  if (old.dataset.field !== undefined && old !== window.controlInUse) old.value = value;
}

function placeIn(area, { clientX, clientY }) {
  const box = area.getBoundingClientRect();
  return [(clientX - box.x) / box.width, (clientY - box.y) / box.height];
}

// Within [data-live], controls report as they move (see page.js). Others report when they are set.
function listenToControls(root, pick) {
  root.oninput = root.onchange = ({ type, target }) => {
    const isDone = type === "change";
    if (target.dataset.field === undefined) return;
    window.controlInUse = isDone ? null : target;
    if (target.closest("[data-live]")) window.sendInput(target.dataset.field, target.value, isDone);
    else if (isDone) pick([target.dataset.field, target.value]);
  };
  root.onpointerdown = root.onpointermove = root.onpointerup = (event) => {
    const [area, isDone] = [event.target.closest("[data-place][data-live]"), event.type === "pointerup"];
    if (event.type === "pointerdown") area?.setPointerCapture(event.pointerId);
    if (area && (event.buttons || isDone)) window.sendInput("place", placeIn(area, event), isDone);
    const pointed = event.type === "pointermove" && event.target.closest("[data-point]");
    if (pointed) window.sendInput("point", placeIn(pointed, event), false);
  };
  root.onkeydown = (event) => {
    if (!["Enter", " "].includes(event.key) || !event.target.matches("g[data-pick]")) return;
    event.preventDefault();
    pick(event.target.dataset.pick);
  };
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root =
    parentElement.querySelector(".np") ??
    parentElement.appendChild(Object.assign(document.createElement("div"), { className: "np" }));
  root.dataset.panel = data.panel;
  root.update = (innerHTML) =>
    patchChildren(root, Object.assign(document.createElement("template"), { innerHTML }).content);
  root.update(data.content);
  listenToControls(root, (value) => setTriggerValue("pick", value));
  root.onclick = (event) => {
    const area = event.target.closest("[data-place]:not([data-live])");
    if (area) setTriggerValue("pick", placeIn(area, event));
    const picked = event.target.closest("[data-pick]");
    if (picked && data.picks) setTriggerValue("pick", picked.dataset.pick);
  };
}
