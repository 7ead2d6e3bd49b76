"""The sums that Inside displays, which the browser works out, against Keras's own outputs."""

import json
import re

import numpy as np
import pytest

from playground.data.splits import splits_of
from playground.engine import serialization
from playground.figures.sums import softmax_table, sums
from playground.ui.widgets.components import STATIC
from tests.support import EVERY_KIND, small, trained

POINT_AT_EVERYTHING = """async ([script, content]) => {
  const module = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const { default: mount } = await import(module);
  const parentElement = document.body.appendChild(document.createElement("div"));
  mount({ data: { content }, parentElement });
  const area = parentElement.querySelector(".np-target");
  const { width, height } = area.querySelector("canvas");
  const shown = [];
  for (let n = 0; n < content.output.shape[0] * content.output.shape[1]; n++) {
    const box = area.getBoundingClientRect();
    const clientX = box.x + ((n % width + 0.5) / width) * box.width;
    const clientY = box.y + ((Math.floor(n / width) + 0.5) / height) * box.height;
    area.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
    const sum = parentElement.querySelector("[data-sum]").textContent.replace("−", "-");
    shown.push([+sum, +parentElement.querySelector("[data-result]").dataset.result]);
  }
  parentElement.remove();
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
        shown = np.array(page.evaluate(POINT_AT_EVERYTHING, [script, content]))
        expected = np.stack([summed, result], axis=-1)
        expected = expected if "terms" in content else expected[..., 2, :]
        np.testing.assert_allclose(shown, expected.reshape(-1, 2), atol=6e-4, err_msg=stage.title)
        given = result

    table = softmax_table(stock["output"], stock["probabilities"], model.data_set.classes)
    for power, total, share in re.findall(r"([\d.e+-]+) ÷ ([\d.e+-]+) = ([\d.]+)%", table) or [
        None
    ]:
        assert float(power) / float(total) == pytest.approx(float(share) / 100, abs=1e-3)
