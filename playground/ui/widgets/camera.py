"""The webcam, and the shrinking of photos in the browser. static/camera.js does both."""

from urllib.parse import urlsplit

import streamlit as st

from playground.experiment.backbones import PHOTO_SIDE
from playground.locale import N_, unfilled
from playground.ui.widgets.components import mount

WORDS = {
    "on": N_("Switch the webcam on"),
    "off": N_("Switch the webcam off"),
    "picture": N_("What the webcam sees"),
    "refused": N_("The webcam did not start ({reason}). Allow it in the browser, and try again."),
    "sending": N_("Adding photo {number} of {count}"),
    "failed": N_("{file} was not added. {reason}"),
    "frame": N_("A frame"),
    "offline": N_("The server does not answer."),
}


def is_allowed() -> bool:
    """Browsers lend a camera only over HTTPS, or to a page of their own computer."""
    address = urlsplit(st.context.url or "http://localhost")
    return address.scheme == "https" or address.hostname in ("localhost", "127.0.0.1", "::1")


def camera(sends_frames: bool) -> None:
    """It sends frames to the live feed, or else serves the cards on the page."""
    words = {name: unfilled(key) for name, key in WORDS.items()}
    data = {"sendsFrames": sends_frames, "side": 2 * PHOTO_SIDE, "words": words}
    mount("camera", "camera", data)
