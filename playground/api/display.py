"""What the API shows: notes and a progress bar in a terminal, and pictures in a notebook."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from markupsafe import Markup
from rich.console import Console
from rich.progress import Progress

from playground.data.catalog import data_set
from playground.data.sizing import architecture_of
from playground.experiment.settings import printable
from playground.figures import colours
from playground.figures.curves import Curves, Measure
from playground.figures.diagram import diagram
from playground.figures.html import macros
from playground.locale import Text, _
from playground.runs.run import Run

FRAME_SECONDS = 0.25


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def tell(*lines: object) -> None:
    """On standard error, so that standard output holds only results."""
    for line in lines:
        print(printable(str(line)), file=sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Gives a function that takes a share from 0 to 1, and perhaps a new title."""
    console = Console(stderr=True, force_jupyter=False)
    is_shown = console.is_terminal and not in_notebook()
    with Progress(console=console, transient=True, disable=not is_shown) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share, title=None: bar.update(task, completed=share, description=title)


@contextmanager
def following(run: Run) -> Iterator[Callable[[], None]]:
    """Gives a function to call, as often as one likes, while the run trains."""
    if in_notebook():
        with _live_curves(run) as update:
            yield update
        return
    metric = run.task.metric
    with progress_bar(_("Starting Keras")) as report:

        def update_bar() -> None:
            if (score := run.validation_score) is not None:
                words = {"metric": metric.noun, "score": metric.written(score, 1)}
                title = _("Training, validation {metric} {score:>6}", **words)
                report(run.step / run.phase.end, title)
            elif run.features_done < 1:
                report(run.features_done, _("Working out each photo's features"))

        yield update_bar


def summary(run: Run) -> str:
    """One line."""
    facts: list[Text] = [run.title, data_set(run.experiment.data).title, run.status.label]
    if run.test_score is not None:
        facts.append(run.score_text("test"))
    elif run.validation_score is not None:
        facts.append(_("step {step:,} of {steps:,}", step=run.step, steps=run.phase.end))
        facts.append(run.score_text("validation"))
    return " · ".join(map(str, facts))


def card(run: Run, with_curves: bool = True) -> Markup:
    """It has no script, so it also shows offline, in any notebook, and once that is saved."""
    network = diagram(architecture_of(run.experiment), None, None, is_editable=False)
    curves = Curves(
        run.history, run.task.metric, run.steps_per_epoch, run.phase.end, run.rate_changes
    )
    measures = (Measure.LOSS, Measure.SCORE) if with_curves and run.history.checks else ()
    charts = [_chart(curves.scores(each), run.phase.end / run.steps_per_epoch) for each in measures]
    return macros("notebook").card(summary(run), network, charts, run.note, colours.BLUE)


def _chart(figure: dict[str, Any], epochs: float) -> Markup:
    """The Train page's own curves, as plain SVG."""
    traces = [each for each in figure["data"] if each.get("showlegend", True)]
    top = max(1, *(max(each["y"], default=0) for each in traces))
    lines = [
        (
            each["name"],
            each["line"]["color"],
            np.divide([each["x"], each["y"]], [[epochs], [top]]).T,
        )
        for each in traces
    ]
    return macros("notebook").chart(figure["layout"]["yaxis"]["title"]["text"], lines, top, epochs)


@contextmanager
def _live_curves(run: Run) -> Iterator[Callable[[], None]]:
    from IPython.display import HTML, display

    handle, drawn_at = display(HTML(card(run)), display_id=True), time.monotonic()

    def update() -> None:
        nonlocal drawn_at
        if time.monotonic() > drawn_at + FRAME_SECONDS:
            handle.update(HTML(card(run)))
            drawn_at = time.monotonic()

    try:
        yield update
    finally:
        handle.update(HTML(card(run)))
