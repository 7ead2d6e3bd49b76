from dataclasses import replace
from types import SimpleNamespace

import pytest

from playground.data import sizing
from playground.errors import PlaygroundError
from playground.lessons import Lesson, lessons, parse
from playground.lessons.claims import Check, Term, why_not_judged
from playground.limits import CLASSROOM
from playground.model.train_state import Phase
from playground.runs.run import Status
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


def test_they_all_open_and_fit_a_learners_limits(monkeypatch):
    monkeypatch.setenv(CLASSROOM, "1")
    assert [type(each) for each in OURS] == [Lesson] * len(OURS)
    for lesson in OURS:
        assert lesson.claims and lesson.looks
        for experiment in lesson.experiments.values():
            sizing.check(experiment)


@pytest.mark.parametrize("lesson", OURS, ids=lambda lesson: lesson.name)
def test_what_a_lesson_claims_happens(lesson, worker, request):
    if any(sizing.architecture_of(each).pretrained for each in lesson.experiments.values()):
        request.getfixturevalue("backbones")
    runs = {label: trained(each, worker) for label, each in lesson.experiments.items()}
    assert why_not_judged(runs) is None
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


def test_loss_and_lowest_loss_are_on_the_same_samples(worker):
    # Its validation split is larger than the quick checks between epochs.
    run = trained(small([], {"name": "mnist", "training_size": 300}, learning_rate=0.001), worker)
    assert run.history.best_epoch() == 2
    loss, lowest = (Term(name, "A").value(run, worker.call) for name in ("loss", "lowest_loss"))
    assert loss == lowest != run.history.checks[-1].loss


def test_after_early_stopping_the_measures_are_of_the_weights_that_were_kept(worker):
    data = {"training_size": 200, "label_noise": 0.3}
    run = trained(small(data=data, epochs=120, patience=4), worker)
    assert Term("loss", "A").value(run, worker.call) < run.history.epochs[-1].loss
    assert Term("accuracy", "A").value(run, worker.call) == run.validation_score


def test_a_run_that_diverged_within_its_first_epoch_is_judged(worker):
    layers = [{"kind": "dense", "activation": "none"}]
    runs = {"A": trained(small(layers, optimizer="sgd", learning_rate=1000, batch_size=8), worker)}
    assert runs["A"].status is Status.DIVERGED and not runs["A"].history.epochs
    assert why_not_judged(runs) is None
    for check in ("accuracy(A) < 0.5", "loss(A) > 10", "parameters(A) > 100"):
        held, figures = Check.parse(check).verdict(runs, worker.call)
        assert held, figures


PHASE = Phase(0, 20, 0.1, "constant")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"status": Status.STOPPED}, "B was stopped"),
        ({"status": Status.FAILED}, "B failed"),
        ({"status": Status.PAUSED}, "B has not finished"),
        ({"rate_changes": {5: 1.0}}, "rate of B was changed"),
        ({"rate_changes": {5: 900.0}, "status": Status.DIVERGED}, "rate of B was changed"),
        ({"phase": replace(PHASE, start=10)}, "B was trained further"),
        ({"edited_at": (3,)}, "B was set by hand"),
    ],
)
def test_runs_that_were_cut_short_or_altered_are_not_judged(change, reason):
    whole = {"status": Status.FINISHED, "rate_changes": {}, "edited_at": (), "phase": PHASE}
    runs = {"A": SimpleNamespace(**whole), "B": SimpleNamespace(**whole | change)}
    assert reason in str(why_not_judged(runs))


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
        ("Usual = {}", "Usual = " + "[" * 5000, "nested"),
        ("accuracy(Usual)", "accuracy({x})", "no experiment '{x}'"),
    ],
)
def test_a_mistake_in_a_lesson_is_named(old, new, message):
    with pytest.raises(PlaygroundError, match=message):
        parse("mine", SHORT.replace(old, new))
