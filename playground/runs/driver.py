"""What moves a run along. Commands only note a wish; the scheduler's thread does the work."""

import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace

from playground.errors import PlaygroundError
from playground.locale import Message, Text
from playground.model.history import History
from playground.model.model import Model
from playground.model.train_state import DivergedError, TrainState
from playground.runs import snapshots
from playground.runs.pacing import Pacer
from playground.runs.run import Run, Status
from playground.workers import rpc


class Driver:
    def __init__(self, run: Run) -> None:
        self.run, self.pacer = run, Pacer(run)
        self.has_turn = False  # a trainer is working on it just now
        self.watched_at = time.monotonic()
        self.save_problem: Message | None = None
        self._has_begun = False

    @property
    def is_at_rest(self) -> bool:
        """Nothing will change the run until the user does."""
        return self.run.status is not Status.TRAINING and not self.has_turn

    def pause(self, note: Text = "") -> None:
        self.run.target, self.run.note = self.run.step, note or self.run.note

    def resume(self) -> None:
        self._go_to(self.run.phase.end)

    def step_batch(self) -> None:
        self._go_to(self._last_step_asked_for() + 1)

    def step_epoch(self) -> None:
        per_epoch = self.run.steps_per_epoch
        self._go_to((self._last_step_asked_for() // per_epoch + 1) * per_epoch)

    def stop(self, note: Text = "") -> None:
        if not self.run.ending:
            self.run.ending, self.run.note = Status.STOPPED, note

    def set_learning_rate(self, rate: float) -> None:
        self.run.phase = replace(self.run.phase, learning_rate=rate)

    def set_weight(self, path: str, index: int, value: float) -> None:
        with (run := self.run).lock:
            if run.state and not run.ending:
                (edited := run.state.weights[path].copy()).flat[index] = value
                run.state = replace(
                    run.state, weights=run.state.weights | {path: edited}, best=None
                )
                run.edited_at = tuple(sorted({*run.edited_at, run.step}))

    def fail(self, reason: Message) -> None:
        self.run.note, self.run.outcome = reason, Status.FAILED

    def take_turn(self, worker: Executor, on_scored: Callable[[Run], object] | None = None) -> None:
        """Do the next short piece of work."""
        run = self.run
        try:
            if run.ending:
                self._score(worker)
                if on_scored:
                    on_scored(run)
                run.outcome = run.ending
            elif run.state is None or not self._has_begun:
                self._begin(worker)
            else:
                self._advance(worker, run.state)
        except rpc.GpuError as error:
            if run.device == "CPU":
                raise
            run.device, run.note, self._has_begun = "CPU", error.message, False

    def _go_to(self, step: int) -> None:
        if self.run.status is Status.PAUSED:
            self.run.note = ""  # why it paused
        self.run.target = min(step, self.run.phase.end)

    def _last_step_asked_for(self) -> int:
        """Presses of Step add up. A run that was heading for its end steps from where it is."""
        run = self.run
        return run.step if run.target == run.phase.end else max(run.target, run.step)

    def _begin(self, worker: Executor) -> None:
        run, devices = self.run, worker.submit(rpc.devices).result()
        if run.device not in devices:
            problem = worker.submit(rpc.gpu_problem).result()
            if problem or run.device is None or run.step:
                run.device, run.note = devices[0], problem or run.note
        if run.device not in devices:
            raise PlaygroundError(
                "No GPU was found. Train on the CPU, or install the extra named gpu."
            )
        seconds = 2 * self.pacer.slice_seconds
        run.features_done = worker.submit(rpc.compute_features, run.experiment, seconds).result()
        if run.features_done < 1:
            return
        worker.submit(rpc.load_data, run.experiment, run.device).result()
        if run.state is None:
            started = time.perf_counter()
            state = worker.submit(rpc.initial_state, run.experiment).result()
            run.history += History(clock=((0, time.perf_counter() - started),))
            run.state = state
        self._has_begun = True

    def _advance(self, worker: Executor, state: TrainState) -> None:
        run, phase = self.run, self.run.phase
        steps = max(0, min(self.pacer.next_steps(), run.target - state.step))
        started = time.perf_counter()
        try:
            result = worker.submit(
                rpc.advance, run.experiment, state, phase, steps, run.device or "CPU"
            ).result()
        except DivergedError:
            run.ending = Status.DIVERGED
            run.note = Message(
                "At step {step:,} the loss stopped being a number: the steps were so large that "
                "the weights blew up. These are the last good weights. "
                "Try a learning rate ten times smaller.",
                step=state.step + 1,
            )
            return
        seconds = time.perf_counter() - started
        self.pacer.record(result.state.step - state.step, seconds)

        rate = next(reversed(run.rate_changes.values()), run.experiment.training.learning_rate)
        clock = ((result.state.step, run.seconds + seconds),)
        with run.lock:
            if run.state is not state:  # a weight was set meanwhile, so the slice is taken again
                return
            if phase.learning_rate != rate:
                run.rate_changes = run.rate_changes | {state.step: phase.learning_rate}
            if result.stopped_early or result.state.step >= phase.end:
                run.ending = Status.FINISHED
            kept = run.snapshots or {state.step: state.weights}
            run.snapshots = snapshots.thinned(kept | result.snapshots)
            run.history += replace(result.history, clock=clock)
            run.preview, run.state = result.preview, result.state

    def _score(self, worker: Executor) -> None:
        run = self.run
        if not (run.state and run.device):
            return
        state = run.state.at_temperature(1)
        if state.best and run.ending is Status.FINISHED:
            run.note = Message(
                "Early stopping kept the weights of epoch {epoch}, the best one.",
                epoch=state.best.epoch,
            )
            state = replace(state, weights=state.best.weights)
        if run.experiment.training.label_smoothing and run.ending is not Status.DIVERGED:
            model = Model(run.experiment, state.weights)
            state = state.at_temperature(worker.submit(rpc.temperature, model, run.device).result())
        if state is not run.state:
            no_steps = worker.submit(rpc.advance, run.experiment, state, run.phase, 0, run.device)
            run.preview, run.state = no_steps.result().preview, state
        run.record_test_score(worker.submit(rpc.score_test, run.latest(), run.device).result())
