"""What the benchmarks share: calling the command line, and printing tables for the docs."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import psutil


def playground(*arguments, checkout=None):
    command = [sys.executable, "-m", "playground", *map(str, arguments), "--json"]
    home = {"PLAYGROUND_HOME": f"{_home.name}/other"} if checkout else {}
    return json.loads(subprocess.check_output(command, cwd=checkout, env=os.environ | home))


def machine():
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return (
        f"{os.cpu_count()} cores of {names[0] if names else platform.processor()} "
        f"{'with' if any('avx512_bf16' in line for line in lines) else 'without'} bfloat16, "
        f"Python {platform.python_version()}, Keras {version('keras')}"
    )


def megabytes(process):
    """Of a process and its children, with the pages that they share counted once (Linux's PSS)."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            usage = each.memory_full_info()
            total += getattr(usage, "pss", usage.rss)
    return total / 1e6


def header(*cells):
    print(f"\n{machine()}\n")
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


# Runs made by a benchmark should not turn up among the user's own.
_home = tempfile.TemporaryDirectory(prefix="playground-benchmarks-")
os.environ["PLAYGROUND_HOME"] = _home.name
