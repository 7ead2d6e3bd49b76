"""The model that comes with the app. To make it again: playground train reader --out THAT_FILE"""

from pathlib import Path

from playground.locale import Message
from playground.model.keras_file import read_model
from playground.model.model import Model
from playground.runs.run import Run

NAME, TITLE = "reader", Message("{name} · pretrained", name="reader")
FILE = Path(__file__).with_name("reader.keras")


def reader() -> Model:
    return read_model(FILE)


def run() -> Run:
    ready = Run.pretrained(reader(), TITLE)
    ready.id = NAME
    return ready
