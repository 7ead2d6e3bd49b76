"""A seeded random walk over the real controls, in two windows.

After each move the page must have no error, and Train's buttons must act on the run that it shows.
When no run is training, each of its pictures must
also be the one that a brand-new visit to the same address gets.
"""

import random
import re
import time
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import TimeoutError as Gone

from playground.experiment.serialization import from_query
from playground.runs.store import Store
from tests.browser.driving import SEVEN, button, double_click, go_to, pad, stroke, type_over
from tests.browser.wire import Visitor
from tests.support import small

PAGES = ["Train"] * 4 + ["Inside", "Evaluate", "Draw", "Filters", "Data", "Runs", "Runs", "Lessons"]
# Each of these is harmless, but takes seconds or opens a dialog of the browser's own.
AVOIDED = ("Make the file", "Upload", "Camera", "Download", "Browse", "t-SNE", "Fine-tune", "Seeds")
PRESSABLE = (
    '[data-testid="stButton"] button:enabled',
    '[data-testid="stExpander"] summary',
    '[data-testid^="stNumberInputStep"]:enabled',
    '[data-testid="stCheckbox"] label',
)
TYPED = [
    ("Learning rate", "learning_rate", ["0.015", "0,03", "0.0101"]),
    ("Batch size", "batch_size", ["320", "16", "129"]),
]
ONLY_IN_THIS_TAB = ("tsne-map", "claims", "download-toml", "download-export")
ON_THE_TRAIN_PAGE = """() => {
  if (!document.querySelector("[data-panel=status]")) return null;
  const row = document.querySelector(".st-key-heading");
  return {
    ids: row.innerHTML.match(/(?<=st-key-(pause|resume|stop)-)[0-9a-f]{8}/g) ?? [],
    has_steering: /Pause|Resume|Stop/.test(row.innerText),
    title: row.querySelector(".st-key-run-picker input").value,
    cards: document.querySelectorAll("button.np-card, .np-headers > div > button").length,
    query: location.search.slice(1),
  };
}"""
IS_IDLE = """() => new Promise((done) => setTimeout(done, 70)).then(() =>
  document.querySelector('[data-test-script-state="notRunning"]') &&
  !document.querySelector('[data-stale="true"]'))"""
STALE_PANELS = """(fresh) => {
  const gist = (root) => [root.textContent, ...[...root.querySelectorAll("img, image, .np-tiles")]
    .map((each) => ["src", "href", "style"].map((name) => each.getAttribute(name)))];
  const lines = (data) => data?.map(({ x, y, z }) => [x, y, z]);
  return Object.entries(fresh).filter(([key, content]) => {
    const shown = document.querySelector(`[data-panel="${key}"]`);
    if (!shown) return true;
    if (content.component === "sums") return false;
    const template = Object.assign(document.createElement("template"), { innerHTML: content });
    const [a, b] = content.figure
      ? [lines(shown.data), lines(content.figure.data)] : [gist(shown), gist(template.content)];
    return JSON.stringify(a) !== JSON.stringify(b);
  }).map(([key]) => key);
}"""


