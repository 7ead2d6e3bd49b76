"""Plotly figures are built as plain dicts: plotly's own classes take longer than a live frame."""

from typing import Any

from markupsafe import escape

from playground.locale import Text

Figure = dict[str, Any]
GRID = "rgba(128,128,128,0.2)"
SHARE_FORMAT = {"tickformat": ".3~p", "hoverformat": ".2%"}


def plain(text: Text) -> str:
    """Plotly reads tags in every label, and this one is to be shown as it is."""
    return str(escape(text))


def axis(title: Text = "", **more: Any) -> dict[str, Any]:
    look = {"gridcolor": GRID, "zeroline": False}
    return {"title": {"text": plain(title), "standoff": 6}, **look, **more}


def loss_format(traces: list[dict[str, Any]]) -> dict[str, str]:
    """For an axis: plain decimals, or powers of ten once a loss has blown up."""
    if any(max(trace["y"], default=0) >= 1e8 for trace in traces):
        return {"exponentformat": "power"}
    return {"tickformat": ",.3~r", "hoverformat": ",.4f"}


def figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> Figure:
    defaults = {
        "height": height,
        "margin": {"l": 58, "r": 8, "t": 26, "b": 40},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return {"data": traces, "layout": defaults | layout}
