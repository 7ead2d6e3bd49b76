from playwright.sync_api import expect

from tests.browser.driving import button, go_to, panel, type_over
from tests.importing.files import CARS


def test_from_a_spreadsheet_to_an_answer_that_follows_the_slider(server, new_page, tmp_path):
    page = new_page()
    CARS.to_csv(tmp_path / "cars.csv", index=False)
    page.goto(f"{server.url}/data")
    page.get_by_role("radio", name="Add from files").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "cars.csv")
    page.get_by_label("Role of mpg").select_option("label")
    expect(page.get_by_text("mpg is a number from 9 to 46.6")).to_be_visible()
    button(page, "Train on this data").click()
    button(page, "Train").click()
    expect(panel(page, "status")).to_contain_text("test RMSE")

    go_to(page, "Draw")
    slider, box = (page.get_by_role(role, name="weight") for role in ("slider", "spinbutton"))
    slider.hover(position={"x": 8, "y": 8})
    page.mouse.down()
    page.mouse.move(1300, 400, steps=10)  # and the button stays down
    expect(panel(page, "effects")).to_contain_text(f"weight = {slider.get_attribute('max')}")
    expect(box).to_have_value(slider.get_attribute("max"))
    page.mouse.up()
    type_over(box, "2345")
    page.get_by_role("combobox", name="origin").select_option("(not known)")
    expect(panel(page, "effects")).to_contain_text("origin is missing")
    expect(slider).to_have_value("2350")

    other = new_page()
    other.goto(f"{server.url}/draw")
    expect(other.get_by_role("spinbutton", name="weight")).to_have_value("2345")
