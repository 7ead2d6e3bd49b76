import numpy as np

from playground.ui.state.storage import FILE, Belongings
from playground.ui.state.user_state import lab, workspace
from tests.support import small, wait_until


def test_a_lesson_goes_from_a_guess_to_its_checked_claims_and_on_to_a_page(open_app):
    app = open_app().choose(lesson="texts/7-confusion-matrix").open("lessons")
    assert app.widget("Run the experiment").disabled
    app.test.radio[0].set_value("6 and 9")
    app.refresh().press("Run the experiment")
    wait_until(lambda: not lab().keeper.runs)
    assert app.refresh().panel("claims").count("✓") == 3
    assert "**The answer: 4 and 9.** You said: 6 and 9." in [m.value for m in app.test.markdown]
    (look,) = (each for each in app.test.button if each.label.startswith("Open the matrix"))
    assert "test samples" in app.press(look.label).panel("summary")
    assert workspace().run.name.endswith("Weak")


def test_belongings_come_back_whole_and_a_damaged_file_is_set_aside(tmp_path):
    pixels = np.arange(4, dtype=np.uint8).reshape(2, 2, 1)
    kept = Belongings(small(), "abc", 2, [{"path": []}], {"mnist": [(pixels, 7)]}, [(pixels, "é")])
    kept.clicks = [[(np.array([n / 20, 0.5]), "A")] for n in range(12)]
    kept.write(tmp_path)
    np.testing.assert_equal(vars(Belongings.read(tmp_path)), vars(kept) | {"_written": ""})
    (tmp_path / FILE).write_bytes(b"oops")
    assert Belongings.read(tmp_path) == Belongings()
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"oops"]
