"""Whether stored images go row by row or column by column. Only a person looking can be sure."""

import re
from dataclasses import replace

import numpy as np

from playground.data.importing.archives import Entry
from playground.data.importing.imported_data import ImportedData
from playground.data.importing.questions import Reading
from playground.errors import PlaygroundError
from playground.locale import Message, Text

CHOICES: dict[str, Text] = {
    "upright": Message("Row by row, as in MNIST"),
    "transposed": Message("Column by column, as in EMNIST"),
}


def upright(found: ImportedData, source: Entry, reading: Reading) -> ImportedData:
    if found.samples.inputs.ndim != 4:
        return found
    guess = "transposed" if re.search("(?<![a-z])emnist", source.name.lower()) else "upright"
    prompt = Message("How are the images stored?")
    answer = reading.choose("orientation", prompt, CHOICES, guess)
    if answer is None:
        raise PlaygroundError("The orientation is upright or transposed. Choose one of them.")
    if answer == "upright":
        return found
    inputs = np.ascontiguousarray(found.samples.inputs.swapaxes(1, 2))
    return replace(found, samples=replace(found.samples, inputs=inputs))
