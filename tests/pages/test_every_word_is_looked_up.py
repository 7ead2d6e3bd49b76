"""Every page and view in the pseudo-locale. Only names and data may be left unbracketed."""

import re
from html.parser import HTMLParser

import pytest
from streamlit.util import calc_hash

from playground import exports, limits, locale
from playground.classroom.classroom import TEACHER, Classroom
from playground.experiment.recipes import recipes
from playground.experiment.serialization import to_query
from playground.figures.html import macros
from playground.lessons import lessons
from playground.ui.server import resources
from playground.ui.state import options, training
from playground.ui.state.picture import Picture
from playground.ui.state.user_state import UserState
from tests.importing.files import CSV
from tests.pictures import on_paper, written
from tests.pseudo_locale import PseudoLocale, words_outside_brackets
from tests.support import EVERY_KIND, small

NAMES = words_outside_brackets(
    " ".join([*recipes(), *exports.FORMATS, "CPU Neural Playground sin"])
)
SPOKEN = ("label", "body", "help", "placeholder", "text", "options", "captions", "content")
IN_FIGURES = ("text", "name", "alt", "hovertext", "ticktext", "words", "activation")


class Visible(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.texts = []
        self.feed(re.sub("<style>.*?</style>", "", html, flags=re.S))

    def handle_data(self, data):
        self.texts.append(data)

    def handle_starttag(self, _, attributes):
        self.texts += [f" {v} " for name, v in attributes if name in ("alt", "title", "aria-label")]


def spoken(value, is_spoken=False):
    if isinstance(value, str):
        return " ".join(Visible(value).texts) if is_spoken else ""
    if isinstance(value, dict):
        if value.get("component") == "sums":
            value = value | {"name": ""}  # the stage's id
        return " ".join(
            spoken(each, key in IN_FIGURES or (is_spoken and "off" in value))
            for key, each in value.items()
        )
    return " ".join(spoken(each, is_spoken) for each in value) if isinstance(value, list) else ""


def in_proto(message):
    for field, value in message.ListFields():
        for each in value if field.is_repeated else [value]:
            if hasattr(each, "ListFields"):
                yield from in_proto(each)
            elif field.name in SPOKEN and isinstance(each, str):
                yield each


def words_on(app):
    protos = [
        each.proto for each in app.test if getattr(each, "proto", None) and each.type != "html"
    ]
    texts = [text for proto in protos for text in in_proto(proto)]
    texts += [spoken(each, isinstance(each, str)) for each in app.panels.values()]
    for table in app.test.dataframe:
        texts += re.findall(
            r'"label": "(.*?)"', table.proto.columns.encode().decode("unicode_escape")
        )
        texts += map(
            str,
            table.value.drop(columns="id", errors="ignore")
            .select_dtypes(["object", "str"])
            .values.flat,
        )
    assert any("⟦" in text for text in texts)
    return {word for text in texts for word in words_outside_brackets(text.replace("\\", ""))}


@pytest.fixture(autouse=True)
def pseudo(monkeypatch):
    monkeypatch.setattr(locale, "catalogue", PseudoLocale())


@pytest.mark.parametrize("data", ["digits", "moons", "wave", "mpg"])
def test_the_pages(open_app, data):
    layers = EVERY_KIND if data == "digits" else EVERY_KIND[-3:]
    app = open_app(to_query(small(layers, {"name": data}, {"shift": 0.1}, patience=1)))
    state, left = app.state, words_on(app)
    for section in "training", "regularisation", "data", "augmentation", "device", "files":
        app.test.session_state[f"section_{section}"] = True
    left |= words_on(app.choose("train", layer=0, layer_sizes=True))
    left |= words_on(app.press("⟦Step⟧").rest())
    first, second = state.run, app.press("⟦Train⟧").rest().state.run
    left |= words_on(app)

    state.photo, state.options.draw.source = (
        Picture(on_paper(written("27", (500, 300))), "1"),
        "upload",
    )
    state.options.draw.others, state.options.runs.ticked = ["reader"], [first.id, second.id]
    state.options.run.switched_off = {("layer1", 1)}
    app.open("runs", view="race").set("⟦Setting⟧", "schedule").press("⟦Start the race⟧").rest()
    for page in "inside", "evaluate", "draw", "filters", "data", "runs":
        for view in type(getattr(state.options, page).view):
            left |= words_on(app.open(page, view=view))
    left |= words_on(app.open("runs", view="all", ticked=[second.id]))
    for stage in second.model.architecture.stages:
        left |= words_on(app.open("inside", view="sums", layer=stage.name))
    source = second.model.data_set
    assert left - words_outside_brackets(str([source.features, source.label])) <= NAMES


def test_a_lesson_a_table_and_the_join_form(open_app):
    app, lesson = open_app().open("data", view="upload"), next(lessons())
    app.test.file_uploader[0].set_value([("1.csv", CSV.replace("5.1,", ",", 1).encode(), "x")])
    left = words_on(app.refresh()) - words_outside_brackets(CSV)

    left |= words_on(app.open("lessons"))
    app.state.options.lessons.guesses[lesson.name] = 0
    left |= words_on(app.refresh().press("⟦Run the experiment⟧").rest())
    left |= words_outside_brackets(
        " ".join(Visible(macros("join").page("", "", "", "", True, 9)).texts)
    )
    in_lessons = words_outside_brackets(
        str([lesson, *(each.title for each in lessons())]).replace("\\n", " ")
    )
    assert left - in_lessons <= NAMES


def test_a_class(open_app, workers, home, monkeypatch):
    monkeypatch.setenv(limits.CLASSROOM, "1")
    room = Classroom(workers)
    learner = room.member(room.admit("1"))
    states = {each.id: UserState(room.account(each), each) for each in (TEACHER, learner)}
    monkeypatch.setattr(resources, "classroom", lambda: room)
    monkeypatch.setattr("playground.ui.server.addresses.site", lambda: "1")
    room.hand_out(small())
    room.set_challenge(small(), 5000)

    monkeypatch.setattr(resources, "state_for", lambda _: states[learner.id])
    app = open_app(to_query(small()))
    training.train(app.state)
    left = words_on(app.rest())
    app.test._page_hash = calc_hash("class")
    left |= words_on(app.refresh())

    monkeypatch.setattr(resources, "state_for", lambda _: states[TEACHER.id])
    app.refresh()
    for view in options.ClassView:
        app.session.class_view = view
        left |= words_on(app.refresh())
    assert {word for word in left if word not in room.roster.code} <= NAMES
