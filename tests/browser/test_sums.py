"""The sums that Inside displays, which the browser works out, against Keras's own outputs."""

import json
import re

import numpy as np
import pytest

from playground.data.splits import splits_of
from playground.engine import serialization
from playground.experiment import Architecture
from playground.experiment.layers import Dense, GlobalPool
from playground.experiment.task import Classification
from playground.figures.sums import softmax_table, sums
from playground.model.model import Model
from playground.ui.widgets.components import STATIC
from tests.support import EVERY_KIND, classes, small, trained

MOUNT = """async ([script, content]) => {
  const module = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const { default: mount } = await import(module);
  document.body.replaceChildren();
  mount({ data: { content }, parentElement: document.body });
}"""
POINT_AT_EVERYTHING = """(content) => {
  const area = document.querySelector(".np-target");
  const { width, height } = area.querySelector("canvas");
  const shown = [];
  for (let n = 0; n < content.output.shape[0] * content.output.shape[1]; n++) {
    const box = area.getBoundingClientRect();
    const clientX = box.x + ((n % width + 0.5) / width) * box.width;
    const clientY = box.y + ((Math.floor(n / width) + 0.5) / height) * box.height;
    area.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
    const sum = document.querySelector("[data-sum]").textContent.replace("−", "-");
    shown.push([+sum, +document.querySelector("[data-result]").dataset.result]);
  }
  return shown;
}"""
STRIDED = [
    {"kind": "conv", "filters": 3, "size": 4, "stride": 3, "padding": "same"},
    {"kind": "conv", "filters": 5, "size": 2},
    {"kind": "global_pool", "mode": "max"},
]


@pytest.mark.parametrize("layers", [EVERY_KIND[:-1], STRIDED, [{"kind": "conv", "stride": 2}]])
def test_the_displayed_sums_are_what_keras_computes(new_page, layers):
    model = trained(small(layers)).model
    values, stock = splits_of(model.experiment).test.inputs[:1], {}
    for layer in serialization.as_keras(model).layers:
        values = layer(values)
        stock[layer.name] = np.asarray(values)[0]
    page = new_page()
    page.add_style_tag(path=STATIC / "style.css")
    script, given = (STATIC / "sums.js").read_text(encoding="utf-8"), stock["standardise"]

    for stage in model.architecture.stages:
        summed = stock[stage.name]
        result = stock.get(f"{stage.name}_activation", summed)
        content = json.loads(json.dumps(sums(stage, model.weights, given, result, unit=2)))
        page.evaluate(MOUNT, [script, content])
        shown = np.array(page.evaluate(POINT_AT_EVERYTHING, content))
        expected = np.stack([summed, result], axis=-1)
        expected = expected if "terms" in content else expected[..., 2, :]
        np.testing.assert_allclose(shown, expected.reshape(-1, 2), atol=6e-4, err_msg=stage.title)
        given = result

    table = softmax_table(stock["output"], stock["probabilities"], model.data_set.classes)
    divisions = re.findall(r"([\d.]+) ÷ ([\d.]+) = ([\d.]+)%", table.replace(",", ""))
    assert len(divisions) == 10
    for power, total, share in divisions:
        assert float(power) / float(total) == pytest.approx(float(share) / 100, abs=1e-3)


@pytest.fixture
def shown(new_page):
    def show(stage, weights, given, result, unit=0, task=None):
        page = new_page()
        page.add_style_tag(path=STATIC / "style.css")
        content = json.loads(json.dumps(sums(stage, weights, given, np.array(result), unit, task)))
        page.evaluate(MOUNT, [(STATIC / "sums.js").read_text(encoding="utf-8"), content])
        return page

    return show


@pytest.mark.parametrize("shape", [(2, 5, 1), (5, 2, 1)])
@pytest.mark.parametrize(("mode", "expected"), [("average", 4.5), ("max", 9)])
def test_global_pooling_takes_all_of_a_map_that_is_not_square(shown, shape, mode, expected):
    stage = Architecture((GlobalPool(mode=mode),), shape, classes(2)).stages[0]
    page = shown(stage, {}, np.arange(10.0).reshape(shape), [expected])
    assert float(page.inner_text("[data-sum]")) == expected
    assert page.locator(".np-grid span").count() == 10


def test_a_unit_that_is_switched_off_is_not_said_to_get_its_zero_from_relu(shown):
    stage = Architecture((Dense(units=2),), (1,), classes(2)).stages[0]
    weights = {"layer1/kernel": np.ones((1, 2)), "layer1/bias": np.zeros(2)}
    model = Model(small([{"kind": "dense", "units": 2}]), weights).without([("layer1", 0)])
    off, on = (
        shown(stage, model.weights, np.array([1.5]), [0, 1.5], unit).inner_text("output")
        for unit in (0, 1)
    )
    assert "= 1.500" in off and "switched off" in off and "ReLU" not in off
    assert "ReLU makes that 1.500" in on and "switched off" not in on


def test_an_output_unit_is_named_by_its_class_as_text(shown):
    stage = Architecture((), (1,), classes(2)).stages[0]
    weights = {"output/kernel": np.ones((1, 2)), "output/bias": np.zeros(2)}
    page = shown(stage, weights, np.ones(1), [1, 1], 1, Classification(("a", "<u>{sum}</u>")))
    assert page.inner_text("output > b") == "Class <u>{sum}</u>"
