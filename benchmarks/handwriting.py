"""The shipped reader on real handwriting, from files and on the real canvas.

python -m benchmarks.handwriting FOLDER

FOLDER holds zips with one folder of pictures for each digit, and may hold pen-strokes.jsonl, with
lines of {"label": 8, "strokes": [[[x, y], ...], ...]} in a box of 500. None of it is in this
repository, and no model has trained on it.
"""

import json
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

from benchmarks.common import header, playground, row
from playground.data.catalog import DATA_SETS
from playground.data.preprocessing.images import open_picture, prepare
from tests import chromium
from tests.browser.driving import button, pad, panel, serving
from tests.pictures import on_paper, written


def timed(*files):
    started = time.perf_counter()
    return playground("predict", "reader", *files), time.perf_counter() - started


def report(name, labels, answers):
    right = np.array(labels) == np.array(answers)
    by_digit = {digit: right[np.array(labels) == digit].mean() for digit in set(labels)}
    worst = min(by_digit, key=by_digit.get)
    row(
        f"{name} ({len(right):,})",
        f"{right.mean():.2%}; worst digit {worst}, {by_digit[worst]:.1%}",
    )


def from_files(folder, scratch):
    everything = []
    for archive in sorted(folder.glob("*.zip")):
        zipfile.ZipFile(archive).extractall(scratch / archive.stem)
        files = sorted((scratch / archive.stem).glob("*/*"))
        report(
            archive.name,
            [file.parent.name for file in files],
            [each["label"] for each in timed(*files)[0]],
        )
        everything += files
    row("MNIST's test split", f"{playground('evaluate', 'reader', 'mnist')['accuracy']:.2%}")
    some = np.random.default_rng(0).choice(everything, 3000, replace=False)
    row("`predict` on 3,000 of these, start-up included", f"{timed(*some)[1]:.1f} s")

    for width, height in (4000, 3000), (8000, 6000):
        ink = written(
            "2457", (width, height), height // 8, (width // 3, height // 2), height // 200
        )
        light = np.linspace(0.6, 1, width, dtype=np.float32)[None]
        on_paper(ink, (30, 30, 90), (235, 232, 225), light, grain=4).save(
            scratch / "photo.jpg", quality=92
        )
        started = time.perf_counter()
        found = prepare(open_picture(scratch / "photo.jpg"), DATA_SETS["mnist"])
        row(
            f"Preparing a photo of {width * height / 1e6:.0f} megapixels",
            f"{time.perf_counter() - started:.2f} s, {len(found)} of 4 digits found",
        )


def on_the_canvas(path, home):
    drawings, answers = [json.loads(line) for line in path.read_text().splitlines()], []
    with serving(home) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=chromium.find(), args=chromium.FLAGS
        ).new_page()
        page.goto(f"{server.url}/draw")
        for drawing in drawings:
            expect(panel(page, "answer")).to_contain_text("Draw a digit")
            pad(page).evaluate(REPLAY, drawing["strokes"])  # all at once, so there is one answer
            answers.append(page.locator(".np-verdict").inner_text().split()[-1])
            button(page, "Clear").click()
    report(
        f"{path.name}, on the canvas with its default pen",
        [str(each["label"]) for each in drawings],
        answers,
    )


REPLAY = """(canvas, strokes) => {
  const box = canvas.getBoundingClientRect();
  const send = (type, [x, y]) => canvas.dispatchEvent(new MouseEvent(type, {
    clientX: box.x + (x / 500) * box.width, clientY: box.y + (y / 500) * box.height,
    bubbles: true, composed: true, buttons: 1,
  }));
  for (const stroke of strokes) {
    send("mousedown", stroke[0]);
    stroke.forEach((point) => send("mousemove", point));
    send("mouseup", stroke.at(-1));
  }
}"""

if __name__ == "__main__":
    header("What", "Measured")
    with tempfile.TemporaryDirectory() as scratch:
        from_files(Path(sys.argv[1]), Path(scratch))
        if (strokes := Path(sys.argv[1]) / "pen-strokes.jsonl").exists():
            on_the_canvas(strokes, Path(scratch) / "home")
