"""A lesson on the screen: a guess, the experiments side by side, and what came of them."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st
from markupsafe import Markup

from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.figures import pictures
from playground.figures.diagram import diagram
from playground.lessons import Lesson, Look, lessons
from playground.lessons.claims import why_not_judged
from playground.locale import Message, _
from playground.runs.run import Run
from playground.ui.state import training
from playground.ui.state.options import Page
from playground.ui.state.session import Session
from playground.ui.state.user_state import UserState
from playground.ui.widgets import comparison, components, model_previews
from playground.ui.widgets.binding import Binding, option
from playground.ui.widgets.components import html, plain
from playground.ui.widgets.controls import button, radio, select
from playground.ui.widgets.downloading import require_backbone
from playground.ui.widgets.live import Panels
from playground.ui.widgets.run_picker import heading, openable

Runs = dict[str, Run]  # by label


def show(session: Session) -> None:
    state, everything = session.state, list(lessons())
    found = {each.name: each for each in everything if isinstance(each, Lesson)}
    with heading(state, _("Lessons"), state.run_or_reader):
        titles = {name: f"{n}. {each.title}" for n, (name, each) in enumerate(found.items(), 1)}
        look = {"label_visibility": "collapsed", "width": 330}
        lesson = found[select(_("Lesson"), option(state.options.lessons, "lesson"), titles, **look)]
    for fault in everything:
        if isinstance(fault, PlaygroundError) and not state.is_learner:
            st.warning(plain(fault))

    runs = _runs_of(state, lesson)
    left, right = st.columns([1, 1.2], gap="large")
    with left:
        st.markdown(lesson.before)
        if require_backbone(
            state, *map(state.account.datasets.resolved, lesson.experiments.values())
        ):
            _guess_and_run(state, lesson, runs)
    with right:
        _watch(state, lesson, runs)
    if runs and all(run.is_over for run in runs.values()):
        with left:
            _outcome(session, lesson, runs)


def _prefix(lesson: Lesson) -> str:
    return f"lesson {lesson.name} "


def _latest_ids(state: UserState, lesson: Lesson) -> list[str]:
    races = state.account.runs.races()
    entrants = next((races[id] for id in races if id.startswith(_prefix(lesson))), [])
    return [each.id for each in entrants]


def _runs_of(state: UserState, lesson: Lesson) -> Runs:
    """From the last time that it was run; none if it has been edited since."""
    runs = {
        str(run.race.label): run for run in openable(state, _latest_ids(state, lesson)) if run.race
    }
    wanted = {label: state.account.datasets.resolved(e) for label, e in lesson.experiments.items()}
    is_whole = {label: run.experiment for label, run in runs.items()} == wanted
    return {label: runs[label] for label in wanted} if is_whole else {}


def _guess_and_run(state: UserState, lesson: Lesson, runs: Runs) -> None:
    guess = radio(
        f"**{lesson.guess.question}**",
        Binding[Any](
            f"guess {lesson.name}",
            state.options.lessons.guesses.get(lesson.name),
            partial(_guess, state, lesson, _latest_ids(state, lesson)),
        ),
        dict(enumerate(lesson.guess.options)),
        disabled=bool(runs),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if unfinished := [run for run in runs.values() if not run.is_over]:
            comparison.steering(state, unfinished)
        elif runs:
            button(_("Run it again"), _start, state, lesson, lesson.name)
        else:
            action = _start, state, lesson, lesson.name
            button(_("Run the experiment"), *action, type="primary", disabled=guess is None)
            if guess is None:
                st.caption(_("Make your guess first."))


def _guess(state: UserState, lesson: Lesson, runs_seen: list[str], number: int) -> None:
    if _latest_ids(state, lesson) == runs_seen:  # or another tab has run it meanwhile
        state.options.lessons.guesses[lesson.name] = number


def _start(state: UserState, lesson: Lesson, name: str) -> None:
    if not any(map(state.account.runs.active.find, _latest_ids(state, lesson))):
        title = Message("Lesson: {title}", title=lesson.title)
        training.start_race(state, title, list(lesson.experiments.items()), _prefix(lesson))


def _watch(state: UserState, lesson: Lesson, runs: Runs) -> None:
    if not runs:
        diagrams = (
            pictures.heading(label) + diagram(architecture_of(each), None, None, is_editable=False)
            for label, each in lesson.experiments.items()
        )
        components.show(Markup().join(diagrams), "networks")
        return

    def previews() -> Panels:
        thumbnail = partial(model_previews.thumbnail, state.account.workers)
        parts = [pictures.heading(label) + thumbnail(run) for label, run in runs.items()]
        return {"previews": html.side_by_side(parts)}

    live = comparison.curves(state, [(label, [run]) for label, run in runs.items()], 240, previews)
    live.place("previews")
    live.place("standings")


def _outcome(session: Session, lesson: Lesson, runs: Runs) -> None:
    state, guess = session.state, lesson.guess
    if reason := why_not_judged(runs):
        st.info(plain(reason))
        return

    def verdicts() -> list[tuple[object, ...]]:
        ask = state.account.workers.call_bulk
        return [(says, *check.verdict(runs, ask)) for says, check in lesson.claims]

    said = dict(enumerate(guess.options)).get(state.options.lessons.guesses.get(lesson.name, -1))
    if said is None:
        st.markdown(_("**The answer: {answer}.**", answer=guess.answer))
    elif said == guess.answer:
        st.markdown(_("**The answer: {answer}.** You were right.", answer=guess.answer))
    else:
        st.markdown(
            _("**The answer: {answer}.** You said: {said}.", answer=guess.answer, said=said)
        )
    with st.spinner(_("Checking what happened")):
        key = lesson.claims, [run.id for run in runs.values()]
        components.show(html.claims(session.memo("claims", key, verdicts)), "claims")
    st.markdown(lesson.after)
    for number, look in enumerate(lesson.looks):
        action = _follow, state, lesson.looks, number, runs[look.run].id
        button(plain(look.says), *action, icon=":material/arrow_forward:")


def _follow(state: UserState, looks: tuple[Look, ...], number: int, run: str) -> Page:
    look = looks[number]
    with suppress(ValueError):  # it names no view, or one that the page does not have
        getattr(state.options, look.page).view = look.view.lower()
    return training.open_run(state, run, Page(look.page))