class Walk:
    def __init__(self, server, pages, seed):
        self.server, self.pages, self.rng = server, pages, random.Random(seed)
        self.page, self.done, self.faults = pages[0], Counter(), []
        for page in pages:
            page.goto(server.link(small()))
            button(page, "Train").wait_for()
            page.set_default_timeout(2500)

    def take(self, count):
        """A move whose control is not there, or goes before it is reached, is not counted."""
        weights = {
            self.change_page: 12,
            self.press: 18,
            self.train: 14,
            self.pause_or_stop: 12,
            self.edit_layer: 8,
            self.choose: 10,
            self.switch_data: 8,
            self.switch_run: 5,
            self.switch_view: 12,
            self.click_picture: 8,
            self.draw: 14,
            self.delete: 14,
            self.type_value: 12,
            self.give_a_used_name: 6,
            self.reload: 1,
            self.switch_window: 6,
        }
        while self.moves < count:
            (move,) = self.rng.choices(list(weights), list(weights.values()))
            try:
                if move() is False:
                    continue
            except Gone:
                self.done["(missed)"] += 1
                continue
            finally:
                self.page.keyboard.press("Escape")
            self.done[move.__name__] += 1
            self._check(move)
        return self

    @property
    def moves(self):
        return sum(count for name, count in self.done.items() if not name.startswith("("))

    def change_page(self):
        here = urlsplit(self.page.url).path.strip("/").title() or "Train"
        go_to(self.page, self.rng.choice([each for each in PAGES if each != here]))

    def press(self):
        return self._click_any(self.rng.choice(PRESSABLE))

    def train(self):
        return self._click_any(button(self.page, "Train").and_(self.page.locator(":enabled")))

    def pause_or_stop(self):
        buttons = (button(self.page, name) for name in ("Pause", "Stop", "Stop all"))
        return self._click_any(next(buttons).or_(next(buttons)).or_(next(buttons)))

    def edit_layer(self):
        if self.rng.random() < 0.6:
            return self._click_any('[data-panel="diagram"] button, .np-headers button')
        return self._pick_from(self.page.get_by_role("button", name="Add a layer"), "menuitem")

    def choose(self):
        return self._pick_from('[data-testid="stSelectbox"] input')

    def switch_data(self):
        return self._pick_from(self.page.get_by_role("combobox", name="Data", exact=True))

    def switch_run(self):
        return self._pick_from(".st-key-run-picker input")

    def switch_view(self):
        return self._click_any('[role="radio"][aria-checked="false"], [role="radiogroup"] label')

    def click_picture(self):
        return self._click_any(".np [data-pick], .np [data-place]")

    def draw(self):
        if not pad(self.page).count():
            return False
        stroke(self.page, [(x * self.rng.random() + 0.1, y) for x, y in SEVEN], steps=2)
        return self.page.wait_for_timeout(250)  # the pad waits before it reports

    def delete(self):
        if (outcome := self._tick_and_open("Delete")) is not None:
            return outcome
        button(self.page, "Delete for good").click()
        self.done["(runs deleted)"] += 1
        return None

    def _tick_and_open(self, popover):
        """None if it is open; True if the click took a tick away, which is a move too."""
        table = self.page.get_by_test_id("stDataFrame")
        if not (self.page.url.startswith(f"{self.server.url}/runs") and table.count()):
            return False
        table.click(position={"x": 16, "y": self.rng.choice([52, 52, 87])})
        self.page.wait_for_timeout(300)
        self._settle()
        opener = f'[data-testid="stPopoverButton"]:has-text("{popover}")'
        return True if self._click_any(opener, may_double=False) is False else None

    def type_value(self):
        """What is typed must be what the experiment gets, however the box is left."""
        label, key, values = self.rng.choice(TYPED)
        box = self.page.get_by_test_id("stSidebar").get_by_role("textbox", name=label, exact=True)
        if not box.count():
            return False
        type_over(box, typed := self.rng.choice(values))
        self.page.keyboard.press(self.rng.choice(["Enter", "Tab"]))
        try:
            self.page.wait_for_url(re.compile(f"{key}={typed.replace(',', '.')}&"), timeout=20_000)
        except Gone:
            self.faults.append(f"Typed {typed} as {label}, and got {self.page.url}")
        return None

    def give_a_used_name(self):
        if self._tick_and_open("Rename") is not None:
            return False
        type_over(self.page.get_by_role("textbox", name="Name"), "the same")
        return self.page.keyboard.press("Enter")

    def reload(self):
        self.page.reload(timeout=60_000)
        self.page.locator(".st-key-run-picker").wait_for(timeout=60_000)

    def switch_window(self):
        self.page = self.pages[self.page is self.pages[0]]
        self.page.bring_to_front()

    def _click_any(self, controls, may_double=True):
        controls = self.page.locator(controls) if isinstance(controls, str) else controls
        controls = controls.locator("visible=true")
        texts = controls.all_text_contents()
        allowed = [n for n, text in enumerate(texts) if not any(word in text for word in AVOIDED)]
        if not allowed:
            return False
        self.last = texts[number := self.rng.choice(allowed)]
        if may_double and self.rng.random() < 0.25:
            self.done["(double clicks)"] += 1
            return double_click(controls.nth(number), self.rng.choice([20, 200]))
        return controls.nth(number).click()

    def _pick_from(self, opener, role="option"):
        if self._click_any(opener, may_double=False) is False:
            return False
        self.page.get_by_role(role).first.wait_for()
        return self._click_any(self.page.get_by_role(role), may_double=False)

    def _settle(self):
        deadline = time.monotonic() + 90
        while not self.page.evaluate(IS_IDLE):
            assert time.monotonic() < deadline, "the page never came to rest"

    def _check(self, move):
        self._settle()
        where = (
            f"move {self.moves}, {move.__name__} ({getattr(self, 'last', '')!r}), {self.page.url}"
        )
        broken = self.page.get_by_text("Something went wrong").or_(
            self.page.get_by_test_id("stException")
        )
        if broken.count():
            self.faults.append(f"An exception at {where}")
        elif not self._soon(self._buttons_match_the_page):
            self.faults.append(f"The buttons' run is not the one on screen at {where}")
        elif stale := self._stale_panels():
            self.faults.append(f"Stale {stale} at {where}")

    def _soon(self, condition):
        """Another window's move reaches this one a moment later."""
        deadline = time.monotonic() + 6
        while not (result := condition()) and time.monotonic() < deadline:
            self.page.wait_for_timeout(200)
        return result

    def _buttons_match_the_page(self):
        """A button's key holds the id of its run, whose settings are then read from the disk."""
        shown = self.page.evaluate(ON_THE_TRAIN_PAGE)
        if not shown or not shown["ids"]:
            return not shown or not shown["has_steering"]
        (id,) = set(shown["ids"])
        run, on_screen = (
            Store(self.server.home / "runs").load(id),
            from_query(dict(parse_qsl(shown["query"]))),
        )
        rate = on_screen.training.learning_rate  # a new one is on disk only after the next save
        self.done["(buttons checked)"] += 1
        return (run.settings.with_settings("training", learning_rate=rate), str(run.title)) == (
            on_screen,
            shown["title"],
        ) and shown["cards"] == len(on_screen.layers)

    def _stale_panels(self):
        """Those that stay different from a fresh visit's, which itself stays the same."""
        deadline, before = time.monotonic() + 6, None
        while True:
            address = urlsplit(self.page.url)
            with Visitor(self.server).open(address.path[1:], parse_qsl(address.query)) as tab:
                fresh = {k: each for k, each in tab.panels.items() if k not in ONLY_IN_THIS_TAB}
            if before not in (None, fresh):
                return []  # a run is training, so there is no one right picture
            for _ in range(3):
                if not (stale := self.page.evaluate(STALE_PANELS, fresh)):
                    self.done["(pages compared)"] += 1
                    return []
                self.page.wait_for_timeout(100)
            if time.monotonic() > deadline:
                return stale
            before = fresh
