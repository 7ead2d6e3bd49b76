from urllib.parse import urlsplit

import streamlit as st

from playground.data import downloads
from playground.data.dataset import DataSet
from playground.locale import _
from playground.ui.state.user_state import UserState
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button
from playground.ui.widgets.live import redraw_if_changed


def require_data(state: UserState, source: DataSet) -> bool:
    """Whether the data is here. If not, say how to get it: nothing is fetched unasked."""
    if source.is_here:
        return True
    files, title = source.missing_files, plain(source.title)

    def news() -> object:
        progress = downloads.progress(files)
        return source.is_here, progress and (round(progress.share, 2), progress.error)

    redraw_if_changed(news, news())
    progress = downloads.progress(files)
    if not files:
        st.info(_("{data} is not on this computer. Add it on the Data page.", data=title))
    elif progress and not progress.error:
        text = _("Downloading {data}: {share:.0%}", data=title, share=progress.share)
        st.progress(progress.share, text)
    elif state.is_learner:
        st.info(_("{data} is not on this computer. Ask the teacher to download it.", data=title))
    else:
        size, host = sum(file.size for file in files) / 1e6, urlsplit(files[0].url).hostname
        where = {"data": title, "size": size, "host": host}
        st.info(_("{data} is downloaded once: {size:.0f} MB from `{host}`.", **where))
        if progress:
            st.error(plain(progress.error))
        button(_("Download {data}", data=source.title), downloads.start, files, type="primary")
    return False
