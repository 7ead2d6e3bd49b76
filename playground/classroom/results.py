"""The class's results, as CSV files for a spreadsheet."""

from playground.classroom.classroom import Classroom
from playground.data.spreadsheet import as_csv
from playground.experiment.task import METRICS
from playground.locale import in_english

SCORES = [f"{split}_{metric}" for metric in METRICS for split in ("validation", "test")]
RUN_NUMBERS = ("parameters", "epochs", *SCORES)


def challenges_csv(classroom: Classroom) -> bytes:
    nicknames, rows = {each.id: each.nickname for each in classroom.learners}, []
    for number, challenge in enumerate(classroom.roster.challenges, start=1):
        title, metric = f"{number}. {in_english(challenge.title)}", challenge.metric.name
        for place, id, parameters, validation, test in challenge.ranking():
            scores = {f"validation_{metric}": validation, f"test_{metric}": test}
            rows.append((title, place, nicknames[id], parameters, *map(scores.get, SCORES)))
    return as_csv(("challenge", "place", "nickname", "parameters", *SCORES), rows)


def runs_csv(classroom: Classroom) -> bytes:
    rows = []
    for learner in classroom.learners:
        account = classroom.account(learner)
        titles = {name: each.title for name, each in account.datasets.all().items()}
        for run in reversed(account.runs.listing()):
            words = map(in_english, (run.title, titles.get(run.data, ""), run.status.label))
            rows.append((learner.nickname, *words, *(getattr(run, each) for each in RUN_NUMBERS)))
    return as_csv(("nickname", "name", "data", "status", *RUN_NUMBERS), rows)
