"""A language in which every sentence from the catalogue is bracketed. What is left was missed."""

import gettext
import io
import re

from babel.messages.pofile import read_po

from playground.locale.__main__ import TEMPLATE


class PseudoLocale(gettext.NullTranslations):
    def __init__(self):
        super().__init__()
        ids = (each.id for each in read_po(io.BytesIO(TEMPLATE.read_bytes())))
        self.keys = {key for id in ids for key in (id if isinstance(id, tuple) else [id])}

    def gettext(self, key):
        return f"⟦{key}⟧" if key in self.keys else key

    def ngettext(self, singular, plural, count):
        return self.gettext(singular if count == 1 else plural)


def words_outside_brackets(text):
    while "⟦" in text and (shorter := re.sub("⟦[^⟦⟧]*⟧", " ", text)) != text:
        text = shorter
    return set(re.findall(r"[A-Za-z][A-Za-z-]+", text))
