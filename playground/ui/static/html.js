// Shows HTML by changing only what differs, so that nothing flickers and focus and hover survive.

function patchChildren(old, fresh) {
  const wanted = [...fresh.childNodes];
  while (old.childNodes.length > wanted.length) old.lastChild.remove();
  wanted.forEach((node, index) => {
    const current = old.childNodes[index];
    if (!current) old.append(node);
    else if (current.isEqualNode(node)) return;
    else if (current.nodeName !== node.nodeName || !node.attributes) current.replaceWith(node);
    else patchElement(current, node);
  });
}

function patchElement(old, fresh) {
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root =
    parentElement.querySelector(".np") ??
    parentElement.appendChild(Object.assign(document.createElement("div"), { className: "np" }));
  root.dataset.panel = data.panel;
  root.update = (innerHTML) =>
    patchChildren(root, Object.assign(document.createElement("template"), { innerHTML }).content);
  root.update(data.content);
  root.onclick = ({ target, clientX, clientY }) => {
    const box = target.closest("[data-place]")?.getBoundingClientRect();
    if (box) setTriggerValue("pick", [(clientX - box.x) / box.width, (clientY - box.y) / box.height]);
    const picked = target.closest("[data-pick]");
    if (picked && data.picks) setTriggerValue("pick", picked.dataset.pick);
  };
}
