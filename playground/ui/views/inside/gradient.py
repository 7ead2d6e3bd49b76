"""The Gradient view: backwards Sums, for the sample on the page or for the next step's batch."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
import streamlit as st

from playground.data.samples import Samples
from playground.experiment import Stage
from playground.figures.backward import Causes
from playground.figures.gradient_maps import Sheet
from playground.locale import Text, _
from playground.model.backward import Backward
from playground.model.model import Model
from playground.model.train_state import Phase
from playground.runs.driver import Driver
from playground.runs.run import Run
from playground.runs.worker_pool import WorkerPool
from playground.ui.state import training
from playground.ui.state.options import GradientOf
from playground.ui.state.user_state import Sample, UserState
from playground.ui.widgets.binding import option
from playground.ui.widgets.controls import button, switch
from playground.ui.widgets.live import Panels
from playground.workers import rpc

MOST_OUTPUTS = 12_000_000  # of a batch; four numbers are kept for each


def controls(state: UserState, run: Run) -> None:
    of = switch(_("Gradient of"), option(state.options.inside, "gradient_of"), GradientOf.labels())
    if of is GradientOf.BATCH and run.is_over:
        button(_("Begin it again, paused"), training.begin_paused, state, run.id)
    elif of is GradientOf.BATCH:
        step = state.account.runs.set_going, run.id, Driver.step_batch
        button(_("Step"), *step, repeatable=True, type="primary")
        if training.is_running(run):
            st.caption(_("It is training. Step pauses it."))


class GradientView:
    def __init__(
        self, state: UserState, run: Run, step: int | None, sample: Sample, stage: Stage, unit: int
    ) -> None:
        self.workers, self.options, self.run = state.account.workers, state.options.inside, run
        self.step, self.sample, self.stage, self.unit = step, sample, stage, unit
        self._row: int | None = None  # the one on show

    def of_sample(self) -> Backward:
        """A picture with no label is taken to be what the network says."""
        model, (inputs, label) = (
            self.run.model_at(self.step),
            (self.sample.inputs, self.sample.label),
        )
        if model.task.picture_shape:
            label = 0  # which is not used
        elif label is None:
            label = model.task.answers(self.workers.call(rpc.predict, model, inputs[None])).item()
        return _of_sample(self.workers, model, inputs.astype(np.float32).tobytes(), label)

    def panels(self) -> Panels:
        if obstacle := self._obstacle():
            return {"pointer": "", "causes": obstacle}
        run, name = self.run, self.stage.name
        if self.options.gradient_of is GradientOf.BATCH:
            backward = _of_next_step(self.workers, run, run.latest(), run.phase)
        else:
            backward = self.of_sample()
        kernel, bias = (
            backward.gradients[f"{name}/{n}"][..., self.unit] for n in ("kernel", "bias")
        )
        gradients, row = np.append(kernel, bias), self.options.weight
        if row is None or row >= len(gradients):
            row = int(np.abs(gradients[:-1]).argmax())
        number = backward.model.architecture.stages.index(self.stage)
        self._row, causes = row, self.options.causes * (self.options.causes_of == (name, self.unit))
        return {
            "pointer": Sheet.of(self.stage).figure(gradients, row, self.options.is_weight_held),
            "causes": Causes(backward).of_weight(number, row, self.unit, causes),
        }

    def point(self, fields: dict[str, Any]) -> Panels:
        """Only these panels are drawn again, so that they keep up with the pointer."""
        with suppress(KeyError, TypeError, ValueError):
            if "row" in fields:
                self._choose(max(int(fields["row"]) - 1, 0))
            elif not self.options.is_weight_held:
                self._choose(Sheet.of(self.stage).row_at(*fields["point"]))
        return self.panels()

    def hold(self, place: list[float]) -> None:
        if (row := Sheet.of(self.stage).row_at(*place)) is not None:
            self.options.is_weight_held = (
                row != self.options.weight or not self.options.is_weight_held
            )
            self._choose(row)

    def follow(self, pick: str) -> None:
        depth, cause = pick.split(":", 1)
        self.options.causes = [*self.options.causes[: int(depth)], cause]
        self.options.causes_of = self.stage.name, self.unit
        self.options.weight, self.options.is_weight_held = self._row, True

    def _choose(self, row: int | None) -> None:
        if row is not None and row != self.options.weight:
            self.options.weight, self.options.causes = row, []

    def _obstacle(self) -> Text:
        run = self.run
        if "kernel" not in self.stage.weight_shapes:
            return _(
                "Choose a dense or convolutional layer. {rule}", rule=self.stage.layer.backward_rule
            )
        if self.options.gradient_of is GradientOf.SAMPLE:
            return ""
        if run.ending or run.is_over:
            return _("Only an unfinished run has a next batch.")
        if not run.latest().data_set.is_here:
            return _("Its data is not on this computer. Add it on the Data page.")
        if run.latest().architecture.outputs * run.experiment.training.batch_size > MOST_OUTPUTS:
            return _("This batch is too large to take apart. Use a smaller one, or one sample.")
        return ""


@lru_cache(maxsize=8)
def _of_sample(workers: WorkerPool, model: Model, inputs: bytes, label: float) -> Backward:
    sample = np.frombuffer(inputs, np.float32).reshape(1, *model.data_set.shape)
    return workers.call(rpc.backward_of_samples, model, Samples.of(sample, np.array([label])))


@lru_cache(maxsize=3)
def _of_next_step(workers: WorkerPool, run: Run, latest: Model, phase: Phase) -> Backward:
    assert run.state
    return workers.call_trainer(
        rpc.backward_of_next_step, run.experiment, run.state, phase, run.device or "CPU"
    )
