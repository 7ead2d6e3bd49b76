"""A lesson on the screen: a guess, the experiments side by side, and what came of them."""

from html import escape

import streamlit as st

from playground.data.sizing import architecture_of
from playground.errors import PlaygroundError
from playground.figures import pictures
from playground.figures.diagram import diagram
from playground.lessons import Lesson, Look, lessons
from playground.runs.run import Run
from playground.ui.server.live_feed import Panels
from playground.ui.state import draft
from playground.ui.state.user_state import lab, workspace
from playground.ui.views.train import buttons as controls
from playground.ui.widgets import comparison as comparing
from playground.ui.widgets import model_previews as glimpses
from playground.ui.widgets.components import plain, show
from playground.ui.widgets.controls import act, choice, listed
from playground.ui.widgets.run_picker import openable

VIEW_KEYS = {"inside": "inside-view", "evaluate": "evaluate-view", "draw": "view"}


def choose() -> tuple[Lesson, list[PlaygroundError]]:
    everything = list(lessons())
    found = {each.name: each for each in everything if isinstance(each, Lesson)}
    titles = {name: f"{n}. {each.title}" for n, (name, each) in enumerate(found.items(), start=1)}
    look = {"label_visibility": "collapsed", "width": 330, **listed(titles)}
    name = choice(st.selectbox, "Lesson", "lesson", next(iter(found)), **look)
    return found[name], [each for each in everything if isinstance(each, PlaygroundError)]


def runs_of(lesson: Lesson) -> dict[str, Run]:
    """By label, from the last time that it was run; none if it has been edited since."""
    ids = next((ids for id, (_, ids) in lab().races().items() if id.startswith(_kind(lesson))), [])
    runs = {run.race["label"]: run for run in openable(ids) if run.race}
    wanted = {label: lab().with_own_data(each) for label, each in lesson.experiments.items()}
    is_whole = {label: run.experiment for label, run in runs.items()} == wanted
    return {label: runs[label] for label in wanted} if is_whole else {}


def ask_and_run(lesson: Lesson, runs: dict[str, Run]) -> None:
    st.markdown(lesson.before)
    question, options = f"**{lesson.guess.question}**", lesson.guess.options
    guess = choice(st.radio, question, f"guess {lesson.name}", None, options=options)
    unfinished = [run for run in runs.values() if not run.is_over]
    with st.container(horizontal=True, vertical_alignment="center"):
        if unfinished:
            comparing.steering(unfinished)
        else:
            st.button(
                "Run it again" if runs else "Run the experiment",
                type="secondary" if runs else "primary",
                on_click=act,
                args=(_start, lesson),
                disabled=not (guess or runs),
            )
            if not (guess or runs):
                st.caption("Make your guess first.")


def outcome(lesson: Lesson, runs: dict[str, Run]) -> None:
    if not runs or not all(run.is_over for run in runs.values()):
        return
    guess, answer = workspace().choices.get(f"guess {lesson.name}"), lesson.guess.answer
    yours = (
        "" if guess is None else " You were right." if guess == answer else f" You said: {guess}."
    )
    st.markdown(f"**The answer: {answer}.**{yours}")
    state, key = st.session_state, [(run.id, run.step) for run in runs.values()]
    if state.get("claims", (None,))[0] != (lesson.claims, key):
        with st.spinner("Checking what happened"):
            state.claims = (lesson.claims, key), _claims(lesson, runs)
    show(state.claims[1], "claims")
    st.markdown(lesson.after)
    for look in lesson.looks:
        if st.button(plain(look.says), icon=":material/arrow_forward:"):
            _open(look, runs[look.run])


def watch(lesson: Lesson, runs: dict[str, Run]) -> None:
    if not runs:
        diagrams = (
            pictures.heading(label) + diagram(architecture_of(each), None, None, is_editable=False)
            for label, each in lesson.experiments.items()
        )
        show("".join(diagrams), "networks")
        return

    def pictures_of_each() -> Panels:
        cells = (pictures.heading(label) + glimpses.brief(run) for label, run in runs.items())
        return {"glimpses": f'<div class="np-side"><div>{"</div><div>".join(cells)}</div></div>'}

    groups = [(label, [run]) for label, run in runs.items()]
    live = comparing.curves(groups, 240, pictures_of_each)
    live.place("glimpses")
    live.place("standings")


def _kind(lesson: Lesson) -> str:
    return f"lesson {lesson.name} "


def _start(lesson: Lesson) -> None:
    entrants = list(lesson.experiments.items())
    options = controls.run_options(entrants[0][1])
    lab().start_race(f"Lesson: {lesson.title}", entrants, *options, kind=_kind(lesson))


def _claims(lesson: Lesson, runs: dict[str, Run]) -> str:
    items = []
    for says, check in lesson.claims:
        held, figures = check.verdict(runs, lab().call_bulk)
        mark = "✓" if held else "✗ Not this time:"
        items.append(f"<li><b>{mark}</b> {escape(says)}<br><small>{escape(figures)}</small></li>")
    return f'<ul class="np-claims">{"".join(items)}</ul>'


def _open(look: Look, run: Run) -> None:
    workspace().run = run
    draft.replace(run.experiment)
    if look.view and look.page in VIEW_KEYS:
        workspace().choices[VIEW_KEYS[look.page]] = look.view
    st.switch_page(f"pages/{look.page}.py")
