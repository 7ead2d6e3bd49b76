"""Typing key by key, double clicks, two windows, and a server that is killed under open pages."""

import re

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from playground.runs.store import Store
from tests.browser.driving import (
    SEVEN,
    Server,
    button,
    clear_pad,
    double_click,
    go_to,
    panel,
    run_picker,
    stroke,
    switch_to,
    type_over,
)
from tests.support import small, wait_until

ENDLESS = small(epochs=5000)


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """The last one is running."""
    started = [Server(tmp_path_factory.mktemp("home"))]
    yield started
    started[-1].stop()


def box(page, label):
    return page.get_by_test_id("stSidebar").get_by_role("textbox", name=label, exact=True)


def test_typed_numbers_arrive_whole_and_a_double_click_counts_once(servers, new_page):
    server, page = servers[-1], new_page()
    page.goto(server.link(ENDLESS))
    type_over(box(page, "Learning rate"), "0.015")
    type_over(box(page, "Batch size"), "320")
    double_click(button(page, "Train"))  # which is also what leaves the box
    expect(panel(page, "status")).to_contain_text("samples a second")
    store = Store(server.home / "runs")
    (run,) = store.summaries()
    assert store.load(run.id).experiment == small(epochs=5000, learning_rate=0.015, batch_size=320)

    type_over(box(page, "Learning rate"), "0,003")
    page.keyboard.press("Enter")
    expect(panel(page, "loss")).to_contain_text("rate 0.003")
    page.get_by_role("button", name="Usual values for Learning rate").click()
    page.get_by_role("menuitem", name="0.001", exact=True).click()
    expect(box(page, "Learning rate")).to_have_value("0.001")

    double_click(button(page, "Pause"), gap_ms=400)  # Resume is there by the second
    expect(panel(page, "status")).to_contain_text("Paused")
    step = int(re.search(r"step ([\d,]+)", panel(page, "status").inner_text())[1].replace(",", ""))
    double_click(button(page, "Step"))
    expect(panel(page, "status")).to_contain_text(f"step {step + 2:,} of")
    assert set(store.load(run.id).rate_changes.values()) <= {0.003, 0.001}


def test_a_double_click_removes_one_drawing_and_that_can_be_undone(servers, new_page):
    page = new_page()
    page.goto(f"{servers[-1].url}/data")
    switch_to(page, "Draw your own")
    type_over(page.get_by_role("textbox", name="This is a"), "seven")
    drawings = panel(page, "sketches").locator("button")
    for count in 1, 2, 3:
        stroke(page, SEVEN)
        expect(button(page, "Add the drawing")).to_be_enabled()
        double_click(button(page, "Add the drawing"))
        expect(drawings).to_have_count(count)
    double_click(drawings.first, gap_ms=400)
    expect(drawings).to_have_count(2)
    button(page, "Put it back").click()
    expect(drawings).to_have_count(3)


def test_two_windows_show_one_experiment_and_the_list_follows_its_runs(servers, new_page):
    server, one, other = servers[-1], new_page(), new_page()
    one.goto(server.link(ENDLESS))
    button(one, "Train").wait_for()
    other.goto(server.url)
    type_over(one.get_by_role("spinbutton", name="Epochs"), "40")
    one.keyboard.press("Enter")
    expect(other.get_by_role("spinbutton", name="Epochs")).to_have_value("40")
    go_to(other, "Runs")
    button(one, "Train").click()
    expect(panel(one, "status")).to_contain_text("Finished")
    expect(other.get_by_test_id("glide-cell-3-0")).to_have_text("Finished")


def test_after_a_kill_open_pages_are_true_and_nothing_is_lost(servers, new_page):
    server, train, draw = servers[-1], new_page(), new_page()
    train.goto(server.link(small(epochs=4000)))
    type_over(train.get_by_role("spinbutton", name="Epochs"), "4321")
    button(train, "Train").click()
    expect(panel(train, "status")).to_contain_text("samples a second")
    title = run_picker(train).input_value()
    draw.goto(f"{server.url}/draw")
    clear_pad(draw)
    switch_to(draw, "Layers")
    expect(draw.get_by_role("radio", name="Layers")).to_be_checked()
    wait_until(lambda: b'"view": "layers"' in (server.home / "workspace.npz").read_bytes())

    with draw.expect_event("load", timeout=60_000):
        servers.append(server.killed_and_restarted())
    expect(panel(train, "status")).to_contain_text("Paused")
    expect(train.get_by_role("spinbutton", name="Epochs")).to_have_value("4321")
    expect(run_picker(train)).to_have_value(title)
    expect(draw.get_by_role("radio", name="Layers")).to_be_checked()
    stroke(draw, SEVEN)
    expect(panel(draw, "answer")).to_contain_text("Prediction")
    button(train, "Stop").click()
    expect(panel(train, "status")).to_contain_text("Stopped")


def test_a_tab_that_reconnects_does_not_open_its_old_link_again(servers, new_page):
    """Streamlit does that by itself if a click was under way when the server went."""
    server, page = servers[-1], new_page()
    page.route(re.compile("/feed/"), lambda route: route.fulfill(body="{}"))  # so no reload
    is_armed, muted = [], []

    def relay(socket):
        def pass_on(sent):
            if socket not in muted:
                socket.send(sent)
            if is_armed and ForwardMsg.FromString(sent).session_status_changed.script_is_running:
                muted.append(socket)  # the page now waits for a run whose end never comes

        socket.connect_to_server().on_message(pass_on)

    page.route_web_socket(re.compile("stream"), relay)
    page.goto(server.link(small(epochs=11)))
    type_over(page.get_by_role("spinbutton", name="Epochs"), "12")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("epochs=12"))
    before = re.search(r"st-key-training-epochs\S+", page.content())[0]
    saved = server.home / "workspace.npz"
    wait_until(lambda: saved.exists() and b'"epochs": 12' in saved.read_bytes())
    is_armed.append(True)
    page.get_by_text("Log scale").click()
    wait_until(lambda: page.wait_for_timeout(50) or muted)
    is_armed.clear()
    servers.append(server.killed_and_restarted())
    expect(page.locator(f".{before}")).to_have_count(0)  # a new session has drawn it
    expect(page.locator("[class*=st-key-training-epochs]")).to_have_count(1)
    expect(page.get_by_role("spinbutton", name="Epochs")).to_have_value("12")
