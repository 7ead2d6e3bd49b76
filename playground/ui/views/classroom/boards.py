"""The Class page's pictures: how to join, who is doing what, and the leaderboard."""

from html import escape

import segno

from playground.classroom.accounts import Desk
from playground.classroom.challenge import Challenge
from playground.classroom.classroom import Classroom
from playground.figures import pictures
from playground.runs.run import Run
from playground.ui.server import addresses as links
from playground.ui.server import resources as host


def how_to_join(room: Classroom) -> str:
    link, code = links.join_link(room), room.register.code
    picture = segno.make(link).svg_data_uri(border=3, light="white")
    words = f"<p>Scan the picture, or open</p><b>{escape(links.site())}</b>"
    if host.needs_code():
        words += f'<p>and type the join code</p><b class="np-code">{code[:5]} {code[5:]}</b>'
    count = len(room.learners)
    words += f"<p>{count} {'learner has' if count == 1 else 'learners have'} joined.</p>"
    image = f'<img src="{picture}" alt="A QR code for {escape(link)}">'
    return f'<div class="np-join">{image}<div>{words}</div></div>'


def learners(room: Classroom) -> str:
    """Each run that is training has a button, which reports "learner:run"."""
    if not room.learners:
        return "Nobody has joined yet."
    by_name = sorted(room.learners, key=lambda each: each.nickname.casefold())
    header = ("Nickname", "Page", "Latest run", "Status", "Validation accuracy", "Stop")
    return pictures.table(header, (row for each in by_name for row in _rows(room.desk(each))))


def leaderboard(room: Classroom, challenge: Challenge) -> str:
    nicknames = {each.id: each.nickname for each in room.learners}
    going = {
        each.id: max(scores)
        for each in room.learners
        if (
            scores := [run.validation_accuracy or 0 for run in _entries(room.desk(each), challenge)]
        )
    }
    rows: list[tuple[object, ...]] = []
    for place, id, entry in challenge.ranking():
        last = _percent(going.pop(id, None) if challenge.is_open else entry.test_accuracy)
        score = _percent(entry.validation_accuracy)
        rows.append((place, nicknames.get(id, ""), f"{entry.parameters:,}", score, last))
    rows += [
        ("–", nicknames[id], "–", "–", _percent(score))
        for id, score in sorted(going.items(), key=lambda each: -each[1])
    ]
    title = f'<p class="np-sum"><b>{escape(challenge.title)}</b></p>'
    if not rows:
        return title + ("No run has counted yet." if challenge.is_open else "No run counted.")
    last = "Training now" if challenge.is_open else "Test accuracy"
    table = pictures.table(("Place", "Nickname", "Parameters", "Validation accuracy", last), rows)
    return f'{title}<div class="np-board">{table}</div>'


def _entries(desk: Desk, challenge: Challenge) -> list[Run]:
    return [run for run in desk.keeper.training if challenge.admits(run)]


def _rows(desk: Desk) -> list[tuple[object, ...]]:
    who = desk.member.nickname, desk.whereabouts
    rows: list[tuple[object, ...]] = [
        (
            *who,
            run.name,
            f"Training, {run.step / run.phase.end:.0%}",
            _percent(run.validation_accuracy),
            pictures.Button("Stop", f"{desk.member.id}:{run.id}", f"Stop {who[0]}'s {run.name}"),
        )
        for run in desk.keeper.training
    ]
    rows = rows or [
        (*who, each.name, each.status, _percent(each.validation_accuracy), "")
        for each in desk.listing(1)
    ]
    return rows or [(*who, "–", "–", "–", "")]


def _percent(share: float | None) -> str:
    return f"{share:.2%}" if share else "–"
