"""Small browser components that redraw in place, where Streamlit's own would start afresh."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.runtime import get_instance

from playground.figures.charts import Figure

STATIC = Path(__file__).parents[1] / "static"
OnPick = Callable[[Any], object] | None
# HTML from playground.figures, or the data for the script in static/ that its "component" names.
Content = str | dict[str, Any]


def chart(figure: Figure, alt: str, view: object = "") -> dict[str, Any]:
    """A Plotly figure that keeps its zoom for as long as `view` stays the same."""
    figure["layout"]["uirevision"] = str(view)
    return {"component": "chart", "figure": figure, "alt": alt}


def show(content: Content, key: str, on_pick: OnPick = None, edition: str = "") -> None:
    """`on_pick` hears of clicks: on a heatmap's cell, or on an element that has `data-pick`."""
    name = "html" if isinstance(content, str) else content["component"]
    data = {"content": content, "panel": key, "edition": edition, "picks": bool(on_pick)}
    mount(name, f"panel-{key}", data, on_pick)


def mount(name: str, key: str, data: object, on_pick: OnPick = None) -> None:
    def picked() -> None:
        if on_pick and (value := st.session_state[key].get("pick")) is not None:
            on_pick(value)

    _component(name, get_instance())(data=data, key=key, on_pick_change=picked)


@cache
def _component(name: str, runtime: object) -> Callable[..., object]:
    """Registered once with each Streamlit runtime."""
    script = (STATIC / f"{name}.js").read_text(encoding="utf-8")
    return st.components.v2.component(f"playground_{name}", js=script, isolate_styles=False)


def plain(text: str) -> str:
    """Text that Streamlit will show as it is, and not as Markdown, links or pictures."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text).replace("\n", " ")
