// What every page runs: it keeps the address, follows the live feed, and ignores double clicks.

const RETRY_MS = 250;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// By its second click, something else may lie under the pointer: Resume for Pause, or the next
// sample for the one just removed. Only what people press in quick succession takes both.
const REPEATABLE = '[class*="st-key-repeatable"], [data-repeatable], [data-testid="stNumberInput"]';
function ignoreSecondClick(event) {
  const isControl = event.target.closest?.("button, [data-pick], [data-place]");
  if (!isControl || event.target.closest(REPEATABLE)) return;
  // A first click on a button that was still disabled did nothing, so then the second counts.
  if (event.detail > 1 && event.timeStamp - window.lastClickAt < 1000) {
    event.stopImmediatePropagation();
    event.preventDefault();
  } else window.lastClickAt = event.timeStamp;
}

// See server/live_feed.py.
async function ask(url, options) {
  try {
    const response = await fetch(url, options);
    return response.status === 401 ? { reload: true } : await response.json();
  } catch {
    return { isOffline: !options.signal?.aborted };
  }
}

function showPanels({ panels }) {
  for (const panel of document.querySelectorAll("[data-panel]")) {
    const content = panels?.[panel.dataset.panel];
    if (content !== undefined) panel.update(content);
  }
}

// One request at a time, with the latest value of each control that has moved since the last.
function sendInput(url, field, value, isDone) {
  const queue = (window.inputQueue ??= {});
  queue.waiting = { fields: { ...queue.waiting?.fields, [field]: value }, isDone };
  return (queue.sending ??= sendWaiting(url, queue));
}

async function sendWaiting(url, queue) {
  let news;
  while (queue.waiting) {
    const body = JSON.stringify(queue.waiting);
    queue.waiting = null;
    showPanels((news = await ask(url, { method: "POST", body })));
  }
  queue.sending = null;
  return news;
}

async function follow({ url, tabQuery }, signal, rerun) {
  while (!signal.aborted) {
    const asked = performance.now();
    const news = document.hidden ? {} : await ask(url, { signal });
    if (signal.aborted) return;
    document.body.classList.toggle("np-offline", Boolean(news.isOffline));
    // Without the experiment, which the server has kept and which may be newer there.
    if (news.reload) return location.replace(location.pathname + tabQuery);
    showPanels(news);
    if (news.rerun) {
      rerun();
      await sleep(2000); // the rerun ends this loop; ask again only if it got lost
    }
    await sleep(asked + (news.seconds ? news.seconds * 1000 : RETRY_MS) - performance.now());
  }
}

export default function ({ data, setTriggerValue }) {
  // st.query_params would add a step to the browser's history at every edit, and the Back button
  // could never get past them.
  history.replaceState(history.state, "", `?${data.query}`);
  document.body.dataset.offline = data.offline;
  window.sendInput = (...input) => sendInput(data.url, ...input);
  window.clickFilter ??= addEventListener("click", ignoreSecondClick, true) ?? true;

  // It outlives this component, which Streamlit takes down if it loses the server.
  window.following?.abort();
  window.following = new AbortController();
  follow(data, window.following.signal, () => setTriggerValue("pick", true));
}
