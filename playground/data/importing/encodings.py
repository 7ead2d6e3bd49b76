"""Which encoding some text is in, where its file does not say."""

import codecs
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from charset_normalizer import from_bytes

from playground.data.importing.questions import Reading
from playground.data.names import one_line
from playground.errors import PlaygroundError
from playground.locale import Message, Text

ENCODINGS = {
    "utf-8": Message("Unicode (UTF-8)"),
    "cp1252": Message("Western European (Windows)"),
    "cp850": Message("Western European (DOS)"),
    "mac-roman": Message("Western European (Mac)"),
    "cp1250": Message("Central European (Windows)"),
    "cp852": Message("Central European (DOS)"),
    "cp1251": Message("Cyrillic (Windows)"),
    "cp866": Message("Cyrillic (DOS)"),
    "cp1253": Message("Greek (Windows)"),
    "cp1254": Message("Turkish (Windows)"),
    "cp1255": Message("Hebrew (Windows)"),
    "cp1256": Message("Arabic (Windows)"),
    "cp874": Message("Thai (Windows)"),
    "cp932": Message("Japanese (Shift JIS)"),
    "gb18030": Message("Simplified Chinese (GBK)"),
    "cp950": Message("Traditional Chinese (Big5)"),
    "cp949": Message("Korean (EUC-KR)"),
}
# A few words cannot tell a hundred encodings apart, so the guess is among the usual ones.
USUAL_IN_TEXT = ("cp1252", "cp1251", "cp932", "gb18030", "cp950", "cp949")
USUAL_IN_NAMES = ("cp850", "cp866", "cp932", "gb18030", "cp950", "cp949")  # as Windows zips them


def encoding_of(lines: Iterable[bytes], usual: Sequence[str], reading: Reading) -> str:
    """The user's choice, or else a guess that they can correct. Plain ASCII raises no question."""
    sample = b"\n".join(line for line in lines if not line.isascii())
    if not sample:
        return "utf-8"
    choices = _choices(sample)
    if chosen := reading.options.encoding:
        encoding = _known(chosen)
        choices.setdefault(encoding, encoding)
    elif "utf-8" in choices:  # no guess is needed: other text is hardly ever valid UTF-8
        encoding = "utf-8"
    else:
        best = from_bytes(sample, cp_isolation=list(usual)).best()
        encoding = best.encoding if best else ""
    reading.ask("encoding", Message("How is its text encoded?"), choices, encoding or None)
    if not encoding:
        raise PlaygroundError("It is not clear how its text is encoded. Choose the encoding.")
    return encoding


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)  # some codecs, such as zip, are not for text
    except (LookupError, ValueError):
        raise PlaygroundError(
            "There is no encoding {name!r:.40}. Choose one such as utf-8, cp1252 or cp932.",
            name=encoding,
        ) from None
    return codecs.lookup(encoding).name


def _choices(sample: bytes) -> dict[str, Text]:
    """The encodings that the sample can be in, each with how it would read."""
    choices: dict[str, Text] = {}
    for encoding, title in ENCODINGS.items():
        with suppress(UnicodeError):
            words = re.split(r"[\s/,;]", sample.decode(encoding)[:5000])
            example = " ".join(dict.fromkeys(word for word in words if not word.isascii()))
            choices[encoding] = Message(
                "{encoding}: {example}", encoding=title, example=one_line(example[:30])
            )
    return choices
