"""A browser that is a moment behind still reports the controls that have just left the page."""

import pytest

from playground.experiment.serialization import to_query
from tests.browser.wire import Visitor
from tests.support import small


@pytest.mark.parametrize(("recipe", "filters"), [("lenet", 8), ("softmax", 5), ("mlp-100", 5)])
def test_the_controls_of_a_layer_that_is_gone_change_nothing(server, recipe, filters):
    with Visitor(server).open(query=to_query(small([]))) as tab:
        tab.run(
            id=tab.id_of("menu_button", "Add a layer"),
            string_trigger_value={"data": "Convolution"},
        )
        gone = tab.id_of("number_input", "Filters")
        tab.run(id=gone, double_value=8)
        tab.press("Done")
        tab.run(id=tab.id_of("selectbox", "Recipe"), string_value=recipe)
        diagram = tab.panels["diagram"]
        tab.run(id=gone, double_value=filters)
        assert not tab.errors and tab.panels["diagram"] == diagram
