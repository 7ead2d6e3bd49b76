import os
import tempfile

import pytest
from hypothesis import settings

from tests import chromium

# Before anything of ours is imported, so that no test touches the user's own data.
_home = tempfile.TemporaryDirectory(prefix="playground-tests-")
os.environ["PLAYGROUND_HOME"] = _home.name

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    if "PYTEST_XDIST_WORKER" in os.environ and hasattr(os, "nice"):
        os.nice(10)  # as low as a server's trainer, which the tests beside it would else starve


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server or a file stay in one process, in order."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(
            pytest.mark.xdist_group(folder if folder in ("browser", "pages") else item.path.name)
        )


def pytest_terminal_summary(terminalreporter):
    if not chromium.find():
        terminalreporter.write_sep("!", "NO CHROMIUM: THE BROWSER TESTS WERE SKIPPED", red=True)


def pytest_unconfigure():
    _home.cleanup()


@pytest.fixture(scope="session")
def worker():
    from playground.workers.process_executor import ProcessExecutor

    with ProcessExecutor("tests") as started:
        yield started


@pytest.fixture(scope="session")
def backbones():
    """The folder that holds the pretrained networks' weights."""
    import playground
    from playground import paths

    try:
        playground.download_backbones()
    except playground.PlaygroundError as error:
        pytest.skip(str(error))
    return paths.folder("downloads")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYGROUND_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
