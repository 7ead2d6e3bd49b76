"""The Class page's pictures: how to join, who is doing what, and the leaderboard."""

import segno
from markupsafe import Markup

from playground.classroom.challenge import Challenge
from playground.classroom.classroom import Classroom
from playground.classroom.roster import Member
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
    header = _("Nickname"), _("Page"), _("Latest run"), _("Status"), _("Validation accuracy")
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
    for learner in classroom.learners:
        runs = (each.run for each in classroom.account(learner).runs.active.training)
        if scores := [run.validation_accuracy or 0 for run in runs if challenge.admits(run)]:
            going[learner.id] = max(scores)

    rows: list[Row] = []
    for place, id, parameters, validation, test in challenge.ranking():
        last = going.pop(id, None) if challenge.is_open else test
        scores_shown = _percent(validation), _percent(last)
        rows.append((place, nicknames.get(id, ""), f"{parameters:,}", *scores_shown))
    best_first = sorted(going.items(), key=lambda each: -each[1])
    rows += [("–", nicknames.get(id, ""), "–", "–", _percent(score)) for id, score in best_first]
    if not rows:
        return _("No run has counted yet.") if challenge.is_open else _("No run counted.")
    header = _("Place"), _("Nickname"), _("Parameters"), _("Validation accuracy")
    last_column = _("Training now") if challenge.is_open else _("Test accuracy")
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
        rows.append((*who, run.title, progress, _percent(run.validation_accuracy), stop))
    rows = rows or [
        (*who, each.title, each.status.label, _percent(each.validation_accuracy), "")
        for each in runs.listing(1)
    ]
    return rows or [(*who, "–", "–", "–", "")]


def _percent(share: float | None) -> str:
    return f"{share:.2%}" if share else "–"
