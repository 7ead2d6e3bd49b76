"""Samples of any kind, a page at a time. A click on one opens it on the Inside page."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from playground.data.catalog import data_set
from playground.data.samples import Samples
from playground.data.splits import splits_of
from playground.experiment import Experiment
from playground.figures import pictures
from playground.figures.rows import sample_table
from playground.locale import _
from playground.ui.state.options import InputSource, Page
from playground.ui.state.user_state import Sample, UserState
from playground.ui.widgets.components import html
from playground.ui.widgets.model_previews import plane_and_dots

MOST_ROWS = 12  # of a table, on one page
Column = Callable[[int], object]  # from a sample's row in its split


@dataclass(frozen=True)
class Gallery:
    state: UserState
    experiment: Experiment
    split: str

    def show(
        self,
        rows: np.ndarray,
        caption: Column = lambda row: "",
        columns: dict[str, Column] | None = None,
        side: int = 56,
        wrong: np.ndarray | None = None,
    ) -> Markup:
        """Images have a `caption`. Points and a table's rows have `columns`, after their label."""
        source, samples = data_set(self.experiment.data), self._samples(rows)
        picks = [f"{self.split}:{row}" for row in rows]
        if not source.is_image:
            extra = {name: list(map(column, rows)) for name, column in (columns or {}).items()}
            table = sample_table(samples, source, extra, picks)
            return table if len(rows) else Markup()
        images = (pictures.raw(image, source.brightest) for image in samples.inputs)
        return pictures.gallery(images, (str(caption(row)) for row in rows), side, wrong, picks)

    def beside(
        self, rows: np.ndarray, drawn: np.ndarray, caption: Column, side: int = 56
    ) -> Markup:
        """Each sample, and then the picture that a network made of it."""
        pairs, brightest = (
            np.concatenate([self._samples(rows).inputs, drawn], axis=2),
            data_set(self.experiment.data).brightest,
        )
        images, picks = (
            (pictures.raw(each, brightest) for each in pairs),
            [f"{self.split}:{row}" for row in rows],
        )
        return pictures.gallery(images, (str(caption(row)) for row in rows), 2 * side, None, picks)

    def paged(
        self, id: str, rows: np.ndarray, size: int, draw: Callable[[np.ndarray], Markup]
    ) -> Markup:
        """All of `rows` can be reached. `draw` gets those of one page."""
        size = size if data_set(self.experiment.data).is_image else min(size, MOST_ROWS)
        last = max(len(rows) - 1, 0) // size
        page = min(self.state.options.run.pages.get(id, 0), last)
        first, shown = page * size, rows[page * size :][:size]
        text = _(
            "{first:,} to {last:,} of {total:,}",
            first=first + 1,
            last=first + len(shown),
            total=len(rows),
        )
        return draw(shown) + (html.pager(f"page:{id}", page, last, text) if last else "")

    def on_plane(self, rows: np.ndarray) -> Markup:
        """Where these lie among the others, if they are points."""
        if not data_set(self.experiment.data).can_be_plotted or not len(rows):
            return Markup()
        plane, dots = plane_and_dots(self.experiment)
        drawing = html.faint(dots) + plane.dots(self._samples(rows), ringed=True)
        return html.narrow(plane.figure(drawing), 260)

    def pick(self, pick: str) -> Page | None:
        """The action for any click in it."""
        kind, *name, number = pick.split(":")
        if kind == "page":
            self.state.options.run.pages[":".join(name)] = max(int(number), 0)
            return None
        return open_sample(self.state, self.experiment, kind, int(number))

    def _samples(self, rows: np.ndarray) -> Samples:
        return getattr(splits_of(self.experiment), self.split)[rows]


def open_sample(state: UserState, experiment: Experiment, split: str, row: int) -> Page | None:
    sample: Samples = getattr(splits_of(experiment), split)[row : row + 1]
    if not len(sample):  # a click on a page that has changed since
        return None
    options = state.options.inside
    if split == "test" and split == state.account.holdout.split_to_show(experiment):
        options.source, options.row = InputSource.SPLIT, row
    else:
        options.source = InputSource.CHOSEN
        chosen = Sample(sample.inputs[0], sample.labels[0].item())
        state.chosen_sample = data_set(experiment.data), chosen
    return Page.INSIDE
