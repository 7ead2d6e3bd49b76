"""The Draw page's answer."""

from html import escape

from PIL import Image

from playground.data.pictures import to_input
from playground.engine import tasks
from playground.engine.records import Model
from playground.figures import pictures
from playground.ui.live import Panels
from playground.ui.workspace import lab


def answer(model: Model, drawing: Image.Image | None) -> Panels:
    source = model.data_set
    pixels = to_input(drawing, source) if drawing else None
    if pixels is None:
        return {"answer": "Draw a digit. The answer comes when you lift the pen.", "seen": ""}
    probabilities = lab().ask(tasks.probabilities, model, pixels[None])[0]
    verdict = (
        f'<p class="np-verdict">Prediction: {escape(source.classes[probabilities.argmax()])}</p>'
    )
    seen = pictures.picture(pictures.raw(pixels, source.brightest), 168, "The network's input")
    return {
        "answer": verdict + pictures.bars(probabilities, source.classes),
        "seen": pictures.heading("What the network sees") + seen,
    }
