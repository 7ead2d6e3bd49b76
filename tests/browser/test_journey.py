import re
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser.driving import (
    SEVEN,
    button,
    clear_pad,
    click_cell,
    go_to,
    pad,
    panel,
    select,
    serving,
    stroke,
    switch_to,
    type_over,
)
from tests.support import small, wait_until


def test_a_newcomer_trains_looks_inside_evaluates_and_draws(server, new_page):
    page = new_page()
    page.goto(server.url)
    select(page, "Recipe", "small-cnn")
    type_over(page.get_by_role("spinbutton", name="Epochs"), "5")  # time enough to pause it
    button(page, "Train").click()
    expect(panel(page, "status")).to_contain_text("samples a second")
    for part in button(page, "Train"), panel(page, "diagram"), panel(page, "loss"):
        expect(part).to_be_in_viewport(ratio=1)
    button(page, "Pause").click()
    expect(panel(page, "status")).to_contain_text("Paused")
    page.reload()
    button(page, "Resume").click()
    expect(panel(page, "status")).to_contain_text(re.compile(r"Finished · test accuracy 99\.\d\d%"))

    go_to(page, "Evaluate")
    expect(panel(page, "summary")).to_contain_text("10,000 test samples")
    click_cell(page, 4, 4)
    expect(panel(page, "right")).to_contain_text("Labelled 4, predicted 4")
    panel(page, "right").locator("button").first.click()
    expect(panel(page, "subject")).to_contain_text("It is labelled 4")
    expect(panel(page, "overview").locator('.np-tiles [data-pick^="layer2:"]')).to_have_count(32)

    go_to(page, "Draw")
    clear_pad(page)
    stroke(page, SEVEN)
    expect(page.get_by_text("Prediction: 7")).to_be_visible()
    panel(page, "view").locator("button").click()
    expect(panel(page, "subject")).to_contain_text("The network says 7")
    go_to(page, "Draw")
    stroke(page, [(0.9, 0.2), (0.9, 0.85)])
    expect(page.get_by_text("Prediction: 71")).to_be_visible()
    button(page, "Undo").click()
    expect(page.get_by_text("Prediction: 7", exact=True)).to_be_visible()
    button(page, "Clear").click()
    expect(page.get_by_text("Prediction:")).to_have_count(0)


def test_live_curves_keep_their_zoom_and_the_boundary_moves(server, new_page):
    page = new_page()
    page.goto(server.link(small(data={"name": "moons"}, epochs=300)))
    select(page, "Slow motion", "Slowest")
    button(page, "Train").click()
    expect(panel(page, "status")).to_contain_text("of 300 · step")
    expect(panel(page, "status")).to_contain_text("samples a second")
    chart = panel(page, "loss").element_handle()
    box = panel(page, "loss").locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 90, box["y"] + 120, steps=8)
    page.mouse.up()
    zoomed = wait_until(
        lambda: chart.evaluate("c => c.layout.xaxis.range[1] < 200 && c.layout.xaxis.range")
    )
    points = chart.evaluate("c => c.data[2].x.length")
    boundary = panel(page, "preview").locator("image")
    expect(boundary).not_to_have_attribute("href", boundary.get_attribute("href"))
    page.wait_for_function("([c, n]) => c.data[2].x.length > n + 5", arg=[chart, points])
    assert chart.evaluate("c => c.isConnected && c.layout.xaxis.range") == zoomed
    button(page, "Stop").click()
    expect(panel(page, "status")).to_contain_text("Stopped")


def test_a_copied_address_carries_an_edited_network(server, new_page):
    page = new_page()
    page.goto(server.link(small()))
    panel(page, "diagram").get_by_text("Dense 16").click()
    type_over(page.get_by_role("spinbutton", name="Units"), "77")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("units=77"))
    copied = page.url
    select(page, "Recipe", "lenet")
    expect(panel(page, "diagram")).to_contain_text("Dense 500")
    other = new_page()
    other.goto(copied)
    expect(panel(other, "diagram")).to_contain_text("Dense 77")


def test_a_late_message_from_the_browser_does_not_undo_a_change(server, new_page):
    page, held = new_page(), []

    def delay(socket):
        server_side = socket.connect_to_server()
        server_side.on_message(
            lambda message: held.append((socket, message)) if held else socket.send(message)
        )

    page.route_web_socket(re.compile("stream"), delay)
    page.goto(server.link(small(epochs=7)))
    expect(panel(page, "diagram")).to_contain_text("Dense 16")
    held.append(None)  # from here on, the browser hears nothing, and keeps its old values
    select(page, "Recipe", "lenet")
    page.wait_for_timeout(1000)
    page.get_by_text("Log scale").click()
    page.wait_for_timeout(1000)
    other = new_page()
    other.goto(server.url)
    expect(panel(other, "diagram")).to_contain_text("Dense 500")
    expect(other.get_by_role("spinbutton", name="Epochs")).to_have_value("3")
    other.get_by_text("Log scale").click()


def test_a_finger_draws_on_a_phone_without_scrolling_the_page(server, new_page):
    page = new_page(viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True)
    page.goto(f"{server.url}/draw")
    select(page, "Run", "reader")
    clear_pad(page)
    pad(page).hover()
    box, screen = pad(page).bounding_box(), page.context.new_cdp_session(page)
    assert box["x"] + box["width"] <= 390
    for number, (x, y) in enumerate(reversed(SEVEN)):  # upwards, which would scroll the page down
        finger = [{"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}]
        for kind in ["touchMove" if number else "touchStart", "touchMove"]:
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": finger})
            finger[0]["x"] += 1
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.get_by_text("Prediction: 7")).to_be_in_viewport()
    assert pad(page).bounding_box() == box


def test_the_map_shows_a_sample_under_the_pointer_and_opens_it(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/evaluate")
    select(page, "Run", "reader")
    switch_to(page, "Map")
    panel(page, "map").locator(".trace").nth(3).locator(".point").first.hover(force=True)
    expect(page.locator(".np-peek")).to_be_visible()
    page.mouse.down()
    page.mouse.up()
    expect(panel(page, "subject")).to_contain_text("It is labelled")


def test_the_server_stays_local_and_without_keras(server):
    web = psutil.Process(server.process.pid)
    sockets = [each for process in (web, *web.children()) for each in process.net_connections()]
    assert {address.ip for each in sockets for address in (each.laddr, each.raddr) if address} == {
        "127.0.0.1"
    }
    if hasattr(web, "memory_maps"):
        assert not [each for each in web.memory_maps() if "tensorflow" in Path(each.path).name]
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("GET", "/", headers={"Host": "other.invalid"})
        response = connection.getresponse()
        assert response.status == 403 and b"--classroom" in response.read()
    with pytest.raises(InvalidStatus):
        connect(
            f"ws://127.0.0.1:{server.port}/_stcore/stream",
            origin="http://other.invalid",
            proxy=None,
        )


def test_ctrl_c_leaves_no_process_behind(tmp_path):
    with serving(tmp_path) as server:
        workers = wait_until(psutil.Process(server.process.pid).children)
    assert not any(worker.is_running() for worker in workers)
