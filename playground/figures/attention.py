"""What one patch attends to in each head, and the arithmetic of one of them."""

from typing import NamedTuple

import numpy as np
from markupsafe import Markup
from PIL import Image

from playground.figures import pictures
from playground.figures.html import macros
from playground.formatting import percent, significant
from playground.locale import _

ROWS_SHOWN, NUMBERS_SHOWN = 4, 3


class Head(NamedTuple):
    """One head's work for one patch. The arrays have a row for each patch that it looks at."""

    query: np.ndarray
    products: np.ndarray
    shares: np.ndarray
    values: np.ndarray


def heads_of(
    query: np.ndarray, key: np.ndarray, value: np.ndarray, count: int, patch: int
) -> list[Head]:
    """From one sample's maps."""
    heads = []
    parts = (
        np.split(x.reshape(-1, x.shape[-1]).astype(float), count, 1) for x in (query, key, value)
    )
    for q, k, v in zip(*parts, strict=True):
        products = k @ q[patch]
        powers = np.exp((products - products.max()) / np.sqrt(q.shape[1]))
        heads.append(Head(q[patch], products, powers / powers.sum(), v))
    return heads


def attention(
    picture: Image.Image, grid: tuple[int, ...], heads: list[Head], patch: int, chosen: int
) -> Markup:
    def name(number: int) -> str:
        return "({}, {})".format(*(each + 1 for each in divmod(number, grid[1])))

    def written(numbers: np.ndarray) -> str:
        more = ", …" * (len(numbers) > NUMBERS_SHOWN)
        return ", ".join(significant(each, 2) for each in numbers[:NUMBERS_SHOWN]) + more

    query, products, shares, values = heads[chosen]
    order, root = np.argsort(-shares), np.sqrt(len(query))
    rows = [
        (
            name(n),
            significant(products[n]),
            significant(products[n] / root),
            percent(shares[n]),
            written(values[n]),
        )
        for n in order[:ROWS_SHOWN]
    ]
    if len(rest := order[ROWS_SHOWN:]):
        rows.append(
            (_("the other {count:,}", count=len(rest)), "", "", percent(shares[rest].sum()), "")
        )
    rows.append((_("The mix"), "", "", "", written(shares @ values)))
    header = _("Patch"), _("query · key"), f"÷ √{len(query)}", _("Softmax"), _("× its value")
    title = _(
        "Head {head}, for patch {patch}, whose query is {query}",
        head=chosen + 1,
        patch=name(patch),
        query=written(query),
    )
    maps = [
        pictures.data_url(pictures.signed(h.shares.reshape(grid), h.shares.max())) for h in heads
    ]
    figure = macros("inside").attention(pictures.data_url(picture), maps, *grid, patch, chosen)
    return figure + pictures.heading(title) + pictures.table(header, rows)
