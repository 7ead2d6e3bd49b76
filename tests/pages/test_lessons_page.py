LESSON = "texts/7-confusion-matrix"


def start(app):
    app.open("lessons", lesson=LESSON)
    assert app.widget("Run the experiment").disabled
    app.test.radio[0].set_value(app.test.radio[0].options.index("6 and 9"))
    return app.refresh().press("Run the experiment")


def test_a_lesson_goes_from_a_guess_to_its_checked_claims_and_on_to_a_page(open_app):
    app = start(open_app()).rest()
    assert app.panel("claims").count("✓") == 3 and app.test.radio[0].disabled
    assert "**The answer: 4 and 9.** You said: 6 and 9." in [m.value for m in app.test.markdown]
    (look,) = (each for each in app.test.button if each.label.startswith("Open the matrix"))
    app.state.options.evaluate.view = "mistakes"
    assert "test samples" in app.press(look.label).panel("summary")
    assert str(app.state.run.title).endswith("Weak") and "left-chart" in app.panels


def test_a_lesson_that_was_stopped_gives_no_verdict(open_app):
    app = open_app().choose("train", slow_motion=120)
    start(app).press("Stop all").rest()
    assert "stopped" in app.test.info[0].value and "claims" not in app.panels
    assert not [each for each in app.test.markdown if "The answer" in each.value]
