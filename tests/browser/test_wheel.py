import subprocess
import sys
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driving import go_to, panel, serving


def test_the_wheel_serves_the_whole_app_from_anywhere(tmp_path, new_page):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")  # as the working folder, it comes before the checkout
    with serving(tmp_path / "home", cwd=tmp_path / "site") as server:
        page = new_page()
        page.goto(f"{server.url}/data")
        expect(panel(page, "numbers")).to_be_visible()
        go_to(page, "Inside")
        expect(panel(page, "subject")).to_contain_text("The network says 7")
        expect(page.get_by_text("Deploy")).to_have_count(0)  # so our Streamlit settings came too
