import streamlit as st

from playground.data.catalog import data_set
from playground.data.splits import splits_of
from playground.ui import draft, plane, samples, settings
from playground.ui.components import plain, show
from playground.ui.downloading import offer_download

st.subheader("What the next run learns from", anchor=False)
with st.container(horizontal=True, width=720):
    settings.data_choice()
experiment = draft.current()
source = data_set(experiment.data)
st.caption(plain(source.credit))
if not offer_download(source):
    st.stop()

splits = splits_of(experiment)
left, right = st.columns(2, gap="medium")
if source.kind == "points":
    with left:
        show(plane.boundary_and_units(experiment, None)[0], "points")
    with right:
        samples.as_table(splits.training, source)
else:
    with left:
        samples.by_class(experiment)
    with right:
        samples.as_numbers(splits.training, source)
samples.counts(splits, source)
