"""Names that come from a user's files, made safe to print on one line of a terminal."""

import re

from playground.experiment.settings import printable

ESCAPE_CODE = re.compile(r"\x1b\[[0-9;?]*[@-~]")
LONGEST_NAME = 60


def without_controls(text: str) -> str:
    """Bytes that Python could not decode in a file's name become question marks."""
    return printable(ESCAPE_CODE.sub("", text)).encode(errors="replace").decode()


def one_line(text: str) -> str:
    return " ".join(without_controls(text).split())


def tidy_name(name: object) -> str:
    return one_line(str(name))[:LONGEST_NAME]


def in_natural_order(name: str) -> list[int | str]:
    """A key for sorting, by which 9 comes before 10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d{1,9})", name)]
