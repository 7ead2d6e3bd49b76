import json
import sys

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from playground.runs.account import Account
from playground.ui.server import resources
from playground.ui.state.user_state import UserState
from tests.support import wait_until

SCRIPT = "from playground.ui.views.frame import main; main()"


class App:
    """AppTest, with widgets found by label and our own components by key."""

    def __init__(self, query=None):
        sys.modules.pop("streamlit_drawable_canvas", None)  # it registers with one runtime only
        self.test = AppTest.from_string(SCRIPT, default_timeout=90)
        self.test.query_params.update(query or {})
        self.refresh()

    @property
    def session(self):
        return self.test.session_state.session

    @property
    def state(self):
        return self.session.state

    def refresh(self):
        self.test.run()
        assert not self.test.exception, self.test.exception[0].stack_trace
        self.test._page_hash = calc_hash(self.state.last_page.value)  # an action may have left
        return self

    def open(self, page, **options):
        """AppTest's own switch_page knows only pages that are files."""
        self.test._page_hash = calc_hash(page)
        return self.choose(page, **options)

    def choose(self, page, **options):
        for name, value in options.items():
            setattr(getattr(self.state.options, page), name, value)
        return self.refresh()

    def widgets(self, label):
        return [
            each
            for each in self.test
            if getattr(each, "label", None) == label and hasattr(each, "set_value")
        ]

    def widget(self, label):
        """Of two with one label, the last: a popover's comes after the sidebar's."""
        return self.widgets(label)[-1]

    def set(self, label, value):
        self.widget(label).set_value(value)
        return self.refresh()

    def press(self, label):
        return self.set(label, True)

    @property
    def panels(self):
        data = (json.loads(each.proto.json) for each in self.test.get("bidi_component"))
        return {each["panel"]: each["content"] for each in data if "panel" in each}

    def panel(self, key):
        return self.panels[key]

    def pick(self, key, value):
        """A click in one of our own components, which AppTest cannot make."""
        self.session.clicks.append(lambda action=self.on_pick[f"panel-{key}"]: action(value))
        return self.refresh()

    @property
    def toasts(self):
        return " ".join(each.value.replace("\\", "") for each in self.test.toast)

    def rest(self):
        wait_until(lambda: not self.state.account.runs.active.drivers)
        return self.refresh()

    def train(self):
        return self.press("Train").rest().state.run


@pytest.fixture(scope="package")
def workers():
    yield resources.workers()
    resources.workers().close()


@pytest.fixture
def open_app(workers, monkeypatch, tmp_path):
    """As on the first day."""
    from playground.ui.widgets import components

    # Other tests import Keras, and Streamlit would then reset it after every run.
    monkeypatch.setattr(
        "streamlit.runtime.scriptrunner.script_runner._clean_problem_modules", lambda: None
    )
    App.on_pick, mount = {}, components.mount

    def noting(name, key, data, on_pick=None):
        App.on_pick[key] = on_pick
        mount(name, key, data, on_pick)

    monkeypatch.setattr(components, "mount", noting)
    state = resources.states[""] = UserState(Account(workers, tmp_path))
    state.options.train.slow_motion_of_points = 0
    yield App
    for driver in state.account.runs.active.drivers:
        state.account.runs.delete(driver.run.id)
