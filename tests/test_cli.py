import json
import resource
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import psutil
import pytest

from playground.experiment.recipes import recipes
from playground.experiment.serialization import to_toml
from playground.runs.run import Run
from playground.runs.store import Store
from tests.pictures import on_paper, written
from tests.support import command, small, wait_until


def test_recipes_lists_them_all():
    assert set(recipes()) <= set(command("recipes").stdout.split())


def test_a_trained_model_scores_the_same_from_its_file(tmp_path):
    (tmp_path / "mine.toml").write_text(to_toml(small()))
    done = command(
        "train", "mine.toml", "--epochs", 8, "--seed", 3, "--out", "m.keras", "--json", cwd=tmp_path
    )
    result = json.loads(done.stdout)
    assert result["test_accuracy"] > 0.9 and result["device"] in ("CPU", "GPU")
    assert result["samples_per_second"] * result["train_seconds"] == pytest.approx(8 * 1257)
    scored = json.loads(command("evaluate", tmp_path / "m.keras", "digits", "--json").stdout)
    assert (
        scored["accuracy"]
        == result["test_accuracy"]
        == np.trace(scored["confusion"]) / scored["count"]
    )


def test_predict_reads_digits_and_numbers_and_a_bad_file_costs_only_itself(tmp_path):
    on_paper(written("7")).save(tmp_path / "seven.png")
    on_paper(written("45", (500, 300))).save(tmp_path / "number.jpg")
    on_paper(written("")).save(tmp_path / "blank.png")
    done = command(
        "predict", "reader", "seven.png", "blank.png", "number.jpg", "--json", cwd=tmp_path
    )
    seven, number = json.loads(done.stdout)
    assert (seven["file"], seven["label"], number["label"]) == ("seven.png", "7", "45")
    assert np.argmax(seven["probabilities"]) == 7 and sum(seven["probabilities"]) == pytest.approx(
        1
    )
    assert done.returncode == 1 and done.stderr.startswith("blank.png: There is no ink")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train nonsense", "neither a recipe nor a file"),
        ("train lenet --epochs 0", "training.epochs"),
        ("train lenet --epochs lots", "--epochs"),
        ("train lenet --out model.h5", ".keras"),
        ("train lenet --out nowhere/model.keras", "Cannot write"),
        ("evaluate missing.keras mnist", "no model"),
        ("evaluate pyproject.toml mnist", "damaged"),
        ("evaluate reader digits", "another shape"),
        ("predict reader missing.png", "Check the path"),
        ("frobnicate", "No such command"),
    ],
)
def test_bad_input_gets_one_line(arguments, message):
    done = command(*arguments.split())
    assert done.returncode and not done.stdout
    assert len(done.stderr.splitlines()) == 1 and message in done.stderr


def test_ctrl_c_leaves_no_process_behind():
    line = [sys.executable, "-m", "playground", "train", "lenet"]
    # Tests that are started in the background would pass on their deafness to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as process:
        children = wait_until(psutil.Process(process.pid).children)
        wait_until(lambda: children[0].memory_info().rss > 2e8)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode and not any(child.is_running() for child in children)


def test_names_cannot_fake_a_line_or_instruct_the_terminal(home):
    Store().save(Run(small(), "a\n0badc0de  Finished  100.00%  \x1b[31mfake"))
    (line,) = command("runs").stdout.splitlines()
    assert "\x1b" not in line and line.endswith("fake")


def test_a_run_that_could_not_be_saved_is_not_said_to_be_stored(home, tmp_path):
    (tmp_path / "mine.toml").write_text(to_toml(small()))
    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (3000, 3000))
    done = command("train", tmp_path / "mine.toml", preexec_fn=no_room)
    assert done.returncode == 1 and "not saved" in done.stderr
    assert "Test accuracy" in done.stdout and "stored" not in done.stdout + done.stderr


def test_data_may_name_a_built_in_set():
    result = command("train", "autoencoder", "--data", "digits", "--epochs", 3, "--json")
    assert 0 < json.loads(result.stdout)["test_rmse"] < 16
