from urllib.parse import urlsplit

import streamlit as st

from playground.data.dataset import DataSet
from playground.data.downloads import download
from playground.errors import PlaygroundError
from playground.ui.state.user_state import workspace
from playground.ui.widgets.components import plain


def offer_download(source: DataSet) -> bool:
    """Whether the data is here. If not, offer it: nothing is fetched unasked."""
    if not (files := source.missing_files):
        return True
    size, host = sum(file.size for file in files) / 1e6, urlsplit(files[0].url).hostname
    if workspace().is_learner:
        st.info(f"{source.title} is not on this computer. Ask the teacher to download it.")
        return False
    st.info(f"{source.title} is downloaded once: {size:.0f} MB from `{host}`.")
    if st.button(f"Download {source.title}", type="primary"):
        try:
            download(files, st.progress(0.0).progress)
        except PlaygroundError as error:
            st.error(plain(str(error)))
        else:
            st.rerun()
    return False
