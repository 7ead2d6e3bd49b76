from playwright.sync_api import expect

from playground.experiment.recipes import recipes
from tests.browser.driving import button, go_to, panel, switch_to, type_over
from tests.support import small


def test_neurons_fit_the_screen_and_a_weight_can_be_typed_and_dragged(server, new_page):
    page = new_page()
    page.goto(server.link(recipes()["spirals"].experiment))
    page.get_by_role("button", name="Unit 3").last.press("Enter")
    box, slider = (page.get_by_role(role, name="Its value") for role in ("spinbutton", "slider"))
    for part in panel(page, "neurons"), panel(page, "preview"), panel(page, "loss"), slider:
        expect(part).to_be_in_viewport(ratio=0.98)
    boundary = panel(page, "preview").locator("image")
    before = boundary.get_attribute("href")
    type_over(box, "-12.25")
    expect(panel(page, "neuron")).to_contain_text("Bias: −12.2")
    expect(boundary).not_to_have_attribute("href", before)
    slider.hover(position={"x": 8, "y": 8})
    page.mouse.down()
    page.mouse.move(1300, 700, steps=10)  # and the button stays down
    expect(panel(page, "neuron")).to_contain_text("Bias: 10")
    page.mouse.up()
    expect(panel(page, "status")).to_contain_text("weights set by hand")


def test_a_weight_that_is_pointed_at_becomes_what_was_promised(server, new_page):
    page = new_page()
    page.goto(server.link(small([{"kind": "conv"}])))
    button(page, "Step").click()
    expect(panel(page, "status")).to_contain_text("step 1 of")
    go_to(page, "Inside")
    switch_to(page, "Gradient")
    switch_to(page, "The next batch")
    expect(panel(page, "causes")).to_contain_text("The next step makes it")
    page.locator("[data-point]").hover(position={"x": 3, "y": 3})
    expect(panel(page, "causes")).to_contain_text("row 1, column 1 of")
    update = page.locator("[data-new]")
    promised = update.get_attribute("data-new")
    button(page, "Step").dispatch_event("click")  # the pointer stays where it is
    expect(update).to_have_attribute("data-old", promised)
    switch_to(page, "Sums")
    expect(panel(page, "sums")).to_be_visible()
