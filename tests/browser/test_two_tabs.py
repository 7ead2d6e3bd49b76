import pytest
from playwright.sync_api import expect

from tests.browser.driving import SEVEN, button, clear_pad, go_to, panel, serving, stroke
from tests.support import small


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its own, since tabs take up the run and the views that other tests have left."""
    with serving(tmp_path_factory.mktemp("home")) as started:
        yield started


def test_a_drawing_reaches_the_other_tab_and_then_both_come_to_rest(server, new_page):
    one, other = new_page(), new_page()
    sent = []
    for page in one, other:
        page.on(
            "websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame))
        )
        page.goto(f"{server.url}/draw")
        clear_pad(page)
    stroke(one, SEVEN)
    expect(panel(other, "answer")).to_contain_text("Prediction")
    one.wait_for_timeout(1500)
    count = len(sent)
    one.wait_for_timeout(1500)
    assert len(sent) == count > 0
    button(other, "Clear").click()
    expect(panel(one, "answer")).to_contain_text("Draw a digit")


def test_ticks_and_deletions_reach_the_other_tab(server, new_page):
    one, other = new_page(), new_page()
    one.goto(server.link(small()))
    button(one, "Train").click()
    expect(panel(one, "status")).to_contain_text("Finished")
    go_to(one, "Runs")
    other.goto(f"{server.url}/runs")
    total = other.get_by_text("Tick one to open").inner_text()
    one.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 52})
    expect(panel(other, "overlay")).to_be_visible()
    one.get_by_test_id("stPopoverButton").filter(has_text="Delete").click()
    button(one, "Delete for good").click()
    expect(other.get_by_text(total)).to_have_count(0)
    expect(panel(other, "overlay")).to_have_count(0)
