import re

import numpy as np
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from playground.experiment.serialization import to_query
from playground.runs.run import Run
from playground.runs.store import Store
from tests.browser.driving import (
    SEVEN,
    Server,
    button,
    go_to,
    panel,
    select,
    stroke,
    switch_to,
    type_over,
)
from tests.browser.wire import Visitor
from tests.support import small, wait_until

FLAGS = "--classroom", "--host", "127.0.0.1"
NICKNAME = "<i>*a*</i> :red[b]"


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """The last one is running. The host has a run of their own, from before the class."""
    home = tmp_path_factory.mktemp("class")
    Store(home / "runs").save(Run(small(), "The host's own"))
    started = [Server(home, *FLAGS)]
    yield started
    started[-1].stop()


def has_strokes(workspace):
    """A page is drawn first, and saved a moment later."""
    with np.load(workspace) as arrays:
        return b"strokeWidth" in arrays["about"].tobytes()


def test_a_lesson_with_a_handout_a_challenge_and_a_restart(servers, new_page):
    server, teacher, learner = servers[-1], new_page(), new_page()
    teacher.goto(server.teacher_link)
    expect(teacher.get_by_role("img", name=server.join_link)).to_be_in_viewport(ratio=1)
    learner.goto(server.join_link)
    type_over(learner.get_by_label("Nickname"), NICKNAME)
    learner.keyboard.press("Enter")
    expect(panel(learner, "status")).to_contain_text("Press Train")
    expect(panel(teacher, "join")).to_contain_text("1 learner has joined")

    teacher.goto(server.link(small(epochs=5000)))
    go_to(teacher, "Class")
    switch_to(teacher, "Learners")
    button(teacher, "Hand out my experiment").click()
    button(learner, "Take it").click()
    expect(panel(learner, "diagram")).to_contain_text("Dense 16")
    button(learner, "Train").click()
    teacher.get_by_role("button", name=f"Stop {NICKNAME}").click()
    expect(panel(learner, "status")).to_contain_text("The teacher stopped this run")

    switch_to(teacher, "Challenge")
    type_over(teacher.get_by_role("spinbutton", name="Most parameters"), "1234")
    button(teacher, "Set the challenge").click()
    expect(panel(teacher, "board")).to_contain_text("at most 1,234 parameters")
    expect(learner.get_by_text("This network counts")).to_be_visible()
    learner.goto(server.link(small(epochs=3)))
    button(learner, "Train").click()
    expect(panel(learner, "status")).to_contain_text("test scores stay hidden")
    expect(panel(teacher, "board")).to_contain_text(f"1{NICKNAME}1,210")
    go_to(learner, "Evaluate")
    expect(panel(learner, "summary")).to_contain_text("validation samples")
    button(teacher, "End it, and reveal the test scores").click()
    expect(panel(learner, "summary")).to_contain_text("test samples")
    score = re.search(r"[\d.]+%", panel(learner, "summary").inner_text())[0]
    own_row = panel(teacher, "board").get_by_role("row").filter(has_text=NICKNAME)
    expect(own_row.locator("td").last).to_have_text(score)
    switch_to(teacher, "Results")
    with teacher.expect_download() as download:
        teacher.get_by_role("link", name="Download challenges.csv").click()
    assert NICKNAME in download.value.path().read_text(encoding="utf-8-sig")

    go_to(learner, "Draw")
    stroke(learner, SEVEN)
    answer = learner.get_by_text("Prediction:").inner_text()
    wait_until(lambda: any(map(has_strokes, server.home.rglob("workspace.npz"))))
    switch_to(teacher, "Learners")
    expect(panel(teacher, "learners")).to_contain_text("Draw")
    with teacher.expect_event("load", timeout=60_000):  # with both pages left open
        servers.append(server.killed_and_restarted())
    assert servers[-1].teacher_link == server.teacher_link
    button(teacher, "Hand out my experiment").click()
    expect(button(learner, "Take it")).to_be_visible()
    expect(learner.get_by_text(answer)).to_be_visible()
    expect(learner.get_by_role("combobox", name="Run")).to_have_value("Run 2 · 8×8 digits")

    teacher.get_by_test_id("stPopoverButton").filter(has_text="Remove").click()
    select(teacher, "Learners to remove", "<i>")
    teacher.keyboard.press("Escape")
    button(teacher, "Remove for good").click()
    expect(learner.get_by_label("Nickname")).to_be_visible()  # and not a page that looks alive
    assert [each.name for each in (server.home / "classroom/people").iterdir()] == ["teacher"]


def test_nobody_gets_in_without_a_key_or_reaches_what_is_anothers(servers):
    server = servers[-1]
    stranger = Visitor(server)
    assert stranger.fetch("/draw", Accept="text/html")[1]["Location"] == "/join?to=%2Fdraw"
    assert stranger.fetch("/plotly.min.js")[0] == 401
    assert stranger.fetch("/teach?key=guess")[0] == 403
    with pytest.raises(InvalidStatus):
        stranger.open()

    ant, bee = (Visitor(server).join(server.code.lower(), name) for name in ("ant", "bee"))
    assert ant.fetch("/join?to=//other.invalid")[1]["Location"] == "/"
    with ant.open(query=to_query(small(epochs=5000))) as tab, bee.open("class") as other:
        feed = "/" + tab.press("Train").feed["url"]
        wait_until(lambda: ant.fetch(feed)[2] != "{}")
        assert {bee.fetch(feed)[2] for _ in range(5)} == {'{"reload":true}'}
        tab.press("Stop")
        (picker,) = other.of("selectbox")
        assert list(picker.options) == ["reader · pretrained"]
        assert not other.of("button_group")  # the teacher's views

    teacher = Visitor(server)
    teacher.fetch(server.teacher_link.removeprefix(server.url))
    with teacher.open("class") as tab:
        tab.run(id=tab.of("button_group")[0].id, string_array_value={"data": ["Results"]})
        link = "/" + re.search('href="(.+?)"', tab.panels["download-runs.csv"])[1]
        assert [each.fetch(link)[0] for each in (teacher, bee, stranger)] == [200, 404, 401]


def test_a_code_cannot_be_found_by_trying(servers):
    server = servers[-1]
    tries = [f"WRONG{number}" for number in range(20)] + [server.code]
    answers = [Visitor(server).fetch("/join", {"code": each, "nickname": "x"})[0] for each in tries]
    assert answers == [403] * 20 + [429]
