"""The class's results, as CSV files for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

from playground.classroom.classroom import Classroom
from playground.locale import in_english

RUN_NUMBERS = ("parameters", "epochs", "validation_accuracy", "test_accuracy")


def challenges_csv(classroom: Classroom) -> bytes:
    nicknames = {each.id: each.nickname for each in classroom.learners}
    scores = ("parameters", "validation_accuracy", "test_accuracy")
    rows = (
        (f"{number}. {in_english(challenge.title)}", place, nicknames[id], *numbers)
        for number, challenge in enumerate(classroom.roster.challenges, start=1)
        for place, id, *numbers in challenge.ranking()
    )
    return _csv(("challenge", "place", "nickname", *scores), rows)


def runs_csv(classroom: Classroom) -> bytes:
    rows = []
    for learner in classroom.learners:
        account = classroom.account(learner)
        titles = {name: each.title for name, each in account.datasets.all().items()}
        for run in reversed(account.runs.listing()):
            words = map(in_english, (run.title, titles.get(run.data, ""), run.status.label))
            rows.append((learner.nickname, *words, *(getattr(run, each) for each in RUN_NUMBERS)))
    return _csv(("nickname", "name", "data", "status", *RUN_NUMBERS), rows)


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
