import streamlit as st

from playground.ui import comparing, model_import, run_table
from playground.ui.form import switch

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("Runs", anchor=False, width="content")
    view = switch("View", "runs-view", ["All runs", "Race", "Import a model"])

if view == "Race":
    comparing.race()
elif view == "Import a model":
    model_import.importer()
elif runs := run_table.actions(run_table.table()):
    comparing.compare(runs)
