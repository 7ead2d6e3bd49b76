"""The class's results, as CSV files for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

from playground.classroom.classroom import Classroom

RUN_COLUMNS = (
    "name",
    "data",
    "status",
    "parameters",
    "epochs",
    "validation_accuracy",
    "test_accuracy",
)


def challenges_csv(room: Classroom) -> bytes:
    nicknames = {each.id: each.nickname for each in room.learners}
    header = (
        "challenge",
        "place",
        "nickname",
        "parameters",
        "validation_accuracy",
        "test_accuracy",
    )
    rows = (
        (
            f"{number}. {challenge.title}",
            place,
            nicknames[id],
            entry.parameters,
            entry.validation_accuracy,
            None if challenge.is_open else entry.test_accuracy,
        )
        for number, challenge in enumerate(room.register.challenges, start=1)
        for place, id, entry in challenge.ranking()
    )
    return _csv(header, rows)


def runs_csv(room: Classroom) -> bytes:
    rows = (
        (learner.nickname, *(getattr(summary, column) for column in RUN_COLUMNS))
        for learner in room.learners
        for summary in reversed(room.desk(learner).listing())
    )
    return _csv(("nickname", *RUN_COLUMNS), rows)


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([header, *(map(_inert, row) for row in rows)])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, even after a semicolon."""
    if not isinstance(cell, str):
        return cell
    parts = cell.split(";")
    return ";".join(
        f"'{each}" if each.lstrip(' \t\r\n"')[:1] in set("=+-@") else each for each in parts
    )
