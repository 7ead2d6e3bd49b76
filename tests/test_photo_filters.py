import pytest

from playground.data import photo_filters
from playground.errors import PlaygroundError


@pytest.mark.parametrize(
    "text",
    [
        "1 -2\n1/2 0",
        "1,-2\n0.5,0",
        "1;-2\n.5\t0\n",
        "1 -2; 0.5 0",
        "[[1,-2],[0.5, 0]]",
        "[[1, −2],\r\n\r\n [0.5, 0]]",
    ],
)
def test_a_typed_filter_has_the_typed_numbers_on_every_colour_however_it_is_written(text):
    squares = photo_filters.typed(text)[0][..., 0].transpose(2, 0, 1)
    assert squares.tolist() == [[[1, -2], [0.5, 0]]] * 3


def test_one_typed_row_is_the_middle_of_a_square():
    square = photo_filters.typed("1,0,-1")[0][..., 0, 0]
    assert square.tolist() == [[0, 0, 0], [1, 0, -1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "rows"),
        ("1 " * 12, "up to 11"),
        ("1 2\n3", "Row 2 has 1"),
        ("0,5 0,5", "'0,5'"),
        ("1 2\n3 {x}", "Row 2 has '{x}'"),
        ("1,,2", "Row 1"),
        ("1/0", "Row 1"),
        ("1/", "Row 1"),
        ("nan", "Row 1"),
    ],
)
def test_a_bad_typed_filter_says_where(text, message):
    with pytest.raises(PlaygroundError, match=message):
        photo_filters.typed(text)
