"""Plotly figures are built as plain dicts: plotly's own classes take longer than a live frame."""

from typing import Any

Figure = dict[str, Any]
GRID = "rgba(128,128,128,0.2)"


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    look = {"gridcolor": GRID, "zeroline": False}
    return {"title": {"text": title, "standoff": 6}, **look, **more}


def figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> Figure:
    defaults = {
        "height": height,
        "margin": {"l": 58, "r": 8, "t": 26, "b": 40},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": defaults | layout}
