"""axe-core, on what we draw. Streamlit's own widgets are not ours to mend."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import SEVEN, button, clear_pad, go_to, panel, stroke, switch_to
from tests.support import npm_file, small

VIEWS = {
    "Inside": {"Sums": "sums", "Weights": "histogram", "Why this answer": "detail"},
    "Evaluate": {"Mistakes": "left", "Confusion": "left-chart"},
    "Draw": {"Layers": "view", "Steps": "view"},
    "Filters": {"Convolution": "sums"},
    "Data": {"Click points": "clicked", "Look": "numbers"},
}
SERIOUS = """async (scope) => (await axe.run(scope, { resultTypes: ["violations"] })).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 150)}`)"""


@pytest.fixture(scope="module")
def axe(request):
    return npm_file(request.config.cache, "axe-core@4.10.3", "axe.min.js").decode()


def test_nothing_serious_in_light_or_dark_and_a_keyboard_is_enough(server, new_page, axe):
    page, found = new_page(), []
    page.goto(server.link(small([{"kind": "conv", "filters": 4}, {"kind": "dense"}])))
    page.evaluate(axe)

    def audit(where):
        for scheme in "dark", "light":
            page.emulate_media(color_scheme=scheme)
            page.wait_for_timeout(150)
            found.extend(
                f"{where}, {scheme}: {each}" for each in page.evaluate(SERIOUS, "[data-panel]")
            )

    def tab_to(control):
        for _ in range(80):
            if control.evaluate("each => each === document.activeElement"):
                return page.keyboard.press("Enter")
            page.keyboard.press("Tab")
        pytest.fail("the Tab key never got there")

    tab_to(button(page, "Train"))
    expect(panel(page, "status")).to_contain_text("Finished")
    audit("Train")
    tab_to(panel(page, "diagram").locator("button").first)
    expect(page.get_by_role("spinbutton", name="Filters")).to_be_visible()
    for title, views in VIEWS.items():
        go_to(page, title)
        if title == "Draw":
            clear_pad(page)
            stroke(page, SEVEN)
            expect(page.get_by_text("Prediction:")).to_be_visible()
        for view, key in views.items():
            switch_to(page, view)
            expect(panel(page, key).locator("*").first).to_be_attached()
            audit(f"{title}, {view}")
    assert not found
