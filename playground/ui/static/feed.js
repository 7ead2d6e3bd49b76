// Asks the server for fresh pictures and hands each to its panel. See live.py.

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function follow({ url, seconds }, signal, rerun) {
  await sleep(seconds * 500); // the page has only just been drawn
  while (!signal.aborted) {
    const rest = sleep(seconds * 1000);
    if (!document.hidden) {
      const news = await fetch(url, { signal }).then((response) => response.json()).catch(() => ({}));
      if (signal.aborted) return;
      for (const panel of document.querySelectorAll("[data-panel]")) {
        const content = news.panels?.[panel.dataset.panel];
        if (content !== undefined) panel.update(content);
      }
      if (news.rerun) {
        rerun();
        await sleep(2000); // the rerun ends this loop; ask again only if it got lost
      }
    }
    await rest;
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  parentElement.following?.abort();
  const following = (parentElement.following = new AbortController());
  follow(data, following.signal, () => setTriggerValue("pick", true));
  return () => following.abort();
}
