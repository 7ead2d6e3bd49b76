import json
import shutil
import sys
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from playground.ui.server import resources
from playground.ui.state.storage import Belongings
from playground.ui.state.user_state import Workspace, workspace, workspaces
from tests.support import wait_until

ROOT = Path(__file__).parents[2]


class App:
    """AppTest, with widgets found by label and our own components by key."""

    def __init__(self, script, query=None):
        sys.modules.pop("streamlit_drawable_canvas", None)  # it registers with one runtime only
        self.test = AppTest.from_file(script, default_timeout=90)
        self.test.query_params.update(query or {})
        self.refresh()

    def refresh(self):
        self.test.run()
        assert not self.test.exception, self.test.exception[0].message
        return self

    def open(self, page):
        self.test.switch_page(f"pages/{page}.py")
        return self.refresh()

    def widget(self, label):
        (found,) = (
            each
            for each in self.test
            if getattr(each, "label", None) == label and hasattr(each, "set_value")
        )
        return found

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.refresh()

    def press(self, label):
        return self.set(label, True)

    def choose(self, **choices):
        workspace().choices.update({key.replace("_", "-"): value for key, value in choices.items()})
        return self.refresh()

    def panel(self, key):
        data = (json.loads(each.proto.json) for each in self.test.get("bidi_component"))
        return next(each["content"] for each in data if each.get("panel") == key)

    def train(self):
        self.press("Train")
        wait_until(lambda: workspace().run.is_over)
        self.refresh()
        return workspace().run


@pytest.fixture(scope="package")
def script(tmp_path_factory):
    # AppTest runs a script, and st.App does not call main() until it is served.
    folder = tmp_path_factory.mktemp("app")
    shutil.copytree(ROOT / "pages", folder / "pages")
    (folder / "app.py").write_text((ROOT / "app.py").read_text(encoding="utf-8") + "\nmain()\n")
    yield str(folder / "app.py")
    resources.workshop().close()


@pytest.fixture
def open_app(script, monkeypatch):
    # Other tests import Keras, and Streamlit would then reset it after every run.
    monkeypatch.setattr(
        "streamlit.runtime.scriptrunner.script_runner._clean_problem_modules", lambda: None
    )
    workspaces[""] = Workspace(workspace().lab, None, Belongings())  # as on the first day
    return lambda query=None: App(script, query)
