"""All HTML comes from the macros in templates/, which escape whatever is not Markup already."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from playground import locale
from playground.formatting import percent, significant

_environment = Environment(
    loader=PackageLoader("playground.figures"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals.update(_=locale._, ngettext=locale.ngettext, markup=locale.markup)
_environment.filters.update(percent=percent, significant=significant)


@cache
def macros(template: str) -> Any:
    """For instance `macros("pictures").heading(text)`."""
    return _environment.get_template(f"{template}.html").module
