"""For data on a plane, the diagram is the neurons themselves, and their weights can be set."""

from contextlib import suppress
from typing import Any

import numpy as np
from markupsafe import Markup

from playground.data.splits import splits_of
from playground.experiment.layers import Dense
from playground.figures import activation, neurons
from playground.figures.html import macros
from playground.figures.neurons import Chosen
from playground.figures.weights import unit_name
from playground.locale import Text, _
from playground.model.model import Model, Weights
from playground.ui.state import draft, hand_edits, layer_edits
from playground.ui.state.user_state import UserState
from playground.ui.widgets.components import html
from playground.ui.widgets.live import Panels
from playground.ui.widgets.model_previews import plane_and_dots
from playground.workers import rpc

SAMPLES_SHOWN = 150


def model_on_show(state: UserState) -> Model:
    """The run's, or else the weights that Train would begin with."""
    if (run := state.run_of_draft) and run.model:
        return run.model
    return Model(state.draft, hand_edits.initial_state(state.account.workers, state.draft).weights)


def panels(state: UserState, model: Model) -> Panels:
    plane, dots = plane_and_dots(model.experiment)
    samples = splits_of(model.experiment).validation[:SAMPLES_SHOWN]
    inputs = np.vstack([plane.grid, samples.inputs])
    outputs, count = state.account.workers.call(rpc.activations, model, inputs), len(plane.grid)
    on_grid = {name: values[:count] for name, values in outputs.items()}
    on_samples = {"input": model.standardised(samples.inputs)}
    on_samples |= {name: values[count:] for name, values in outputs.items()}
    if chosen := _chosen(state, model):
        picture = macros("neurons").large(plane.response(on_grid[chosen.stage][:, chosen.unit]))
        control = _control(model, chosen, on_samples, samples.labels, picture)
    else:
        control = html.note(
            _(
                "Each square shows what a unit responds to. Orange is positive, blue negative. "
                "Click a line to set that weight, a unit for its bias, or a faint input to use it."
            )
        )
    return {
        "preview": plane.figure(dots, on_grid["prediction"]),
        "neurons": neurons.diagram(plane, model, on_grid, chosen),
        "neuron": control,
    }


def pick(state: UserState, is_locked: bool, pick: str) -> None:
    """`is_locked` if the page's link has hidden the controls for layers."""
    kind, _colon, rest = pick.partition(":")
    if kind not in ("input", "layer", "more", "fewer"):
        state.options.train.weight = kind, *map(int, rest.split(":"))  # type: ignore[assignment]
    elif is_locked:
        return
    elif kind == "input":
        used = set(state.draft.data.inputs.split()) ^ {rest}
        draft.change(state, "data", "inputs", " ".join(sorted(used)))
    elif kind == "layer":
        layer_edits.toggle_layer(state, int(rest))
    else:
        layers, index = [*state.draft.layers], int(rest)
        if index < len(layers) and isinstance(layer := layers[index], Dense):
            layers[index] = layer.changed(units=max(layer.units + (1 if kind == "more" else -1), 1))
            draft.replace(state, state.draft.changed(layers=layers))


def take_input(state: UserState, fields: dict[str, Any]) -> None:
    model = model_on_show(state)
    if not (chosen := _chosen(state, model)):
        return
    with suppress(KeyError, TypeError, ValueError):  # such as a number that is half typed
        if "row" in fields:
            state.options.train.weight = *chosen[:2], max(int(fields["row"]), 0)
            return
        rows, units = model.weights[f"{chosen.stage}/kernel"].shape
        name, index = (
            ("bias", chosen.unit)
            if chosen.row == rows
            else ("kernel", chosen.row * units + chosen.unit)
        )
        hand_edits.set_weight(state, f"{chosen.stage}/{name}", index, float(fields["value"]))


def _chosen(state: UserState, model: Model) -> Chosen | None:
    if not state.options.train.weight:
        return None
    chosen = Chosen(*state.options.train.weight)
    kernel = model.weights.get(f"{chosen.stage}/kernel", np.zeros((0, 0)))
    return chosen if 0 <= chosen.row <= len(kernel) and 0 <= chosen.unit < kernel.shape[1] else None


def _control(
    model: Model, chosen: Chosen, outputs: Weights, labels: np.ndarray, picture: Markup
) -> Markup:
    architecture, task = model.architecture, model.task
    number, stage = next(
        each for each in enumerate(architecture.stages) if each[1].name == chosen.stage
    )
    kernel, bias = (
        model.weights[f"{stage.name}/{n}"][..., chosen.unit] for n in ("kernel", "bias")
    )
    sums = outputs[architecture.stages[number - 1].name if number else "input"] @ kernel + bias
    sources: list[Text] = [_("Unit {number}", number=n + 1) for n in range(len(kernel))]
    if architecture.encoding and not any(
        s.layer.window() is None for s in architecture.stages[:number]
    ):
        sources = [*architecture.encoding.names()]
    score = _(
        "{metric} {score} on {count} validation points",
        metric=task.metric.label,
        score=task.metric.written(task.score(outputs["prediction"], labels), 1),
        count=len(labels),
    )
    return neurons.weight_control(
        f"{stage.title} · {unit_name(stage, chosen.unit, task)}",
        [*(_("Weight from {source}", source=each) for each in sources), _("Bias")],
        np.append(kernel, bias),
        chosen.row,
        [activation.graph(stage, sums), picture, html.note(score)],
    )
