"""Each export, in its real runtime. The web export is with the browser tests."""

import io
import json
import runpy
import subprocess
import sys
import zipfile
from dataclasses import replace
from unittest.mock import patch

import nbformat
import numpy as np
import onnxruntime
import pandas as pd
import pytest
from nbclient import NotebookClient

from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.engine import inference, serialization
from playground.engine.backend import keras
from playground.engine.training import initial_state
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.schedules import SCHEDULES
from playground.experiment.task import Classification
from playground.exports import FORMATS
from playground.exports.script import script
from playground.exports.web import web_files
from playground.model.keras_file import read_model
from playground.model.model import Model
from playground.runs import pretrained
from playground.runs.run import Run
from tests.support import EVERY_KIND, FOR_EXPORT, assert_same_answers, command, small, trained


@pytest.fixture(scope="module", params=FOR_EXPORT)
def run(request):
    return trained(FOR_EXPORT[request.param])


def inputs_of(run):
    return splits_of(run.experiment).test.inputs[:400].astype(np.float32)


def scripted(run, tmp_path):
    """The model that the script builds, untrained."""
    (tmp_path / "s-data.npz").write_bytes(FORMATS["python"].make(run, "s.py")["s-data.npz"])
    scope = {"__file__": str(tmp_path / "s.py")}
    exec(script(run.experiment).partition("history = ")[0], scope)
    return scope["model"]


def test_keras_loads_it_and_so_do_we(run, tmp_path):
    (tmp_path / "m.keras").write_bytes(serialization.keras_file(run.model))
    assert_same_answers(
        np.asarray(keras.saving.load_model(tmp_path / "m.keras")(inputs_of(run))), run
    )
    again = read_model(tmp_path / "m.keras")
    assert again.experiment == run.experiment
    assert_same_answers(inference.predict(again, inputs_of(run)), run)
    with zipfile.ZipFile(tmp_path / "m.keras") as archive:
        config = archive.read("config.json").decode()
    for unknown_to_keras_3_10 in "input_axes", "quantization_config", "optional", "renorm":
        assert unknown_to_keras_3_10 not in config


def test_the_script_has_the_same_layers(run, tmp_path):
    model = scripted(run, tmp_path)
    model.set_weights(serialization.as_keras(run.model).get_weights())
    units = (run.state.weights.get(f"target/{n}", v) for n, v in (("scale", 1), ("offset", 0)))
    assert_same_answers(np.asarray(model(inputs_of(run))) * next(units) + next(units), run)


def test_the_script_of_a_regression_reports_its_error_in_the_targets_units(tmp_path, capsys):
    run = trained(FOR_EXPORT["regression"])
    for name, content in FORMATS["python"].make(run, "s.py").items():
        (tmp_path / name).write_bytes(content)
    runpy.run_path(str(tmp_path / "s.py"))
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(run.test_score, rel=0.25)


@pytest.mark.parametrize(("name", "most_embedded"), [("flattened", 0), ("regression", 10**6)])
def test_the_notebook_runs_with_nothing_of_ours(name, most_embedded, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)  # which importing Streamlit sets
    monkeypatch.setattr("playground.exports.notebook.MOST_EMBEDDED", most_embedded)
    files = FORMATS["notebook"].make(trained(FOR_EXPORT[name]), "it's.ipynb")
    assert len(files) == (1 if most_embedded else 2)
    for file, content in files.items():
        (tmp_path / file).write_bytes(content)
    assert b"playground" not in files["it's.ipynb"]
    nbformat.validate(notebook := nbformat.read(tmp_path / "it's.ipynb", 4))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert all("image/png" in cell.outputs[-1].data for cell in notebook.cells[-2:])


def test_the_web_page_holds_a_class_name_as_data():
    name = "</script><b>{{ 7 * 7 }}"
    model = pretrained.reader()
    source = replace(model.data_set, task=Classification((name, *"123456789")))
    with patch.object(Model, "data_set", source):
        page = web_files(model, "index.html")["index.html"].decode()
    about = page.partition('id="about">')[2].partition("</script>")[0]
    assert json.loads(about)["classes"][0] == name


def test_onnx(run):
    session = onnxruntime.InferenceSession(serialization.onnx_file(run.model))
    assert_same_answers(session.run(None, {session.get_inputs()[0].name: inputs_of(run)})[0], run)
    names = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    assert tuple(names.get("classes") or [names["target"]]) == run.task.outputs
    categories = [tuple(each["categories"]) for each in names.get("features", ())]
    assert categories == [each.categories for each in run.model.data_set.features]


def test_tflite(run):
    litert = pytest.importorskip("ai_edge_litert.interpreter")
    runner = litert.Interpreter(
        model_content=serialization.tflite_file(run.model)
    ).get_signature_runner()
    (answers,) = runner(**dict.fromkeys(runner.get_input_details(), inputs_of(run))).values()
    assert_same_answers(answers, run)


def test_the_curves(run):
    table = pd.read_csv(io.BytesIO(FORMATS["csv"].make(run, "c.csv")["c.csv"]))
    np.testing.assert_allclose(table["loss"], run.history.batches[:, 0], rtol=1e-5)
    scored = table.dropna(subset=f"validation_{run.task.metric.name}")
    assert scored["epoch"].tolist() == list(range(1, run.experiment.training.epochs + 1))
    assert table["seconds"].is_monotonic_increasing


def test_the_script_trains_as_well_without_our_package(tmp_path):
    layers = [
        {"kind": "conv"},
        {"kind": "batch_norm", "activation": "gelu"},
        {"kind": "pool"},
        {"kind": "dropout"},
    ]
    warp = {"shift": 0.03, "rotation": 5, "zoom": 0.03, "shear": 0.03}
    run = trained(
        small(
            layers,
            None,
            warp,
            epochs=15,
            schedule="warm_cosine",
            label_smoothing=0.1,
            l2=1e-4,
            patience=9,
        )
    )
    for name, content in FORMATS["python"].make(run, "mine.py").items():
        (tmp_path / name).write_bytes(content)
    assert "playground" not in (tmp_path / "mine.py").read_text()
    output = subprocess.check_output([sys.executable, tmp_path / "mine.py"], text=True)
    # Two scores near 97% on 400 samples differ with a standard error of 1.2 points.
    assert float(output.split()[-1]) == pytest.approx(run.test_score, abs=0.03)


@pytest.mark.parametrize(("optimizer", "schedule"), zip(OPTIMIZERS, [*SCHEDULES] * 2, strict=False))
def test_the_script_builds_the_same_network_optimizer_and_schedule(tmp_path, optimizer, schedule):
    run = Run(small(EVERY_KIND, optimizer=optimizer, schedule=schedule, epochs=100), "test")
    run.state = initial_state(run.experiment)
    model = scripted(run, tmp_path)
    assert model.count_params() == architecture_of(run.experiment).parameters
    for step in 60, 700, 1200:
        model.optimizer.iterations.assign(step)
        assert float(model.optimizer.learning_rate) == pytest.approx(
            run.phase.rates(np.array(step)), rel=0.02
        )


def test_the_export_command(tmp_path):
    assert (
        command("export", "reader", "--format", "onnx", "--out", tmp_path / "m.onnx").returncode
        == 0
    )
    assert onnxruntime.InferenceSession(tmp_path / "m.onnx").get_inputs()[0].shape[1:] == [
        28,
        28,
        1,
    ]
    command("export", "reader", "--format", "web", "--out", tmp_path / "site")
    assert {path.name for path in (tmp_path / "site").iterdir()} == {
        "index.html",
        "model.json",
        "model.weights.bin",
    }
