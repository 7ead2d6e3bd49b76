"""The recipe `photos`: python -m benchmarks.photos PHOTOS.zip ...

Each zip has train/ and test/. The last one is also used in the browser.
"""

import io
import re
import sys
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from sklearn.linear_model import LogisticRegression

import playground
from benchmarks.classroom import DRAWERS, keep_drawing
from benchmarks.common import header, megabytes, row
from benchmarks.stopwatch import per_second
from playground import paths
from playground.data import feature_store
from playground.experiment.backbones import PRETRAINED
from tests import chromium
from tests.browser.driving import button, go_to, panel, serving, switch_to
from tests.browser.wire import Visitor
from tests.importing.files import shape_photos, zipped

HEAT = "[...document.querySelectorAll('[data-panel=view] img')].map((each) => each.src).join()"


def pooled_and_linear(run):
    """Teachable Machine's method, with our MobileNet. It gets our validation photos too."""
    data = run.experiment.data
    rest, test = run.model._model.data_set.load(data, 0)

    def pooled(samples):
        keys = [feature_store.digest(each) for each in samples.inputs]
        found = feature_store.read(data.name, "mobilenet", keys)
        return np.stack([found[key][: PRETRAINED["mobilenet"].features[0]] for key in keys])

    head = LogisticRegression(max_iter=2000).fit(pooled(rest), rest.labels)
    return head.score(pooled(test), test.labels)


def accuracies(files):
    header("Photos", "`photos`, median", "Seeds 0, 1, 2", "Pooled and linear")
    errors = []
    for file in files:
        runs = [playground.train("photos", file, seed=seed) for seed in range(3)]
        ours, theirs = [run.test_accuracy for run in runs], pooled_and_linear(runs[0])
        errors.append((1 - np.median(ours), 1 - theirs))
        seeds = ", ".join(f"{each:.1%}" for each in ours)
        row(file.stem, f"{np.median(ours):.1%}", seeds, f"{theirs:.1%}")
    row("Our errors, as a share of theirs", f"{np.divide(*np.mean(errors, axis=0)):.2f}", "", "")


def peak_megabytes(process, work):
    with ThreadPoolExecutor(1) as thread:
        done, memory = thread.submit(work), []
        while not done.done():
            memory.append(megabytes(process))
            time.sleep(1)
        done.result()
    return max(memory)


def many(count):
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "p.zip")).write_bytes(zipped(shape_photos(count, seed=count)))
        began = time.perf_counter()
        memory = peak_megabytes(psutil.Process(), lambda: playground.train("photos", file))
    row(
        f"{count:,} photos, from Python",
        "",
        f"{time.perf_counter() - began:.0f} s, {memory:.0f} MB",
    )


def by_class(file):
    """Of its training photos."""
    found = {}
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if match := re.fullmatch(r"train/(.+)/.+\.jpg", name):
                found.setdefault(match[1], []).append(archive.read(name))
    return [*found.values()]


def home_with_backbones(folder):
    downloads = Path(folder, "downloads")
    downloads.symlink_to(paths.folder("downloads"))
    return folder


def as_film(photos):
    frames = io.BytesIO()
    for each in photos:
        Image.open(io.BytesIO(each)).resize((640, 480)).save(frames, "JPEG")
    return frames.getvalue()


def in_the_browser(classes, folder):
    (film := Path(folder, "film.mjpeg")).write_bytes(as_film(classes[0]))
    with sync_playwright() as playwright, serving(home_with_backbones(folder)) as server:
        flags = [*chromium.FLAGS, *chromium.fake_camera(film)]
        page = playwright.chromium.launch(executable_path=chromium.find(), args=flags).new_page()
        page.goto(f"{server.url}/data")
        switch_to(page, "Collect photos")
        for count in 3, 4, 5:
            button(page, "Add a class").click()
            expect(page.locator("[data-card]")).to_have_count(count)
            page.wait_for_timeout(2000)  # about as long as naming it takes
        began = time.perf_counter()
        for card, photos in zip(page.locator("[data-card]").all(), classes, strict=False):
            files = [{"name": "p.jpg", "mimeType": "image/jpeg", "buffer": each} for each in photos]
            card.locator("[type=file]").set_input_files(files)
        expect(page.get_by_text("150 photos, of which")).to_be_visible()
        button(page, "Train on this data").click()
        is_scored = "document.querySelector('.np-status')?.textContent.includes('test accuracy')"
        for what, target in ("From 150 photos on the cards to a score", 15), ("Training again", 1):
            button(page, "Train").click()
            began = began or time.perf_counter()
            page.wait_for_function(f"!{is_scored}", polling=10)
            page.wait_for_function(is_scored, polling=50)
            row(what, f"{target} s", f"{time.perf_counter() - began:.1f} s")
            began = page.wait_for_timeout(1500)
        go_to(page, "Draw")
        switch_to(page, "Camera")
        page.get_by_role("button", name="Switch the webcam on").click()
        expect(panel(page, "view")).to_contain_text("Evidence for")
        page.wait_for_timeout(3000)
        row("Answers with a heat map, each second", "5", f"{per_second(page, HEAT, 8):.1f}")


def learner(server, number, classes):
    """Sixty photos that nobody else has, shrunk as a browser does."""
    visitor = Visitor(server).join(server.code, f"learner {number}")
    for card, photos in zip(("first", "second"), classes, strict=False):
        for each in photos:
            Image.open(io.BytesIO(each)).resize((336, 336)).rotate(number).save(
                content := io.BytesIO(), "JPEG"
            )
            assert visitor.send_photo(content.getvalue(), card) == 204
    visitor.open("data").choose("Collect photos").press("Train on this data")
    tab = visitor.open().press("Train")
    while "test accuracy" not in tab.panels["status"]:
        assert not tab.follow().errors
        time.sleep(max(tab.seconds, 0.25))


def in_a_class(classes, folder, count=30):
    with (
        serving(home_with_backbones(folder), "--classroom", "--host", "127.0.0.1") as server,
        ThreadPoolExecutor(count + DRAWERS) as threads,
    ):
        pads = [Visitor(server).join(server.code, f"d{n}").open("draw") for n in range(DRAWERS)]
        for pad in pads:
            pad.draw([(170, 60), (170, 280)])
        done, began = threading.Event(), time.perf_counter()
        drawers = [threads.submit(keep_drawing, pad, done) for pad in pads]
        try:
            memory = peak_megabytes(
                psutil.Process(server.process.pid),
                lambda: [*threads.map(lambda n: learner(server, n, classes), range(count))],
            )
        finally:
            done.set()
        row("Thirty learners send 60 photos, and train", "", f"{time.perf_counter() - began:.0f} s")
        waits = np.concatenate([each.result()[0] for each in drawers])
        row("Meanwhile a drawing, 95th percentile", "1 s", f"{np.percentile(waits, 95):.2f} s")
        row("Their peak memory in all", "4 GB", f"{memory / 1000:.2f} GB")


if __name__ == "__main__":
    zips = [Path(each) for each in sys.argv[1:]]
    accuracies(zips)
    header("What", "Target", "Measured")
    for measure in in_the_browser, in_a_class:
        with tempfile.TemporaryDirectory() as temporary:
            measure(by_class(zips[-1]), temporary)
    many(500)
    many(5000)
