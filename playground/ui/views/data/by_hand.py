"""Data made in the browser: drawings of the user's own classes, or points clicked onto a plane."""

import numpy as np
import streamlit as st

from playground.data.importing import ImportedData, Options
from playground.data.preprocessing.images import as_handwriting
from playground.errors import PlaygroundError
from playground.figures import pictures
from playground.figures.plane import clickable_plane
from playground.ui.state.user_state import workspace
from playground.ui.views.data import upload as adding
from playground.ui.widgets import picture_input as canvas
from playground.ui.widgets.components import plain, show
from playground.ui.widgets.controls import choice, switch

MOST_SAMPLES = 2000
POINT_CLASSES = ["A", "B", "C", "D"]


def draw_samples() -> None:
    space = workspace()
    sketches = space.kept.sketches

    def add() -> None:
        if space.drawing:
            pixels = np.rint(as_handwriting(space.drawing.image, 28) * 255).astype(np.uint8)
            sketches.append((pixels, space.choices["sketch-class"].strip()))
            canvas.keep_strokes(0)

    left, right = st.columns([1, 2], gap="medium")
    with left:
        canvas.pad()
    with right:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = choice(
                st.text_input,
                "This is a",
                "sketch-class",
                "",
                max_chars=30,
                width=220,
                placeholder="star, house, letter A",
                live=True,
            )
            st.button(
                "Add the drawing",
                on_click=add,
                type="primary",
                disabled=not (space.drawing and name.strip()) or len(sketches) >= MOST_SAMPLES,
            )
        st.caption(
            "Draw ten or more of each class, for two classes or more. Click one to remove it."
        )
        rows = []
        for label in dict.fromkeys(label for _, label in sketches):
            numbers = [n for n, (_, each) in enumerate(sketches) if each == label]
            images = (pictures.raw(sketches[n][0]) for n in numbers)
            rows.append((label, pictures.gallery(images, [""] * len(numbers), 42, picks=numbers)))
        show(
            pictures.labelled(rows),
            "sketches",
            on_pick=lambda n: int(n) < len(sketches) and sketches.pop(int(n)),
        )
        _offer(sketches, Options(ink=True), "My drawings")


def click_points() -> None:
    clicks = workspace().kept.clicks

    def undo() -> None:
        del clicks[-1:]

    left, right = st.columns([1, 1.3], gap="medium")
    with right:
        name = switch("Class", "point-class", POINT_CLASSES, label_visibility="visible")
        count = choice(
            st.slider, "Points for each click", "spray", 5, min_value=1, max_value=20, width=260
        )
        with st.container(horizontal=True):
            st.button("Undo", on_click=undo, disabled=not clicks)
            st.button("Clear", on_click=clicks.clear, disabled=not clicks)
    points = [point for click in clicks for point in click]

    def place(at: list[float]) -> None:
        middle = np.clip([2 * at[0] - 1, 1 - 2 * at[1]], -1, 1)
        spray = np.random.default_rng(len(points)).normal(0, 0.05 * (count > 1), (count, 2))
        if len(points) < MOST_SAMPLES:
            clicks.append([(each, name) for each in (middle + spray).clip(-1, 1)])

    with left:
        labels = [POINT_CLASSES.index(label) for _, label in points]
        show(
            clickable_plane(np.array([at for at, _ in points]).reshape(-1, 2), np.array(labels)),
            "clicked",
            on_pick=place,
        )
    with right:
        _offer(points, Options(), "My points", features=("x", "y"))


def _offer(
    samples: list[tuple[np.ndarray, str]],
    options: Options,
    title: str,
    features: tuple[str, ...] = (),
) -> None:
    if not samples:
        return
    inputs, labels = zip(*samples, strict=True)
    try:
        found = ImportedData.of(np.stack(inputs), labels, features=features).checked(options)
    except PlaygroundError as error:
        st.info(plain(str(error)))
    else:
        adding.offer(found, title)
