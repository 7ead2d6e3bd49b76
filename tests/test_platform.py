"""Starting, stopping and saving, on the computers that teachers have."""

import asyncio
import signal
import socket
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from distributed import LocalCluster

from playground import paths
from playground.errors import PlaygroundError
from playground.ui.server import operating_system
from playground.workers import rpc
from playground.workers.dask_executor import DaskExecutor
from playground.workers.process_executor import ProcessExecutor
from tests.browser.driving import Server, free_port, serving
from tests.support import command, wait_until

ROOT = Path(__file__).parents[1]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or resource limits")


@posix_only
def test_a_data_folder_has_one_server_until_that_is_killed(home, monkeypatch):
    opened = home.parent / "opened"
    browser = home.parent / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >"{opened}"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("DISPLAY", ":0")

    first = Server(home)
    try:
        second = command("--port", first.port)
        assert second.returncode == 0 and f"already running at {first.url}" in second.stdout
        assert opened.read_text().strip() == first.url

        line = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.headless=true"]
        line.append(f"--server.port={free_port()}")
        assert f"already running at {first.url}" in subprocess.check_output(line, text=True)

        clash = command("--classroom", "--port", first.port)
        assert clash.returncode == 1 and f"Port {first.port} is in use" in clash.stderr
        with serving(home, "--classroom", "--host", "127.0.0.1") as classroom:
            assert classroom.teacher_link in command("--classroom", "--no-browser").stdout
    finally:
        first.process.kill()
        first.process.wait()

    left = home / f".draft-{first.process.pid}-1-workspace.npz"
    left.touch()
    port = free_port()
    with subprocess.Popen([sys.executable, "-m", "playground", f"--port={port}"]) as again:
        try:
            wait_until(lambda: opened.read_text().strip() == f"http://127.0.0.1:{port}")
            wait_until(lambda: not left.exists())
        finally:
            again.kill()


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0"])
def test_a_port_is_not_free_while_either_address_has_it(address):
    with socket.create_server((address, 0)) as listener:
        port = listener.getsockname()[1]
        assert not operating_system.is_free(port)
    assert operating_system.is_free(port)


@posix_only
@pytest.mark.parametrize("library", ["numpy", "streamlit"])
def test_ctrl_c_during_start_up_gives_no_traceback(home, library):
    line = [sys.executable, "-X", "importtime", "-m", "playground", f"--port={free_port()}"]
    with subprocess.Popen([*line, "--no-browser"], stderr=subprocess.PIPE, text=True) as process:
        next(each for each in process.stderr if f" {library}." in each)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode in (130, -signal.SIGINT)


@posix_only
@pytest.mark.parametrize(("hard", "raised"), [(1024, 1024), (256, 256)])
def test_the_open_file_limit_is_raised_as_far_as_allowed(hard, raised):
    script = (
        "from resource import *; from playground.ui.server.operating_system import prepare; "
        f"setrlimit(RLIMIT_NOFILE, (256, {hard})); prepare(); print(getrlimit(RLIMIT_NOFILE)[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) == raised


def test_a_client_that_leaves_while_accepted_does_not_end_the_listening():
    gone, broken = OSError(), OSError()
    gone.winerror, broken.winerror = 64, 10038
    outcomes = [gone, gone, "client", broken]

    async def accept():
        if isinstance(outcome := outcomes.pop(0), OSError):
            raise outcome
        return outcome

    async def listen():
        assert await operating_system.outlasting_resets(accept)() == "client"
        with pytest.raises(OSError):
            await operating_system.outlasting_resets(accept)()

    asyncio.run(listen())


def test_a_missing_visual_c_library_is_explained(tmp_path, monkeypatch):
    (tmp_path / "keras.py").write_text("raise ImportError(\"Could not find 'msvcp140_1.dll'\")")
    monkeypatch.syspath_prepend(tmp_path)
    with ProcessExecutor("dll") as worker, pytest.raises(PlaygroundError, match="Redistributable"):
        worker.call(rpc.devices)


def test_a_cluster_says_when_it_has_no_workers_or_only_paused_ones():
    place = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=0, processes=False, memory_limit="1MB", **place) as cluster,
        DaskExecutor(cluster.scheduler_address) as executor,
    ):
        assert "has no workers" in str(executor.problem)
        cluster.scale(1)
        wait_until(lambda: "--memory-limit" in str(executor.problem))


def test_a_data_folder_that_cannot_be_made_is_one_line(home):
    home.write_text("a file in its place")
    result = command("--no-browser")
    assert result.returncode == 1 and result.stderr.startswith("Cannot make the data folder")
    assert result.stderr.count("\n") == 1


def test_only_the_drafts_of_dead_processes_are_removed(home):
    target = paths.folder("runs/one") / "state.npz"
    script = (
        "import sys, pathlib; from playground.paths import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as draft:\n"
        "    draft.touch(); print(draft, flush=True); sys.stdin.read()"
    )
    line, pipes = (
        [sys.executable, "-c", script, target],
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True},
    )
    with subprocess.Popen(line, **pipes) as writer:
        left = Path(writer.stdout.readline().strip())
        paths.remove_abandoned_drafts()
        assert left.exists()
        writer.kill()
    theirs = target.with_name(".draft-of-my-essay")
    theirs.touch()
    with paths.replacing(target) as draft:
        draft.touch()
    assert set(target.parent.iterdir()) == {target, theirs}


def test_a_save_does_not_bring_back_a_deleted_folder(tmp_path):
    with pytest.raises(FileNotFoundError), paths.replacing(tmp_path / "gone" / "file") as draft:
        draft.write_text("late")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("refusals", "content"), [(3, "new"), (99, "old")])
def test_a_save_waits_for_a_while_if_windows_holds_the_file(
    tmp_path, monkeypatch, refusals, content
):
    target, replace, tries = tmp_path / "file", Path.replace, iter(range(100))
    target.write_text("old")

    def held(source, destination):
        if next(tries) < refusals:
            raise PermissionError
        replace(source, destination)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(paths, "RETRY_SECONDS", [0] * 5)
    with (
        pytest.raises(PermissionError) if content == "old" else nullcontext(),
        paths.replacing(target) as draft,
    ):
        draft.write_text("new")
    assert target.read_text() == content and list(tmp_path.iterdir()) == [target]
