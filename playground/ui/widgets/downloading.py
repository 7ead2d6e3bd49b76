"""Asking before anything is downloaded: a data set, or a pretrained network."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import streamlit as st

from playground.data import downloads, pretrained_files
from playground.data.catalog import data_set
from playground.data.dataset import DataSet
from playground.data.downloads import RemoteFile
from playground.data.sizing import architecture_of
from playground.experiment import Experiment
from playground.experiment.backbones import PRETRAINED
from playground.locale import Text, _
from playground.ui.state.user_state import UserState
from playground.ui.widgets.binding import Binding
from playground.ui.widgets.components import plain
from playground.ui.widgets.controls import button, control
from playground.ui.widgets.live import redraw_if_changed


def is_ready(experiment: Experiment) -> bool:
    """Whether all that it needs is on this computer."""
    networks = architecture_of(experiment).pretrained
    return data_set(experiment.data).is_here and not pretrained_files.missing(networks)


def require_data(state: UserState, source: DataSet) -> bool:
    """Whether the data is here. If not, say how to get it."""
    if source.is_here:
        return True
    if source.missing_files:
        _offer(state, source.title, source.missing_files)
    else:
        redraw_if_changed(lambda: source.is_here, False)
        st.info(
            _("{data} is not on this computer. Add it on the Data page.", data=plain(source.title))
        )
    return False


def require_backbone(state: UserState, *experiments: Experiment) -> bool:
    """Likewise, for any pretrained networks that they begin with."""
    networks = [*{name: None for each in experiments for name in architecture_of(each).pretrained}]
    if not (files := pretrained_files.missing(networks)):
        return True
    _offer(state, _("The pretrained backbone"), files)
    st.caption(" ".join(str(PRETRAINED[name].credit) for name in networks))
    if not state.is_learner:
        with st.popover(_("Take it from a folder")):
            binding = Binding(
                "models folder", "", lambda folder: pretrained_files.copy_from(folder, files)
            )
            label = _("A folder on this computer that holds the .safetensors files")
            control(st.text_input, label, binding)
    return False


def _offer(state: UserState, title: Text, files: Sequence[RemoteFile]) -> None:
    def news() -> object:
        progress = downloads.progress(files)
        is_here = all(file.path.exists() for file in files)
        return is_here, progress and (round(progress.share, 2), progress.error)

    redraw_if_changed(news, news())
    progress, name = downloads.progress(files), plain(title)
    if progress and not progress.error:
        st.progress(
            progress.share, _("{data} is downloading: {share:.0%}", data=name, share=progress.share)
        )
    elif state.is_learner:
        st.info(_("{data} is not on this computer. Ask the teacher to download it.", data=name))
    else:
        size, host = sum(file.size for file in files) / 1e6, urlsplit(files[0].url).hostname
        where = {"data": name, "size": size, "host": host}
        st.info(
            _(
                "{data} is not here yet. It is downloaded once: {size:.0f} MB from `{host}`.",
                **where,
            )
        )
        if progress:
            st.error(plain(progress.error))
        button(
            _("Download"), downloads.start, files, type="primary", key=f"download {files[0].url}"
        )
