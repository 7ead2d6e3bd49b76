from playwright.sync_api import expect

from tests.browser.driving import (
    button,
    clear_pad,
    go_to,
    panel,
    select,
    stroke,
    switch_to,
    type_over,
)


def test_shapes_drawn_in_the_browser_are_learned_and_then_recognised(server, new_page):
    shapes = {
        "tick": [(0.2, 0.5), (0.4, 0.8), (0.8, 0.2)],
        "roof": [(0.2, 0.7), (0.5, 0.3), (0.8, 0.7)],
    }
    page = new_page()
    page.goto(f"{server.url}/data")
    switch_to(page, "Draw your own")
    clear_pad(page)
    drawn = 0
    for name, points in shapes.items():
        type_over(page.get_by_role("textbox", name="This is a"), name)
        for n in range(4):
            stroke(page, [(x, y + (x - 0.5) * n / 15) for x, y in points])
            button(page, "Add the drawing").click()
            drawn += 1
            expect(panel(page, "sketches").locator("img")).to_have_count(drawn)
    button(page, "Train on this data").click()
    button(page, "Train").click()
    expect(panel(page, "status")).to_contain_text("test accuracy 100.00%")
    go_to(page, "Draw")
    expect(panel(page, "answer")).to_contain_text("Draw one of its classes")
    stroke(page, shapes["roof"])
    expect(page.get_by_text("Prediction: roof")).to_be_visible()
    button(page, "Clear").click()


def test_points_clicked_onto_the_plane_get_a_boundary(server, new_page):
    page = new_page()
    page.goto(f"{server.url}/data")
    switch_to(page, "Click points")
    plane = panel(page, "clicked").locator("svg")
    for count, (name, x) in enumerate([("A", 80), ("B", 380)], start=1):
        switch_to(page, name)
        expect(page.get_by_role("radio", name=name, exact=True)).to_be_checked()
        plane.click(position={"x": x, "y": 200})
        expect(plane.locator("path")).to_have_count(2 * count)
    button(page, "Train on this data").click()
    expect(panel(page, "neurons")).to_contain_text("Dense 16")
    button(page, "Train").click()
    expect(panel(page, "preview").locator("image")).to_be_visible()
    select(page, "Slow motion", "Full speed")
    expect(panel(page, "status")).to_contain_text("test accuracy 100.00%")
