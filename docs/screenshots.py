"""Make the pictures in the docs, from the real app: python -m docs.screenshots"""

import io
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from playground.experiment.serialization import to_query
from tests import chromium
from tests.browser.driving import button, go_to, panel, serving, stroke, switch_to
from tests.browser.wire import Visitor
from tests.support import small

HERE = Path(__file__).parent


class Film:
    """Frames of the page, which play back at the pace at which they were taken."""

    def __init__(self, page):
        self.page, self.frames, self.seconds = page, [], []

    def shoot(self, seconds):
        started = time.monotonic()
        self.frames.append(self.page.screenshot())
        time.sleep(max(0, started + seconds - time.monotonic()))
        self.seconds.append(time.monotonic() - started)

    def still(self, name):
        self.page.wait_for_timeout(1000)
        self.page.screenshot(path=HERE / f"{name}.png")

    def save(self, name):
        frames = (Image.open(io.BytesIO(each)).convert("RGB") for each in self.frames)
        first, *rest = (each.resize((1024, 576), Image.LANCZOS).quantize(128) for each in frames)
        lengths = [round(each * 1000) for each in self.seconds]
        first.save(
            HERE / f"{name}.gif", save_all=True, append_images=rest, duration=lengths, loop=0
        )


def tour(server, page):
    film = Film(page)
    page.goto(f"{server.url}/inside")
    expect(panel(page, "overview")).to_be_visible()  # Keras has started
    go_to(page, "Train")
    expect(panel(page, "loss").locator("svg").first).to_be_visible()
    film.shoot(1)
    button(page, "Train").click()
    while "Finished" not in panel(page, "status").inner_text():
        film.shoot(0.6)
    film.shoot(1)

    go_to(page, "Inside")
    page.locator('.np-tiles [data-pick="layer1:4"]').click()
    film.still("inside")
    for x in 60, 90, 120:
        page.locator(".np-target").hover(position={"x": x, "y": 55})
        film.shoot(0.9)

    go_to(page, "Evaluate")
    expect(panel(page, "left-chart").locator(".nsewdrag")).to_be_visible()
    film.shoot(2)

    go_to(page, "Draw")
    for points in (
        [(0.1, 0.3), (0.36, 0.29), (0.2, 0.72)],
        [(0.62, 0.28), (0.52, 0.56), (0.84, 0.55)],
        [(0.75, 0.36), (0.73, 0.75)],
    ):
        stroke(page, points)
        page.wait_for_timeout(800)
        film.shoot(0.8)
    expect(page.get_by_text("Prediction: 74")).to_be_visible()
    film.shoot(2)
    film.still("draw")
    film.save("tour")


def challenge(server, page):
    page.goto(server.teacher_link)
    page.goto(server.link(small()))
    go_to(page, "Class")
    switch_to(page, "Challenge")
    button(page, "Set the challenge").click()
    expect(panel(page, "board")).to_contain_text("Best accuracy")
    for number, units in enumerate((4, 60, 8, 24, 12), start=1):
        query = to_query(small([{"kind": "dense", "units": units}], epochs=8))
        with Visitor(server).join(server.code, f"Browser {number}").open(query=query) as tab:
            tab.press("Train")
    expect(panel(page, "board").locator("tr", has_text="5Browser")).to_be_visible()
    page.set_viewport_size({"width": 1366, "height": 460})
    Film(page).still("class")


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=chromium.find(), args=chromium.FLAGS)
    for scene, flags in (tour, ()), (challenge, ("--classroom", "--host", "127.0.0.1")):
        with tempfile.TemporaryDirectory() as home, serving(home, *flags) as server:
            scene(server, browser.new_page(viewport={"width": 1366, "height": 768}))
