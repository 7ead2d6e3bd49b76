"""What the benchmarks share: calling the command line, and printing tables for the docs."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path


def playground(*arguments):
    command = [sys.executable, "-m", "playground", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def machine():
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return (
        f"{os.cpu_count()} cores of {names[0] if names else platform.processor()}, "
        f"Python {platform.python_version()}, Keras {version('keras')}"
    )


def header(*cells):
    print(f"\n{machine()}\n")
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


# Runs made by a benchmark should not turn up among the user's own.
_home = tempfile.TemporaryDirectory(prefix="playground-benchmarks-")
os.environ["PLAYGROUND_HOME"] = _home.name
