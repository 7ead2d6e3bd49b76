"""How quickly the views of learning, and a table's form, answer: python -m benchmarks.learning"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect, sync_playwright

from benchmarks.common import header, row
from benchmarks.stopwatch import milliseconds, spread
from playground.experiment.recipes import recipes
from tests import chromium
from tests.browser.driving import SEVEN, button, go_to, panel, select, serving, stroke, switch_to
from tests.importing.files import CARS


def sweep(page, area, watched, is_pressed=False):
    """The pointer's moves along an area, each timed until a panel has changed."""
    box = area.bounding_box()
    middle = box["y"] + (box["height"] / 2 if is_pressed else 2)  # or along the first weights
    page.mouse.move(box["x"] + 0.99 * box["width"], middle)
    if is_pressed:
        page.mouse.down()
    page.wait_for_timeout(700)
    places = [
        box["x"] + share * box["width"]
        for share in ([0.1, 0.55] if is_pressed else [0.005, 0.995]) * 8
    ]
    times = [
        milliseconds(page, lambda x=x: page.mouse.move(x, middle), watched, event="pointermove")
        for x in places
    ]
    if is_pressed:
        page.mouse.up()
    return spread(times)


def pointing(page, server, name, layer):
    page.goto(server.link(recipes()[name].experiment))
    button(page, "Step").click()
    expect(panel(page, "status")).to_contain_text("step 1 of")
    go_to(page, "Inside")
    switch_to(page, "Gradient")
    select(page, "Layer", layer)
    switch_to(page, "The next batch")
    expect(panel(page, "causes")).to_contain_text("The next step makes it")
    page.wait_for_timeout(1000)
    taken = sweep(page, page.locator("[data-point]"), "causes")
    row(f"Point at a weight, for a batch: `{name}`, layer {layer[0]}", "100 ms", taken)
    switch_to(page, "Sums")


def surface(page):
    go_to(page, "Train")
    button(page, "Resume").click()
    expect(panel(page, "status")).to_contain_text("test accuracy")
    go_to(page, "Inside")
    expect(panel(page, "overview")).to_be_visible()
    began = time.perf_counter()
    switch_to(page, "Loss surface")
    page.wait_for_function("document.querySelector('[data-panel=slice] svg')")
    row("A slice of `small-cnn`'s loss surface", "5 s", f"{time.perf_counter() - began:.1f} s")


def dragging(page, server):
    page.goto(server.link(recipes()["spirals"].experiment))
    page.get_by_role("button", name="Unit 3").last.click()
    slider = page.get_by_role("slider", name="Its value")
    expect(slider).to_be_visible()
    row(
        "Drag a weight to a new boundary, `spirals`", "150 ms", sweep(page, slider, "preview", True)
    )


def decoding(page, server):
    page.goto(server.link(recipes()["autoencoder"].experiment.with_settings("training", epochs=1)))
    button(page, "Train").click()
    expect(panel(page, "status")).to_contain_text("test RMSE")
    go_to(page, "Draw")
    switch_to(page, "Code")
    expect(panel(page, "decoded")).to_be_visible()
    row(
        "Move over the code to a new picture",
        "100 ms",
        sweep(page, page.locator("[data-point]"), "decoded"),
    )


def fooling(page):
    go_to(page, "Draw")
    switch_to(page, "Disturb")
    stroke(page, SEVEN)
    expect(panel(page, "answer")).to_contain_text("Prediction")
    times = []
    for digit in "3850":
        page.get_by_role("combobox", name="Fool it into saying").click()
        option = page.get_by_role("option", name=digit, exact=True)
        times.append(milliseconds(page, option.click, "view", "Aimed"))
    row(
        "An attack on `small-cnn`; the first",
        "1 s",
        f"{np.median(times):.0f} ms; {times[0]:.0f} ms",
    )


def table(page, folder):
    cars = pd.concat([CARS] * 3).head(1000).drop(columns="name", errors="ignore")
    cars["mpg"] += np.random.default_rng(0).normal(size=1000).round(1)
    cars.to_csv(file := Path(folder, "cars.csv"), index=False)
    go_to(page, "Data")
    switch_to(page, "Add from files")
    expect(page.locator("input[type=file]")).to_be_attached()
    began = time.perf_counter()
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_label("Role of mpg").select_option("label")
    expect(page.get_by_text("mpg is a number")).to_be_visible()
    button(page, "Train on this data").click()
    button(page, "Train").click()
    page.wait_for_function(
        "document.querySelector('.np-status')?.textContent.includes('test RMSE')"
    )
    row("From uploading 1,000 rows to a score", "5 s", f"{time.perf_counter() - began:.1f} s")
    go_to(page, "Draw")
    expect(slider := page.get_by_role("slider", name="weight")).to_be_visible()
    row("Drag a row's value to a new answer", "150 ms", sweep(page, slider, "effects", True))


if __name__ == "__main__":
    header("What", "Target", "Measured")
    with (
        tempfile.TemporaryDirectory() as home,
        serving(home) as server,
        sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=chromium.find(), args=chromium.FLAGS)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        pointing(page, server, "lenet", "3. Conv")
        pointing(page, server, "small-cnn", "1. Conv")
        surface(page)
        fooling(page)
        decoding(page, server)
        dragging(page, server)
        table(page, home)
