"""How quickly the app answers, in a real browser that shares the machine with it.

python -m benchmarks.browser
"""

import tempfile
import time
from statistics import median

import psutil
from playwright.sync_api import expect, sync_playwright

from benchmarks.common import header, megabytes, playground, row
from benchmarks.stopwatch import milliseconds, per_second, spread
from playground.experiment.recipes import recipes
from tests import chromium
from tests.browser.driving import SEVEN, button, click_cell, go_to, panel, serving, stroke

LENET = recipes()["lenet"].experiment.with_settings("training", epochs=100)
TEN_LENETS = LENET.changed(
    layers=[
        {"kind": "conv", "filters": 64, "size": 5},
        {"kind": "pool"},
        {"kind": "conv", "filters": 256, "size": 5},
        {"kind": "pool"},
        {"kind": "dense", "units": 950},
    ]
)
CURVE = "document.querySelector('[data-panel=loss]').data?.[1].y.at(-1)"
BOUNDARY = "document.querySelector('[data-panel=preview] image')?.getAttribute('href')"


def first_page(browser):
    times = []
    for _ in range(3):
        page, started = browser.new_page(), time.perf_counter()
        with tempfile.TemporaryDirectory() as home, serving(home) as server:
            page.goto(server.url, wait_until="commit")
            page.wait_for_function(
                "document.querySelector('.np-card') && document.querySelector('[kind=primary]')"
            )
            times.append(time.perf_counter() - started)
        page.close()
    row("From the command to a usable first page", "3 s", f"{median(times):.1f} s")


def first_point(page, server, experiment, after_ms=1500):
    """A point of the training curve, so the first step has been compiled and taken."""
    page.goto(server.link(experiment))
    page.wait_for_function("document.querySelector('[data-panel=loss]')?.data")
    page.wait_for_timeout(after_ms)  # about as long as it takes to reach for the button
    page.evaluate("""() => addEventListener("pointerup", ({ timeStamp }) => {
      const plot = document.querySelector("[data-panel=loss]"), view = plot.layout.uirevision;
      window.pressed = timeStamp;
      window.drawn = () =>
        plot.layout.uirevision !== view && plot.data[1].y.length && performance.now();
    }, { once: true, capture: true })""")
    button(page, "Train").click()
    return page.wait_for_function("drawn()", polling=10).json_value() - page.evaluate("pressed")


def default_run(page, server):
    waited = first_point(page, server, recipes()["small-cnn"].experiment)
    updates = per_second(page, CURVE, seconds=2)
    is_scored = "document.querySelector('.np-status').textContent.includes('test accuracy')"
    page.wait_for_function(is_scored, polling=200)
    seconds = page.evaluate("performance.now() - pressed") / 1000
    facts = panel(page, "status").inner_text().split(" · ")
    share = playground("train", "small-cnn")["train_seconds"] / float(facts[-1].split()[0])
    return waited, updates, seconds, float(facts[1].split()[-1].rstrip("%")), share


def training(page, server):
    runs = [default_run(page, server) for _ in range(3)]
    waited, updates, seconds, accuracy, share = map(median, zip(*runs, strict=True))
    row("Train to the first point, `small-cnn`", "1 s", f"{waited:.0f} ms")
    row("Curve updates a second", "3", f"{updates:.1f}")
    row("`small-cnn`, from Train to its score", "99.3%", f"{accuracy}%, {seconds:.1f} s")
    row("Its speed, as a share of the command line's", "90%", f"{share:.0%}")

    waited = first_point(page, server, recipes()["spirals"].experiment)
    row("Train to the first point, `spirals`", "1 s", f"{waited:.0f} ms")
    page.wait_for_timeout(1500)
    row("Boundary redraws a second", "5", f"{per_second(page, BOUNDARY):.1f}")
    button(page, "Stop").click()


def editing(page):
    panel(page, "diagram").locator("button").first.click()
    more = page.get_by_test_id("stMain").get_by_test_id("stNumberInputStepUp").first
    expect(more).to_be_visible()
    times = [milliseconds(page, more.click, "diagram") for _ in range(10)]
    row("An edit shows in the diagram", "300 ms", spread(times))


def drawing(page, when):
    go_to(page, "Draw")
    times = []
    for _ in range(10):
        expect(panel(page, "answer")).to_contain_text("Draw a digit")
        times.append(milliseconds(page, lambda: stroke(page, SEVEN), "answer", "Prediction"))
        button(page, "Clear").click()
    row(f"Pen up to prediction, {when}", "450 ms", spread(times))


def looking(page, when, target):
    go_to(page, "Inside")
    more = page.get_by_test_id("stNumberInputStepUp").first
    expect(panel(page, "overview")).to_be_visible()
    times = []
    for n in range(8):
        times.append(milliseconds(page, more.click, "subject", ""))
        pick = f"layer{(1, 3, 5)[n % 3]}:{n + 1}"
        tile = page.locator(f'.np-tiles [data-pick="{pick}"]')
        times.append(milliseconds(page, tile.click, "overview", f'np-chosen" data-pick="{pick}"'))
    row(f"Choose an image or a layer, {when}", target, spread(times))
    go_to(page, "Evaluate")
    expect(panel(page, "left-chart").locator(".nsewdrag")).to_be_visible()
    times = [
        milliseconds(page, lambda n=n: click_cell(page, n, n), "right", f"{n}, predicted {n}")
        for n in range(10)
    ]
    row(f"Choose a cell, {when}", target, spread(times))


def page_changes(page):
    panels = {
        "Train": "diagram",
        "Inside": "overview",
        "Evaluate": "summary",
        "Draw": "answer",
        "Filters": "stages",
        "Data": "numbers",
        "Lessons": "networks",
    }
    for title, key in panels.items():
        go_to(page, "Runs")
        times = []
        for _ in range(3):
            expect(page.get_by_text("All runs")).to_be_visible()
            page.wait_for_timeout(400)
            times.append(milliseconds(page, lambda title=title: go_to(page, title), key))
            go_to(page, "Runs")
        row(f"Change to the {title} page, `lenet` training", "300 ms", spread(times))


def memory(server, when):
    row(
        f"Memory in all, {when}",
        "2.5 GB",
        f"{megabytes(psutil.Process(server.process.pid)) / 1000:.2f} GB",
    )


def main():
    header("What", "Target", "Measured")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        browser = playwright.chromium.launch(executable_path=chromium.find(), args=chromium.FLAGS)
        first_page(browser)
        with serving(home) as server:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"{server.url}/inside")
            expect(panel(page, "overview")).to_be_visible()  # both workers are now warm
            page.wait_for_timeout(4000)
            drawing(page, "`reader`")
            training(page, server)
            editing(page)
            waited = first_point(page, server, recipes()["mlp-32-32"].experiment, after_ms=0)
            row("Train to the first point, a new network with no pause", "1 s", f"{waited:.0f} ms")
            button(page, "Stop").click()
            row(
                "Train to the first point, `lenet`",
                "1 s",
                f"{first_point(page, server, LENET):.0f} ms",
            )
            drawing(page, "`lenet` training")
            looking(page, "`lenet` training", "300 ms")
            page_changes(page)
            go_to(page, "Train")
            button(page, "Pause").click()
            looking(page, "`lenet` paused", "300 ms")
            memory(server, "after all the above")
            first_point(page, server, TEN_LENETS)
            looking(page, "ten times `lenet`, training", "1 s")
            memory(server, "with ten times `lenet` training")


if __name__ == "__main__":
    main()
