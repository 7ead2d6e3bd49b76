"""Small browser components that redraw in place, where Streamlit's own would start afresh."""

import hashlib
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import escape
from streamlit.runtime import get_instance

from playground.figures.charts import Figure
from playground.figures.html import macros
from playground.locale import Text
from playground.ui.server.downloads import Download, on_offer
from playground.ui.widgets.binding import current_session, send

STATIC = Path(__file__).parents[1] / "static"
OnPick = Callable[[Any], Any] | None
# Markup, plain text, or the data for the script in static/ that its "component" names.
Content = Text | dict[str, Any]
html = macros("pages")


def chart(figure: Figure, alt: Text, view: object = "") -> dict[str, Any]:
    """A Plotly figure that keeps its zoom for as long as `view` stays the same."""
    figure["layout"]["uirevision"] = str(view)
    return {"component": "chart", "figure": figure, "alt": str(alt)}


def show(content: Content, key: str, on_pick: OnPick = None, edition: int = 0) -> None:
    """`on_pick` is the action for a click on a heatmap's cell, or on anything with `data-pick`."""
    name = content["component"] if isinstance(content, dict) else "html"
    data = {"content": safe(content), "panel": key, "edition": edition, "picks": bool(on_pick)}
    mount(name, f"panel-{key}", data, on_pick)


def safe(content: Content) -> str | dict[str, Any]:
    """Whatever did not come from a template is text."""
    return content if isinstance(content, dict) else escape(content)


def mount(name: str, key: str, data: object, on_pick: OnPick = None) -> None:
    def picked() -> None:
        if on_pick and (value := st.session_state.get(key, {}).get("pick")) is not None:
            send(partial(on_pick, value))

    _component(name, get_instance())(data=data, key=key, on_pick_change=picked)


def download_link(label: str, key: str, name: str, make: Callable[[], bytes]) -> None:
    """The file is made when it is clicked, and is on offer for as long as the tab lives."""
    session = current_session()
    token = hashlib.sha256(f"{session.token} {key}".encode()).hexdigest()[:32]
    on_offer[token] = st.session_state[f"download {key}"] = Download(session.state, name, make)
    show(html.download(label, token), f"download-{key}")


def plain(text: object) -> str:
    """Text that Streamlit will show as it is, and not as Markdown, links or pictures."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text)).replace("\n", " ")


@cache
def _component(name: str, runtime: object) -> Callable[..., object]:
    """Registered once with each Streamlit runtime."""
    script = (STATIC / f"{name}.js").read_text(encoding="utf-8")
    return st.components.v2.component(f"playground_{name}", js=script, isolate_styles=False)
