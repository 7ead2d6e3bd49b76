"""The model that comes with the app. To make it again: playground train reader --out THIS_FILE"""

from pathlib import Path

from playground.engine.reading import read_model
from playground.engine.records import Model

NAME = "reader"
FILE = Path(__file__).with_name("reader.keras")


def reader() -> Model:
    return read_model(FILE)
