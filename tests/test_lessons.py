import pytest

from playground.data import sizing
from playground.errors import PlaygroundError
from playground.lessons import Lesson, lessons, parse
from playground.lessons.claims import Check
from playground.limits import CLASSROOM
from tests.support import small, trained

OURS = list(lessons())
SHORT = """# Mine
Before.
```toml
guess = { question = "Which?", options = ["a", "b"], answer = "a" }
common = { recipe = "digits-mlp", training = { epochs = 2 } }
experiments = { "Rate 1" = { training = { learning_rate = 1 } }, Usual = {} }
claims = [{ says = "It learns.", check = "accuracy(Usual) > accuracy(Rate 1) - 0.5" }]
```
After.
"""


def test_there_are_eight_and_all_fit_a_learners_limits(monkeypatch):
    monkeypatch.setenv(CLASSROOM, "1")
    assert [type(each) for each in OURS] == [Lesson] * 8
    for lesson in OURS:
        assert lesson.claims and lesson.looks
        for experiment in lesson.experiments.values():
            sizing.check(experiment)


@pytest.mark.parametrize("lesson", OURS, ids=lambda lesson: lesson.name)
def test_what_a_lesson_claims_happens(lesson, worker):
    runs = {label: trained(each, worker) for label, each in lesson.experiments.items()}
    for says, check in lesson.claims:
        held, figures = check.verdict(runs, worker.call)
        assert held, f"{says} {figures}"


def test_a_false_claim_is_found_out(worker):
    runs = {"A": trained(small(), worker), "B": trained(small(learning_rate=1e-6), worker)}
    checks = ["accuracy(A) > accuracy(B) + 0.3", "accuracy(A)<accuracy(B)", "loss(B) < 1"]
    assert [Check.parse(each).verdict(runs, worker.call)[0] for each in checks] == [
        True,
        False,
        False,
    ]


def test_settings_are_laid_over_the_recipe():
    settings = parse("mine", SHORT).experiments["Rate 1"].training
    assert (settings.optimizer, settings.epochs, settings.learning_rate) == ("nesterov", 2, 1)


def test_a_teachers_file_opens_as_windows_saves_it_and_a_faulty_one_harms_no_other(home):
    (home / "lessons").mkdir(parents=True)
    (home / "lessons" / "MINE.MD").write_bytes(
        f"\n{SHORT}".replace("\n", "\r\n").encode("utf-8-sig")
    )
    (home / "lessons" / "other.md").write_text("Just some notes.")
    *_, mine, other = lessons()
    assert (mine.title, mine.experiments) == ("Mine", parse("mine", SHORT).experiments)
    assert "other.md" in str(other) and "# title" in str(other)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('answer = "a"', 'answer = "c"', "one of guess.options"),
        ("accuracy(Usual)", "accuracy(Usul)", "no experiment 'Usul'"),
        ("accuracy(Usual)", "wisdom(Usual)", "not a measure"),
        ("accuracy(Usual) >", "__import__('os').getcwd() ==", "in the form"),
        ("digits-mlp", "digits", "no recipe 'digits'"),
        ("learning_rate = 1", "learning_rat = 1", "Rate 1: training.learning_rat"),
        ("Usual = {}", "Usual = {", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_lesson_is_named(old, new, message):
    with pytest.raises(PlaygroundError, match=message):
        parse("mine", SHORT.replace(old, new))
