"""Adding the user's own data from files: options, and a preview of what was understood."""

import threading
from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st

from playground.data import importing
from playground.data.importing import ImportedData, Options
from playground.data.importing.columns import ChoiceError
from playground.data.importing.imported_data import MAX_SIDE
from playground.data.splits import stratified_order
from playground.errors import PlaygroundError
from playground.figures import pictures
from playground.figures.counts import counts_figure
from playground.limits import limits
from playground.ui.state import draft
from playground.ui.state.user_state import lab, workspace
from playground.ui.widgets.components import chart, plain, show

_readers = threading.Semaphore(2)  # a whole class reading at once could fill the memory


def from_files() -> None:
    files = st.file_uploader(
        "A zip with a folder of pictures for each class; a CSV, TSV or xlsx table; an .npz; "
        "or four IDX files",
        accept_multiple_files=True,
        max_upload_size=limits().upload_megabytes,
    )
    if not files:
        return
    state, key = st.session_state, "+".join(file.file_id for file in files)
    options = Options(
        size=state.get(f"size {key}"),
        ink=state.get(f"ink {key}", False),
        label=state.get(f"label {key}"),
        features=tuple(
            name for name in state.get(f"features {key}", ()) if name != state.get(f"label {key}")
        ),
    )
    if state.get("reading", (None,))[0] != (key, options):
        bar = st.progress(0.0, "Reading")
        try:
            with _readers:
                result: ImportedData | PlaygroundError = importing.read(
                    [(file.name, file.getvalue()) for file in files],
                    options,
                    lambda share: bar.progress(min(share, 1), "Reading"),
                )
        except PlaygroundError as error:
            result = error
        state.reading = (key, options), result
        bar.empty()
    result = state.reading[1]

    with st.container(horizontal=True, vertical_alignment="bottom"):
        _options(key, options, result)
    if isinstance(result, PlaygroundError):
        st.error(plain(str(result)))
    else:
        offer(result, "IDX files" if "ubyte" in files[0].name else Path(files[0].name).stem)
        _preview(result)


def _options(key: str, options: Options, result: ImportedData | PlaygroundError) -> None:
    found = result if isinstance(result, ImportedData) else None
    if isinstance(result, ImportedData | ChoiceError) and result.columns:
        st.session_state[f"columns {key}"] = result.columns
    if columns := st.session_state.get(f"columns {key}"):
        st.selectbox(
            "Label",
            columns,
            None,
            key=f"label {key}",
            width=220,
            placeholder=found.label if found else "Choose a column",
        )
        if not found or found.features:
            st.multiselect(
                "Features",
                columns,
                key=f"features {key}",
                placeholder="Every column of numbers",
                help="With just two, you can watch the boundary move.",
            )
    if found and found.is_resizable:
        st.number_input(
            "Size in pixels",
            8,
            MAX_SIDE,
            None,
            key=f"size {key}",
            width=150,
            placeholder=str(found.samples.inputs.shape[1]),
        )
    if options.ink or (found and found.samples.inputs.ndim == 4):
        st.toggle(
            "These are handwriting",
            key=f"ink {key}",
            help="Prepares pictures as MNIST's digits were, and lets you draw for the network.",
        )


def offer(found: ImportedData, title: str) -> None:
    st.markdown(plain(found.summary()))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.text_input("Name", title, max_chars=60, width=260).strip() or title
        if st.button("Train on this data", type="primary"):
            draft.use_data(lab().add_data(found, title))
            workspace().choices.pop("data-view", None)
            st.switch_page("pages/train.py")


def _preview(found: ImportedData) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        show(_examples(found), "examples")
    with right:
        rest, test = found.split_rows()
        labels = found.samples.labels
        rest = labels[rest][stratified_order(labels[rest], np.random.default_rng(0))]
        held = round(len(rest) * draft.validation_share_for(len(rest)))
        splits = {"Training": rest[held:], "Validation": rest[:held], "Test": labels[test]}
        show(
            chart(counts_figure(splits, found.classes), "Samples of each class in each split"),
            "preview-counts",
        )
        if found.left_out:
            st.warning(f"Left out: {len(found.left_out):,}")
            st.dataframe(pd.DataFrame(found.left_out, columns=["What", "Why"]), hide_index=True)


def _examples(found: ImportedData) -> str:
    samples, rows = found.samples, []
    firsts = [np.flatnonzero(samples.labels == label)[:8] for label in range(len(found.classes))]
    if samples.inputs.ndim == 2:
        return pictures.feature_table(
            samples[np.concatenate([each[:3] for each in firsts[:6]])],
            found.features,
            found.classes,
        )
    for name, chosen in zip(found.classes, firsts, strict=True):
        images = (pictures.raw(image, found.brightest) for image in samples.inputs[chosen])
        rows.append((name, pictures.gallery(images, [""] * len(chosen))))
    return pictures.labelled(rows)
