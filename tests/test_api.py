import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from PIL import Image, ImageDraw
from sklearn.datasets import load_iris

import playground
from playground import PlaygroundError
from playground.api import processes
from playground.interrupts import holding_back_ctrl_c
from tests.support import small

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def run():
    yield playground.train(small(), epochs=6, seed=2)
    processes.close()


def python(script, folder):
    (folder / "script.py").write_text(script)
    options = {"env": os.environ | {"PYTHONPATH": str(ROOT)}, "cwd": folder, "text": True}
    return subprocess.check_output([sys.executable, "script.py"], timeout=200, **options)


def executed(notebook, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    client, updates = NotebookClient(notebook, timeout=200), []
    update = client._update_display_id
    client._update_display_id = lambda id, message: (updates.append(message), update(id, message))
    client.execute()
    frames = [each["content"]["data"]["text/html"] for each in updates]
    outputs = (each for cell in notebook.cells for each in cell.get("outputs", ()))
    return frames, "".join(each.get("text") or each.data.get("text/html", "") for each in outputs)


def test_a_picture_is_read_digit_by_digit(tmp_path):
    picture = Image.new("L", (400, 200), 255)
    for points in [(55, 45), (145, 45), (90, 165)], [(300, 45), (295, 165)]:
        ImageDraw.Draw(picture).line(points, fill=0, width=14)
    picture.save(tmp_path / "71.png")
    rows = playground.load("reader").predict_picture(tmp_path / "71.png")
    assert rows.argmax(axis=1).tolist() == [7, 1]


def test_a_script_needs_no_main_guard_and_its_process_is_left_as_it_was(tmp_path):
    script = """
import os, sys
environment, modules = dict(os.environ), set(sys.modules)
import playground
assert not {"numpy", "pydantic"} & (set(sys.modules) - modules)
print(playground.train("tumour").test_accuracy)
assert dict(os.environ) == environment and None not in sys.modules.values()
assert not {"keras", "tensorflow", "streamlit"} & set(sys.modules)
"""
    assert float(python(script, tmp_path)) > 0.9


def test_a_run_has_its_score_and_history_and_is_stored(run):
    x, y = playground.load_data("digits")[1]
    assert run.test_accuracy == np.mean(run.model.predict(x).argmax(axis=1) == y) > 0.9
    assert len(run.history) == 6 * 13
    assert run.history["validation_accuracy"].iloc[-1] == run.validation_accuracy
    assert run.id in [each.id for each in playground.list_runs()]
    assert playground.load(run.id).evaluate((x, y)).accuracy == run.test_accuracy


def test_predict_takes_samples_in_their_usual_shapes_and_keras_agrees(run, tmp_path):
    x = playground.load_data("digits")[1][0][:5]
    expected = run.model.to_keras()(x).numpy()
    model = playground.load(run.model.save(tmp_path / "mine.keras"))
    for form in x, x[..., 0], x.reshape(5, 64), x.tolist():
        np.testing.assert_allclose(model.predict(form), expected, atol=1e-5)
    np.testing.assert_allclose(model.predict(x[0]), expected[:1], atol=1e-5)
    assert f"{run.test_accuracy:.2%}" in model._repr_html_()


def test_a_table_keeps_its_names_and_is_matched_by_them(run):
    iris = load_iris(as_frame=True)
    names = pd.Series(iris.target_names[iris.target])
    model = playground.train(small(epochs=40, batch_size=16), data=(iris.data, names)).model
    shuffled = iris.frame[iris.frame.columns[::-1]]
    assert np.mean(np.take(model.classes, model.predict(shuffled).argmax(axis=1)) == names) > 0.9
    with pytest.raises(PlaygroundError, match="needs these columns: sepal width"):
        model.predict(iris.data.drop(columns="sepal width (cm)"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.predict(np.zeros((2, 28, 28))), "shape"),
        (lambda model: model.predict(np.full((2, 8, 8), 0.5)), "Multiply them by 16"),
        (lambda model: model.predict(np.full((2, 8, 8), np.nan)), "missing"),
        (lambda model: model.predict("seven.png"), "not all numbers"),
        (lambda _: playground.train("lenet", learning_rate=1), "belong in the experiment"),
        (lambda _: playground.train("lenet", data=([[1], [2]], [0])), "2 samples but"),
        (lambda _: playground.train("lenet", data=([1], [2], [3])), "not .x, y."),
        (lambda _: playground.train("lenet", device="tpu"), "cpu or gpu"),
        (lambda _: playground.load("nothing"), "no model"),
    ],
)
def test_bad_input_names_its_cause(run, call, message):
    with pytest.raises(PlaygroundError, match=message):
        call(run.model)


def test_the_example_notebook_runs_and_its_curves_move(monkeypatch):
    frames, shown = executed(nbformat.read(ROOT / "examples/first-steps.ipynb", 4), monkeypatch)
    assert len({frame for frame in frames if "<polyline" in frame}) > 3
    says = re.search(r"It says: (.+)", shown)[1]
    assert f"Keras says: {says}" in shown and "Dense 128" in shown and "wine" in shown


def test_interrupting_a_cell_keeps_the_run_and_it_goes_on_as_if_nothing_had_happened(monkeypatch):
    cell = """
import os, signal, threading, time, playground
def interrupt():
    while not any(each.name == "long" and each.epochs for each in playground.list_runs()):
        time.sleep(0.1)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt).start()
long = playground.Experiment(name="long", data={"name": "moons"}, training={"epochs": 3000})
run = playground.train(long)
print("Then:", run.status, playground.open_run(run.id).status)
print("Same:", run.resume().history["loss"].equals(playground.train(long).history["loss"]))
"""
    shown = executed(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)]), monkeypatch
    )[1]
    assert "Then: paused paused" in shown and "Same: True" in shown


def test_an_interrupt_waits_until_the_curves_are_drawn():
    done, handler = [], signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), holding_back_ctrl_c():
        signal.raise_signal(signal.SIGINT)
        done.append(True)
    assert done and signal.signal(signal.SIGINT, handler) is signal.default_int_handler
