"""Colours that colour-blind people can tell apart, on a light page and on a dark one."""

BLUE = "#2b83d6"  # training; negative values
ORANGE = "#e8710a"  # validation; positive values; mistakes
GREY = "#8a8f98"
# After Okabe and Ito.
CLASSES = (BLUE, ORANGE, "#009e73", "#cc79a7", "#c9b800", "#56b4e9", "#8c564b", GREY)


def nth(number: int) -> str:
    return CLASSES[number % len(CLASSES)]
