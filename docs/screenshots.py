"""Make the pictures in the docs, from the real app: python -m docs.screenshots"""

import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests import chromium
from tests.browser.driving import button, go_to, panel, serving, stroke


def save(page, name):
    page.wait_for_timeout(1000)
    page.screenshot(path=Path(__file__).with_name(f"{name}.png"))


with (
    tempfile.TemporaryDirectory() as home,
    serving(home) as server,
    sync_playwright() as playwright,
):
    browser = playwright.chromium.launch(executable_path=chromium.find(), args=chromium.FLAGS)
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(server.url)
    button(page, "Train").click()
    page.mouse.move(1000, 30)
    expect(panel(page, "status")).to_contain_text("epoch 3")
    save(page, "train")
    expect(panel(page, "status")).to_contain_text("Finished")

    go_to(page, "Inside")
    page.locator('.np-tiles [data-pick="layer1:4"]').click()
    save(page, "inside")

    go_to(page, "Draw")
    stroke(page, [(0.1, 0.3), (0.36, 0.29), (0.2, 0.72)])
    stroke(page, [(0.62, 0.28), (0.52, 0.56), (0.84, 0.55)])
    stroke(page, [(0.75, 0.36), (0.73, 0.75)])
    expect(page.get_by_text("Prediction: 74")).to_be_visible()
    save(page, "draw")
