"""The input that Inside looks at, and the galleries that lead there with a click."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import streamlit as st

from playground.data.catalog import data_set
from playground.data.samples import Samples
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.experiment import Experiment
from playground.figures import pictures
from playground.model.model import Model
from playground.ui.state.user_state import Subject, workspace
from playground.ui.widgets.model_previews import plane_and_dots


def gallery(
    experiment: Experiment,
    split: str,
    rows: np.ndarray,
    captions: Iterable[str],
    side: int = 56,
    wrong: np.ndarray | None = None,
) -> str:
    """Some samples of a split. Pass its clicks to `inspect`."""
    source = data_set(experiment.data)
    samples: Samples = getattr(splits_of(experiment), split)[rows]
    if source.kind == "points":
        plane, dots = plane_and_dots(experiment.data, experiment.training.seed)
        among_others = f'<g opacity="0.12">{dots}</g>{plane.dots(samples, ringed=True)}'
        return f'<div style="max-width:320px">{plane.figure(among_others)}</div>'
    if source.kind == "table":
        return pictures.feature_table(
            samples[:12], source.features, source.classes, list(captions)[:12]
        )
    images = (pictures.raw(image, source.brightest) for image in samples.inputs)
    return pictures.gallery(images, captions, side, wrong, [f"{split}:{row}" for row in rows])


def inspect(experiment: Experiment, pick: str) -> None:
    split, _, number = pick.partition(":")
    row, choices = int(number), workspace().choices
    sample: Samples = getattr(splits_of(experiment), split)[row : row + 1]
    if split == "test":
        choices.update({"input": "Test sample", "test-row": row})
    else:
        choices["input"] = "Chosen sample"
        workspace().subject = Subject(experiment.data.name, sample.inputs[0], int(sample.labels[0]))
    st.switch_page("pages/inside.py")


def inspect_picture(_: str = "") -> None:
    workspace().choices["input"] = "My picture"
    st.switch_page("pages/inside.py")


def own_inputs(model: Model) -> list[np.ndarray]:
    """The digits in the user's drawing or photo, if this model can read them."""
    with suppress(PlaygroundError):
        if picture := workspace().picture:
            return [each.pixels for each in picture.prepared(model.data_set)]
    return []
