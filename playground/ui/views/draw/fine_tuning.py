"""Correcting the network: collect your own samples, and fine-tune a copy on them."""

from contextlib import suppress

import numpy as np
import streamlit as st

from playground.data.samples import Samples
from playground.data.splits import splits_of
from playground.errors import PlaygroundError
from playground.figures import pictures
from playground.runs.run import Run
from playground.ui.state.picture import Picture
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets import picture_input as canvas
from playground.ui.widgets.components import plain, show
from playground.workers import rpc

MOST_SAMPLES = 500


def teach(run: Run, picture: Picture | None) -> None:
    source, space = run.latest().data_set, workspace()
    own = space.kept.corrections.setdefault(run.experiment.data.name, [])
    found = []
    with suppress(PlaygroundError):  # the answer beside this explains a picture that cannot be read
        found = picture.prepared(source) if picture else []

    def collect() -> None:
        if picture and (name := st.session_state.correction) is not None:
            own.append((found[picture.focus or 0].pixels, source.classes.index(name)))
            if picture is space.drawing and len(found) == 1:
                canvas.keep_strokes(0)  # ready for the next one
        st.session_state.correction = None

    is_ready = picture and (len(found) == 1 or picture.focus in range(len(found)))
    st.pills(
        "That was a" if is_ready or not found else "Click a digit's box, then say what it was",
        source.classes,
        key="correction",
        format_func=plain,
        on_change=collect,
        disabled=not is_ready or len(own) >= MOST_SAMPLES,
        help=f"Adds the picture to your own samples, up to {MOST_SAMPLES}.",
    )
    if not own:
        st.caption("Say what you drew, a few times over. Then a copy of the network can learn it.")
        return
    st.caption(f"Your samples: {len(own)}. Click one to remove it.")
    images = (pictures.raw(pixels, source.brightest) for pixels, _ in own)
    captions = (source.classes[label] for _, label in own)
    gallery = pictures.gallery(images, captions, 28, picks=range(len(own)))
    show(gallery, "own-samples", on_pick=lambda row: int(row) < len(own) and own.pop(int(row)))
    # The wish is noted first, since a pad that was just cleared may start the page again.
    state = st.session_state
    st.button("Fine-tune a copy", type="primary", on_click=lambda: state.update(tune=True))
    if state.get("tune"):
        inputs, labels = zip(*own, strict=True)
        with st.spinner("Fine-tuning, then scoring"):
            state.tune = False
            _fine_tune(run, Samples.of(np.stack(inputs), np.array(labels)))
        st.rerun()
    if report := space.tuning_reports.get(run.id):
        show(pictures.table(("Accuracy on", "Before", "After"), report), "tuning-report")
        st.caption("It has now seen your samples, so the real test is to draw new ones.")


def _fine_tune(run: Run, own: Samples) -> None:
    before = run.latest()
    test = splits_of(before.experiment).test
    after = lab().call_bulk(rpc.fine_tune, before, own)
    tuned = lab().adopt(after, f"{before.experiment.name}, fine-tuned")
    on_own = [lab().call(rpc.probabilities, model, own.inputs) for model in (before, after)]
    report = [(f"Your samples ({len(own)})", *(f"{own.accuracy_of(each):.0%}" for each in on_own))]
    if not lab().hides_test(run.experiment.data.name):
        on_test = (test.accuracy_of(lab().test_probabilities(each)) for each in (run, tuned))
        report.append(
            (f"{before.data_set.title}, test split", *(f"{each:.2%}" for each in on_test))
        )
    workspace().tuning_reports[tuned.id] = report
    workspace().run = tuned
