"""Chromium's fake webcam plays pictures of a star."""

import re

import pytest
from playwright.sync_api import expect

import playground
from tests import chromium
from tests.browser.driving import (
    button,
    go_to,
    panel,
    serving,
    switch_to,
    type_over,
    watched,
)
from tests.browser.wire import Visitor
from tests.importing.files import shape_photos


@pytest.fixture
def filming(browser, tmp_path):
    frames = [each for name, each in shape_photos(40, seed=3).items() if "star" in name]
    (tmp_path / "stars.mjpeg").write_bytes(b"".join(frames))
    flags = [*chromium.FLAGS, *chromium.fake_camera(tmp_path / "stars.mjpeg")]
    with browser.browser_type.launch(executable_path=chromium.find(), args=flags) as own:
        faults = []
        yield watched(own.new_page(viewport={"width": 1366, "height": 768}), faults)
        assert not faults


def test_from_files_and_the_webcam_to_a_live_answer(backbones, home, filming):
    playground.download_backbones(backbones)
    with serving(home) as server:
        (page := filming).goto(f"{server.url}/data")
        switch_to(page, "Collect photos")
        stars, triangles = (page.locator("[data-card]").nth(n) for n in (0, 1))
        for card, name in (stars, "star"), (triangles, "triangle"):
            type_over(card.get_by_role("textbox"), name)
            page.keyboard.press("Enter")
            expect(card).to_have_attribute("aria-label", f"Class {name}")
        files = [
            {"name": name.replace("/", ""), "mimeType": "image/jpeg", "buffer": content}
            for name, content in (shape_photos(40) | {"triangle/bad.jpg": b"no"}).items()
            if "triangle" in name
        ]
        triangles.locator("[type=file]").set_input_files(files)
        expect(triangles).to_contain_text("20 photos")
        expect(page.get_by_text("trianglebad.jpg was not added")).to_be_visible()

        for take in 1, 2, 3, 4:
            stars.get_by_text("Hold to film").hover()
            page.mouse.down()
            expect(stars.locator(".np-burst")).to_have_count(take)
            expect(stars.locator(".np-burst").first).to_have_text(re.compile(r"^([6-9]|\d\d) "))
            page.mouse.up()
        button(page, "Train on this data").click()
        button(page, "Train").click()
        expect(panel(page, "status")).to_contain_text("test accuracy")

        go_to(page, "Draw")
        switch_to(page, "Camera")
        page.get_by_role("button", name="Switch the webcam on").click()
        expect(page.get_by_text("Evidence for star")).to_be_visible()
        shown = panel(page, "view").locator("img").first
        expect(shown).not_to_have_attribute("src", shown.get_attribute("src"))


def test_a_learners_photos_are_their_own(tmp_path):
    with serving(tmp_path, "--classroom", "--host", "127.0.0.1") as server:
        ada, bob = (Visitor(server).join(server.code, name) for name in ("Ada", "Bob"))
        (content,) = shape_photos(1).values()
        assert Visitor(server).send_photo(content, "first") >= 300
        assert ada.send_photo(content, "first") == 204
        (file,) = tmp_path.rglob("*.jpg")
        asked = (each.fetch(f"/photos/{file.stem}", method="HEAD") for each in (ada, bob))
        assert [status for status, _, _ in asked] == [200, 404]
