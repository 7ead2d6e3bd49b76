import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import launch

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
REQUIREMENTS = (ROOT / "requirements.txt").read_text()


def test_requirements_are_compiled_from_the_declared_dependencies():
    for requirement in map(Requirement, PROJECT["dependencies"]):
        pins = re.findall(rf"^{requirement.name}==([^\s;]+)", REQUIREMENTS, re.M)
        assert pins and all(pin in requirement.specifier for pin in pins), requirement
    assert "://" not in REQUIREMENTS


def test_the_launcher_takes_the_declared_pythons():
    versions = [f"3.{minor}" for minor in range(30)]
    assert set(SpecifierSet(PROJECT["requires-python"]).filter(versions)) == set(launch.VERSIONS)


def test_the_launcher_installs_once_and_again_when_the_requirements_change(tmp_path, monkeypatch):
    venv, installs, outcomes = tmp_path / ".venv", [], iter([False, True, True])
    python = Path(launch.python_in(venv))
    python.parent.mkdir(parents=True)
    for file in (python, tmp_path / "pyproject.toml", tmp_path / "requirements.txt"):
        file.touch()

    def succeeds(*command, quietly=False):
        if "install" not in command:
            return True
        installs.append(command)
        return next(outcomes)

    monkeypatch.setattr(launch, "ROOT", tmp_path)
    monkeypatch.setattr(launch, "succeeds", succeeds)
    with pytest.raises(SystemExit, match="The install failed"):
        launch.install(venv, "app")
    launch.install(venv, "app")
    launch.install(venv, "app")
    assert len(installs) == 2
    (tmp_path / "requirements.txt").write_text("six")
    launch.install(venv, "app")
    assert len(installs) == 3


def test_on_windows_a_deep_checkout_gets_an_environment_with_a_short_path(monkeypatch):
    monkeypatch.setattr(launch, "IS_WINDOWS", True)
    monkeypatch.setattr(Path, "home", lambda: Path("/Users/teacher"))
    folders = []
    for root in ("/short", "/a" * 40, "/b" * 40):
        monkeypatch.setattr(launch, "ROOT", Path(root))
        folders.append(launch.venv_folder())
    assert folders[0] == Path("/short/.venv") and len(set(folders)) == 3
    assert all(len(str(each)) <= launch.LONGEST_VENV_PATH for each in folders)


def test_the_windows_launcher_has_windows_line_ends():
    content = (ROOT / "run.cmd").read_bytes()
    assert content.count(b"\r\n") == content.count(b"\n") > 0
