"""Timing inside the browser, from the user's action to the change on the page."""

import numpy as np

WATCH = """([selector, event]) => {
  const state = () => document.querySelector(selector)?.innerHTML;
  const before = state();
  window.answered = new Promise((resolve) => addEventListener(event, ({ timeStamp }) => {
    const isThere = (html) => html && html !== before && html.includes(window.wanted);
    const look = () =>
      isThere(state()) ? resolve(performance.now() - timeStamp) : setTimeout(look, 4);
    look();
  }, { once: true, capture: true }));
}"""
COUNT_CHANGES = """([expression, seconds]) => new Promise((resolve) => {
  const state = new Function(`return ${expression}`);
  let last = state(), count = 0;
  const timer = setInterval(() => { const now = state(); count += now !== last; last = now; }, 15);
  setTimeout(() => { clearInterval(timer); resolve(count / seconds); }, seconds * 1000);
})"""


def milliseconds(page, action, panel, wanted="", event="pointerup"):
    """Until that panel has changed, and holds `wanted`."""
    page.evaluate("(text) => { window.wanted = text }", wanted)
    page.evaluate(WATCH, [f'[data-panel="{panel}"]', event])
    action()
    taken = page.evaluate(
        "Promise.race([answered, new Promise((_, fail) => setTimeout(fail, 20000))])"
    )
    page.wait_for_timeout(250)
    return taken


def per_second(page, expression, seconds=4):
    return page.evaluate(COUNT_CHANGES, [expression, seconds])


def spread(times):
    return f"{np.median(times):.0f} ms (95th percentile {np.percentile(times, 95):.0f})"
