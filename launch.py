"""What `run` and `run.cmd` do: install into a virtual environment where needed, then start.

    run [ARGS]        calls `playground ARGS`
    run test [ARGS]   also installs what the tests need, and runs them

Nothing is installed yet and any Python 3 may be running this, so it uses the standard library only.
"""

from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
IS_WINDOWS = sys.platform == "win32"
VERSIONS = ("3.13", "3.12", "3.11", "3.14")  # those that TensorFlow has wheels for
IS_SUITABLE = (
    f"import sys; sys.exit(sys.maxsize < 2**32 or '%d.%d' % sys.version_info[:2] not in {VERSIONS})"
)
# A path on Windows has 259 characters at most, and TensorFlow's files take 182 of them.
LONGEST_VENV_PATH = 70


def venv_folder() -> Path:
    beside = ROOT / ".venv"
    if IS_WINDOWS and len(str(beside)) > LONGEST_VENV_PATH:
        return Path.home() / ".neural-playground" / digest(os.fsencode(ROOT))[:8]
    return beside


def python_in(venv: Path) -> str:
    return str(venv / ("Scripts/python.exe" if IS_WINDOWS else "bin/python"))


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def succeeds(*command: str, quietly: bool = False) -> bool:
    """Its output stays off standard output, which may be for `--json`."""
    output = subprocess.DEVNULL if quietly else sys.stderr
    try:
        return subprocess.call(command, stdout=output, stderr=output) == 0
    except OSError:
        return False


def find_python() -> list[str]:
    others = [["py", f"-{each}"] if IS_WINDOWS else [f"python{each}"] for each in VERSIONS]
    for python in [[sys.executable], *others]:
        if succeeds(*python, "-c", IS_SUITABLE, quietly=True):
            return python
    sys.exit(
        "Neural Playground needs a 64-bit Python 3.11 to 3.14, and found none. "
        "Install one from python.org, and try again."
    )


def install(venv: Path, name: str, extras: str = "") -> None:
    """Once, and again when the dependencies change or the folder moves."""
    requirements, stamp = ROOT / "requirements.txt", venv / f"installed-{name}"
    declared = (ROOT / "pyproject.toml").read_bytes() + requirements.read_bytes()
    wanted, python = digest(os.fsencode(ROOT) + declared), python_in(venv)
    if stamp.exists() and stamp.read_bytes() == wanted.encode() and Path(python).exists():
        return
    print(f"Installing into {venv}. This happens once, and takes a few minutes.", file=sys.stderr)
    has_pip = succeeds(python, "-m", "pip", "--version", quietly=True)
    if not has_pip and not succeeds(*find_python(), "-m", "venv", "--clear", str(venv)):
        sys.exit(f"Could not make {venv}. On Debian or Ubuntu, install the package python3-venv.")
    packages = ["-r", str(requirements), "-e", f"{ROOT}{extras}"]
    if not succeeds(python, "-m", "pip", "install", "--quiet", *packages):
        sys.exit(
            "The install failed, as pip says above. Check the network and the disk, and try "
            "again. docs/installing.md lists the computers that it can install on."
        )
    stamp.write_bytes(wanted.encode())


def become(*command: str) -> NoReturn:
    if not IS_WINDOWS:
        os.execv(command[0], command)
    # There, exec would give the prompt back at once. So wait, and leave Ctrl-C to the command.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    sys.exit(subprocess.call(command))


def main(arguments: list[str]) -> None:
    venv = venv_folder()
    python = python_in(venv)
    install(venv, "app")
    if arguments[:1] != ["test"]:
        become(python, "-P", "-m", "playground", *arguments)
    install(venv, "test", "[test]")
    os.chdir(ROOT)
    subprocess.call([python, "-m", "tests.chromium"])
    become(python, "-m", "pytest", "-n", "2", "--dist", "loadgroup", *arguments[1:])


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it with no traceback
    main(sys.argv[1:])
