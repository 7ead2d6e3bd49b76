"""A real server, and the moves that a person makes on its pages. The benchmarks use these too."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import expect

from playground.experiment.serialization import to_query
from tests.support import wait_until

SEVEN = [(0.25, 0.2), (0.72, 0.2), (0.45, 0.85)]
expect.set_options(timeout=60_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(
        self, home, *flags, port=None, command=(sys.executable, "-m", "playground"), **options
    ):
        self.port, self.flags = port or free_port(), flags
        self.home, self.url = Path(home), f"http://127.0.0.1:{self.port}"
        self.process = subprocess.Popen(
            [*command, "--port", str(self.port), "--no-browser", *flags],
            env=os.environ | {"PLAYGROUND_HOME": str(home)},
            stdout=subprocess.PIPE if "--classroom" in flags else subprocess.DEVNULL,
            text=True,
            **options,
        )
        if self.process.stdout:  # a class's links are printed in the terminal
            links = (line.split()[-1] for line in self.process.stdout if "http" in line)
            self.join_link, self.teacher_link = next(links), next(links)
            self.code = self.join_link.partition("=")[2]
        wait_until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, "the server has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def link(self, experiment):
        return f"{self.url}/?{urlencode(to_query(experiment))}"

    def killed_and_restarted(self):
        self.process.kill()
        self.process.communicate()
        return Server(self.home, *self.flags, port=self.port)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.communicate(timeout=30)


@contextmanager
def serving(home, *flags, **options):
    server = Server(home, *flags, **options)
    try:
        yield server
    finally:
        server.stop()


def watched(page, faults):
    """Note every script that breaks, and every request that leaves this computer."""
    at_home = ("http://127.0.0.1:", "blob:", "data:")
    page.on("pageerror", lambda error: faults.append(error.stack or error))
    page.on("request", lambda each: each.url.startswith(at_home) or faults.append(each.url))
    return page


def button(page, name):
    """One of Streamlit's, which have a kind. The pad has hidden ones of its own."""
    return page.get_by_role("button", name=name, exact=True).and_(page.locator("[kind]:visible"))


def panel(page, key):
    return page.locator(f'[data-panel="{key}"]')


def go_to(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).locator("visible=true").click()


def switch_to(page, option):
    page.get_by_role("radio", name=option, exact=True).click()


def select(page, label, option):
    page.get_by_role("combobox", name=label).click()
    type_over(page.get_by_role("combobox", name=label), option)
    page.get_by_role("option", name=option).first.click()


def type_over(box, text):
    """Key by key, as people do: a box may react to each."""
    box.press("ControlOrMeta+a")
    box.press_sequentially(text, delay=15)


def double_click(control, gap_ms=150):
    """With time between the two for the page to change under the pointer."""
    control.hover()
    for count in 1, 2:
        control.page.mouse.down(click_count=count)
        control.page.mouse.up(click_count=count)
        control.page.wait_for_timeout(gap_ms)


def run_picker(page):
    return page.get_by_role("combobox", name="Run", exact=True)


def pad(page):
    return page.locator("canvas.upper-canvas")


def clear_pad(page):
    """The app keeps a drawing from one tab to the next, and so from one test to the next."""
    if button(page, "Clear").is_enabled():
        button(page, "Clear").click()
    expect(button(page, "Clear")).to_be_disabled()


def stroke(page, points, steps=5):
    """Points are shares of the pad's side."""
    expect(pad(page)).to_have_count(1)  # waits, if one pad is just replacing another
    pad(page).hover()
    box = pad(page).bounding_box()
    places = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points]
    page.mouse.move(*places[0])
    page.mouse.down()
    for place in places[1:]:
        page.mouse.move(*place, steps=steps)
    page.mouse.up()


def click_cell(page, true, guess, classes=10):
    area = panel(page, "left-chart").locator(".nsewdrag")
    box = area.bounding_box()
    at = {"x": (guess + 0.5) / classes * box["width"], "y": (true + 0.5) / classes * box["height"]}
    area.hover(position=at)
    page.wait_for_timeout(150)  # Plotly reports a click only on what it has seen hovered
    area.click(position=at)
