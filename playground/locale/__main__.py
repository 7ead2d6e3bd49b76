"""Collects the key of every sentence into messages.pot: python -m playground.locale"""

import io
import re
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

from playground.experiment.recipes import recipes

TEMPLATE = Path(__file__).with_name("messages.pot")
SOURCES = [("**.py", "python"), ("figures/templates/**", "jinja2.ext:babel_extract")]
# The calls whose first argument is a key, besides the errors, which are found by their names.
MARKERS = ("_", "N_", "markup", "Message")


def catalog() -> Catalog:
    package, found = Path(__file__).parents[1], Catalog()
    keywords = dict.fromkeys([*MARKERS, *error_names(package)]) | {"ngettext": (1, 2)}
    for file, _line, key, *_ in extract_from_dir(package, SOURCES, keywords=keywords):
        found.add(key, locations=[(file, 0)])
    for name, recipe in recipes().items():
        found.add(recipe.lesson.key, locations=[(f"experiment/recipes/{name}.toml", 0)])
    return found


def error_names(package: Path) -> set[str]:
    source = "".join(path.read_text(encoding="utf-8") for path in package.rglob("*.py"))
    return {"PlaygroundError", *re.findall(r"^class (\w+)\(PlaygroundError\)", source, re.M)}


def template() -> bytes:
    """With no dates or line numbers, so that it changes only when a sentence does."""
    content = io.BytesIO()
    write_po(content, catalog(), 100, omit_header=True, sort_output=True, include_lineno=False)
    return content.getvalue()


if __name__ == "__main__":
    TEMPLATE.write_bytes(template())
