"""Colours that colour-blind people can tell apart, on a light page and on a dark one."""

BLUE = "#2b83d6"  # training; negative values
ORANGE = "#e8710a"  # validation; positive values; mistakes
GREY = "#8a8f98"
# The first six follow Okabe and Ito. Charts that need more also vary the markers, or name them.
CLASSES = (
    BLUE,
    ORANGE,
    "#009e73",
    "#cc79a7",
    "#c9b800",
    "#56b4e9",
    "#a9714b",
    GREY,
    "#8f6ae0",
    "#d1495b",
)


def nth(number: int) -> str:
    return CLASSES[number % len(CLASSES)]
