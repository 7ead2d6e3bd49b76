"""Training from Python. A run is stored as it goes, so it also appears in the app."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from playground.api import data as sources
from playground.api import display, processes
from playground.api.trained_model import AnyPath, TrainedModel
from playground.data.recipe_choice import SMALL_PHOTOS, on_data
from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.experiment.backbones import PRETRAINED
from playground.experiment.recipes import recipes
from playground.experiment.serialization import MAX_TOML_BYTES, from_toml
from playground.exports.curves import curves_table
from playground.interrupts import holding_back_ctrl_c
from playground.locale import Message, _
from playground.runs.active_runs import ActiveRuns
from playground.runs.driver import Driver
from playground.runs.index import Summary
from playground.runs.pacing import SLICE_SECONDS
from playground.runs.run import Run, Status
from playground.runs.scheduler import Scheduler
from playground.runs.store import Store

if TYPE_CHECKING:
    import pandas as pd

UNWATCHED_SLICE_SECONDS = 1  # with no curves to keep moving, longer slices waste less
FEW_STEPS = 100


class TrainingRun:
    def __init__(self, run: Run, store: Store) -> None:
        self._run, self._store = run, store
        self.save_problem: Message | None = None

    @property
    def id(self) -> str:
        return self._run.id

    @property
    def status(self) -> Status:
        return self._run.status

    @property
    def note(self) -> str:
        """Why it ended as it did, if that needs saying."""
        return str(self._run.note)

    @property
    def experiment(self) -> Experiment:
        return self._run.experiment

    @property
    def device(self) -> str | None:
        return self._run.device

    @property
    def seconds(self) -> float:
        return self._run.seconds

    @property
    def samples_seen(self) -> int:
        return self._run.samples_seen

    @property
    def validation_accuracy(self) -> float | None:
        return self._summary.validation_accuracy

    @property
    def test_accuracy(self) -> float | None:
        """None until the run is over, and for regression."""
        return self._summary.test_accuracy

    @property
    def validation_rmse(self) -> float | None:
        return self._summary.validation_rmse

    @property
    def test_rmse(self) -> float | None:
        return self._summary.test_rmse

    @property
    def test_baseline(self) -> float | None:
        """The test score of always answering the commonest class, or the mean."""
        return self._summary.test_baseline

    @property
    def history(self) -> "pd.DataFrame":
        """A row for each step."""
        return curves_table(self._run)

    @property
    def model(self) -> TrainedModel:
        return TrainedModel(self._run)

    def resume(self, cluster: str | None = None) -> Self:
        """Go on to the end, from where it was interrupted."""
        if not self._run.is_over:
            self._drive(self._take_up, cluster)
        return self

    def __repr__(self) -> str:
        return f"<{display.summary(self._run)}>"

    def _repr_html_(self) -> str:
        return display.card(self._run)

    @property
    def _summary(self) -> Summary:
        return Summary.of(self._run, 0, 0)

    def _take_up(self, active: ActiveRuns) -> Driver:
        self._store.claim(self._run)
        return active.activate(self._run)

    def _drive(self, take_on: Callable[[ActiveRuns], Driver], cluster: str | None) -> None:
        run, active = self._run, ActiveRuns(self._store)
        seconds = SLICE_SECONDS if display.in_notebook() else UNWATCHED_SLICE_SECONDS
        sources.fetch(run.experiment.data)
        sources.fetch_backbone(architecture_of(run.experiment).pretrained)
        with _trainer(cluster) as trainer, display.following(run) as update:
            driver = take_on(active)
            try:
                with closing(Scheduler(lambda: [trainer], seconds)) as scheduler:
                    driver.resume()
                    scheduler.serve(active)
                    _wait_for(driver, update)
            finally:
                self._store.release(run.id)
                self.save_problem = driver.save_problem
                if driver.save_problem:
                    display.tell(driver.save_problem)
                elif not run.is_over:
                    display.tell(_("Interrupted. It is stored as run {id}.", id=run.id))
        if run.status is Status.FAILED:
            raise PlaygroundError("{reason}", reason=run.note)


def train(
    experiment: AnyPath | Experiment,
    data: sources.DataSource | None = None,
    *,
    seed: int | None = None,
    epochs: int | None = None,
    device: str | None = None,
    cluster: str | None = None,
    **data_options: Any,
) -> TrainingRun:
    """Train a recipe, a TOML file or an Experiment, and score it on the test split."""
    changes = {name: v for name, v in {"seed": seed, "epochs": epochs}.items() if v is not None}
    chosen = _experiment(experiment)
    chosen.with_settings("training", **changes)  # refused before any data is read
    if device and device.upper() not in ("CPU", "GPU"):
        raise PlaygroundError("There is no device {name}. Use cpu or gpu.", name=device)
    if data_options and (data is None or sources.built_in(data)):
        raise PlaygroundError(
            "{name} is an option for your own data. Give that too, or leave it out. "
            "Other settings belong in the experiment.",
            name=min(data_options),
        )
    if data is not None:
        if cluster is None:
            processes.trainer()  # Keras starts while the data is read
        is_for_photos = (
            any(each.comes_first for each in chosen.layers) or chosen.name == SMALL_PHOTOS
        )
        name = sources.store(data, **{"as_photos": bool(is_for_photos)} | data_options)
        chosen = on_data(chosen, name)
    run = Run.to_train(chosen.with_settings("training", **changes), device and device.upper())
    if data is not None and run.phase.end < FEW_STEPS:
        display.tell(_("That makes only {steps} steps. Try more epochs.", steps=run.phase.end))
    result = TrainingRun(run, Store())
    result._drive(lambda active: active.add(run), cluster)
    return result


def open_run(id: str) -> TrainingRun:
    """A stored run, whether it was made here, in the app or by a command."""
    store = Store()
    return TrainingRun(store.load(id), store)


def list_runs() -> list[Summary]:
    """The newest first."""
    return Store().summaries()


def download_backbones(folder: AnyPath | None = None) -> None:
    """From Hugging Face, or from a folder that has their .safetensors files."""
    sources.fetch_backbone(tuple(PRETRAINED), folder)


def list_recipes() -> dict[str, Experiment]:
    return {name: recipe.experiment for name, recipe in recipes().items()}


def _wait_for(driver: Driver, update: Callable[[], None]) -> None:
    try:
        while not driver.is_at_rest:
            time.sleep(0.02)
            with holding_back_ctrl_c():
                update()
    except KeyboardInterrupt:
        driver.pause()
        if not display.in_notebook():  # where the caller would lose the run with the cell
            raise
        while not driver.is_at_rest:
            time.sleep(0.02)


@contextmanager
def _trainer(cluster: str | None) -> Iterator[Executor]:
    if cluster is None:
        yield processes.trainer()
        return
    from playground.workers.dask_executor import DaskExecutor  # Dask is an extra

    with DaskExecutor(cluster) as executor:
        if executor.problem:
            display.tell(executor.problem)
        yield executor


def _experiment(given: AnyPath | Experiment) -> Experiment:
    if isinstance(given, Experiment):
        return given
    if given in recipes():
        return recipes()[str(given)].experiment
    if not Path(given).is_file():
        raise PlaygroundError(
            "{name} is neither a recipe nor a file. The recipes are {names}.",
            name=str(given),
            names=", ".join(recipes()),
        )
    with Path(given).open("rb") as file:
        return from_toml(file.read(MAX_TOML_BYTES + 1))
