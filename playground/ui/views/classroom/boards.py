"""The Class page's pictures: how to join, who is doing what, and the leaderboard."""

import segno
from markupsafe import Markup

from playground.classroom.challenge import Challenge
from playground.classroom.classroom import Classroom
from playground.classroom.roster import Member
from playground.data.baseline import baseline_score
from playground.figures import pictures
from playground.locale import _
from playground.ui.server import addresses, resources
from playground.ui.widgets.components import Content, html
from playground.ui.widgets.live import Live

Row = tuple[object, ...]


def how_to_join(classroom: Classroom) -> Markup:
    link, code = addresses.join_link(classroom), resources.needs_code() and classroom.roster.code
    picture = segno.make(link).svg_data_uri(border=3, light="white")
    return html.how_to_join(picture, link, addresses.site(), code, len(classroom.learners))


def learners(classroom: Classroom) -> Content:
    """Each run that is training has a button, which reports "learner:run"."""
    if not classroom.learners:
        return _("Nobody has joined yet.")
    by_name = sorted(classroom.learners, key=lambda each: each.nickname.casefold())
    header = _("Nickname"), _("Page"), _("Latest run"), _("Status"), _("Validation score")
    rows = (row for each in by_name for row in _rows(classroom, each))
    return pictures.table((*header, _("Stop")), rows)


def show_leaderboard(classroom: Classroom) -> None:
    def board() -> Content:
        if latest := classroom.challenge:
            return html.leaderboard(latest.title, _standings(classroom, latest))
        return _("No challenge has been set yet.")

    Live(lambda: {"board": board()}, None, seconds=1.5).place("board")


def _standings(classroom: Classroom, challenge: Challenge) -> Content:
    nicknames, going = {each.id: each.nickname for each in classroom.learners}, {}
    metric, written = challenge.metric, challenge.metric.written
    for learner in classroom.learners:
        runs = (each.run for each in classroom.account(learner).runs.active.training)
        scores = [run.validation_score for run in runs if challenge.admits(run)]
        if known := [score for score in scores if score is not None]:
            going[learner.id] = max(known, key=metric.merit)
    rows: list[Row] = []
    for place, id, parameters, validation, test in challenge.ranking():
        last = going.pop(id, None) if challenge.is_open else test
        scores_shown = written(validation), written(last)
        rows.append((place, nicknames.get(id, ""), f"{parameters:,}", *scores_shown))
    best_first = sorted(going.items(), key=lambda each: -metric.merit(each[1]))
    rows += [("–", nicknames.get(id, ""), "–", "–", written(score)) for id, score in best_first]
    if not rows:
        return _("No run has counted yet.") if challenge.is_open else _("No run counted.")
    on_test = None if challenge.is_open else baseline_score(challenge.start, "test")
    baselines = written(baseline_score(challenge.start, "validation")), written(on_test)
    rows.append(("", _("Baseline"), "", *baselines))
    header = (
        _("Place"),
        _("Nickname"),
        _("Parameters"),
        _("Validation {metric}", metric=metric.noun),
    )
    last_column = _("Training now") if challenge.is_open else _("Test {metric}", metric=metric.noun)
    return pictures.table((*header, last_column), rows)


def _rows(classroom: Classroom, learner: Member) -> list[Row]:
    runs, state = classroom.account(learner).runs, resources.states.get(learner.id)
    page = state.whereabouts if state else None
    who = learner.nickname, page.label if page else _("away")
    rows: list[Row] = []
    for run in (each.run for each in runs.active.training):
        alt = _("Stop {nickname}'s {run}", nickname=learner.nickname, run=run.title)
        progress = _("Training, {share:.0%}", share=run.step / run.phase.end)
        stop = pictures.Button(_("Stop"), f"{learner.id}:{run.id}", alt)
        score = run.task.metric.written(run.validation_score)
        rows.append((*who, run.title, progress, score, stop))
    rows = rows or [
        (*who, each.title, each.status.label, each.written(each.validation_score), "")
        for each in runs.listing(1)
    ]
    return rows or [(*who, "–", "–", "–", "")]
