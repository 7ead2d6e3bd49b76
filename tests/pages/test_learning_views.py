"""Neurons, backwards Sums, the loss surface, the code, and links that hide controls."""

import re

import numpy as np
import pytest

from playground.experiment.recipes import recipes
from playground.experiment.serialization import to_query
from playground.runs import sweeps
from playground.runs.run import Status
from playground.ui.server.live_feed import Input
from playground.ui.state.options import GradientOf, InsideView
from tests.support import EVERY_KIND, small, wait_until


@pytest.fixture
def open_recipe(open_app, workers):
    wait_until(lambda: workers.can_answer)
    return lambda name, **more: open_app(to_query(recipes()[name].experiment) | more)


def move(app, **fields):
    return app.test.session_state.feed.take(Input(fields=fields, isDone=True)).get("panels")


def test_an_and_gate_by_hand(open_recipe):
    app = open_recipe("neuron").pick("neurons", "output:0:0")
    for row, value in enumerate([10, 10, -15]):
        move(app, row=str(row))
        panels = move(app, value=str(value))
    assert float(re.search(r"RMSE ([\d.]+)", panels["neuron"])[1]) < 0.05
    for nonsense in "", "-", "nan", "1e99":
        move(app, value=nonsense)
    run = app.rest().state.run
    assert run.status is Status.PAUSED and "weights set by hand" in app.panel("status")
    stored = app.state.account.runs._store.load(run.id)
    assert stored.state.weights["output/bias"] == -15 and stored.edited_at == (0,)


def test_the_weights_on_show_are_the_ones_that_training_begins_with(open_recipe):
    app = open_recipe("neuron").pick("neurons", "output:0:1")
    shown = float(re.search(r'step="any"[^>]+value="(.+?)"', app.panel("neuron"))[1])
    assert app.train().snapshots[0]["output/kernel"][1, 0] == pytest.approx(shown, 1e-4)


def test_setting_a_weight_of_a_finished_run_changes_a_copy(open_recipe):
    app = open_recipe("neuron")
    finished = app.train()
    weights = finished.state.weights
    move(app.pick("neurons", "output:0:2"), value="3")
    assert finished.state.weights is weights and not finished.edited_at
    assert app.state.run.state.weights["output/bias"] == 3
    assert app.state.run.validation_score is None


def test_units_and_inputs_are_switched_in_the_diagram(open_recipe):
    app = open_recipe("spirals").pick("neurons", "more:0").pick("neurons", "fewer:2")
    for term in "sin:1", "product:1:2", "sin:1":
        app.pick("neurons", f"input:{term}")
    assert [each.units for each in app.state.draft.layers] == [17, 12, 7]
    assert app.state.draft.data.inputs == "product:1:2"
    assert app.press("Undo").state.draft.data.inputs == "product:1:2 sin:1"


def test_a_line_starts_where_the_click_was_and_optimizers_race_from_there(open_recipe):
    app = open_recipe("line").pick("surface", [0.25, 0.25]).rest()
    app.press("Race optimizers from its start").rest()
    runs = [app.state.account.runs.open(each.id) for each in app.state.account.runs.listing()]
    assert len(runs) == 5 and len({run.experiment.training.optimizer for run in runs}) == 4
    np.testing.assert_array_equal([run.history.path[0] for run in runs], [[-1.5, 1.5]] * 5)
    assert all(name in app.panel("surface") for name in ("SGD", "Momentum", "RMSprop", "Adam"))


def test_step_makes_the_weight_what_the_page_said(open_app):
    app = open_app(to_query(small(EVERY_KIND)))
    finished = app.train()
    assert "A slice through" in app.open("inside", view=InsideView.SURFACE).panel("slice")
    app.choose("inside", view=InsideView.GRADIENT, gradient_of=GradientOf.BATCH)
    assert "unfinished run" in app.panel("causes") and "Gradient: typ" in app.panel("overview")
    app.press("Begin it again, paused").rest()
    assert app.state.run is not finished
    pointed = move(app, point=[0.01, 0.01])
    assert [*pointed] == ["pointer", "causes"] and "row 1, column 1" in pointed["causes"]
    promised = re.search('data-new="(.+?)"', pointed["causes"])[1]
    assert f'data-old="{promised}"' in app.press("Step").rest().panel("causes")
    app.pick("causes", re.search('data-pick="(0:slope.+?)"', app.panel("causes"))[1])
    assert "how steep GELU is" in app.panel("causes")
    for layer in range(2, len(EVERY_KIND) + 1):
        assert not app.choose("inside", layer=f"layer{layer}").test.error


def test_the_code_follows_the_chosen_layer(open_app):
    app = open_app(to_query(small())).set("Code", True).pick("diagram", "0").set("Units", 21)
    assert re.search("<mark>[^<]*Dense\\(units=21", app.panel("code"))
    assert not re.search("<mark>[^<]*output", app.panel("code"))


def test_a_link_hides_controls(open_recipe):
    app = open_recipe("spirals", hide="data,epochs,layers,unknown").pick("neurons", "more:0")
    assert not any(map(app.widgets, ["Data", "Epochs"])) and app.widgets("Batch size")
    assert app.state.draft == recipes()["spirals"].experiment
    assert app.press("Show all controls").widgets("Epochs")


@pytest.mark.parametrize("base", [small(EVERY_KIND), small(data={"name": "blobs"})])
def test_a_race_can_vary_any_setting(base):
    assert {"initializer", "activation", "label_noise", "units"} < {*sweeps.settings_for(base)}
    for setting in sweeps.settings_for(base):
        values = sweeps.first_values(setting)
        assert {*values} <= {*sweeps.values_of(setting)}
        entrants = sweeps.entrants(base, setting, values, 1)
        assert len({experiment for _label, experiment in entrants}) == len(values), setting


def test_a_line_that_raced_larger_networks_shows_only_its_own_path(open_recipe):
    app = open_recipe("line")
    line = app.state.draft.with_settings("training", epochs=3)
    entrants = [("Straight", line), ("Bent", line.changed(layers=[{"kind": "dense"}]))]
    runs = app.state.account.runs
    race = runs.start_race("Both", entrants)
    app.rest().set("Run", runs.races()[race][0].id)
    assert "Straight" in app.panel("surface") and "Bent" not in app.panel("surface")


def test_a_slice_is_measured_again_after_a_weight_is_set(open_recipe):
    app = open_recipe("neuron").press("Step an epoch").rest()
    before = app.open("inside", view=InsideView.SURFACE).panel("slice")
    move(app.open("train").pick("neurons", "output:0:2"), value="9")
    assert app.open("inside").panel("slice") != before
