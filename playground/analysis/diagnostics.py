"""What a run's own measurements say is going wrong, and one thing to try.

Where they point to no cause, there is no hint: wrong advice is worse than none.
"""

import math

import numpy as np

from playground.data.baseline import baseline_of
from playground.data.sizing import architecture_of
from playground.experiment.layers import BatchNorm
from playground.experiment.optimizers import OPTIMIZERS
from playground.formatting import significant
from playground.locale import Message
from playground.runs.run import Run, Status

FIRST_STEPS = 20  # before these, the measurements are too noisy to say anything
FAIR_CHANCE = 300  # steps, before slow progress is held against a network
MOST_STEPS_READ = 2000  # so that a hint is as quick for a long run as for a short one


def hint_for(run: Run) -> Message | None:
    if run.status in (Status.DIVERGED, Status.FAILED) or run.step < FIRST_STEPS:
        return None
    hint = _batch_of_one(run) or _zero_weights(run) or _diverging(run) or _overfitting(run)
    if hint or run.step < min(FAIR_CHANCE, run.phase.end):
        return hint
    return _dead_units(run) or _not_learning(run)


def _batch_of_one(run: Run) -> Message | None:
    if run.experiment.training.batch_size > 1:
        return None
    for stage in architecture_of(run.experiment).stages:
        # On maps, it still has each channel's many pixels to average over.
        if isinstance(stage.layer, BatchNorm) and math.prod(stage.input_shape[:-1]) == 1:
            return Message(
                "Batch of one. Layer {number} subtracts the batch's mean, which for a single "
                "sample leaves nothing. Try a batch size of 32.",
                number=stage.index + 1,
            )
    return None


def _zero_weights(run: Run) -> Message | None:
    has_hidden_weights = len(run.history.layer_stats[-1].weight_rms) > 1
    if run.experiment.training.initializer != "zeros" or not has_hidden_weights:
        return None
    return Message(
        "Identical units. When all weights start at zero, the units of a hidden layer get the "
        "same gradient, and never come to differ. Try the Glorot uniform initializer."
    )


def _diverging(run: Run) -> Message | None:
    losses = run.history.batches[:, 0]
    first, recent = losses[0], np.median(losses[-FIRST_STEPS:])
    # A network that was trained before starts far below the loss of an even guess.
    if recent <= 3 * max(first, run.task.guessing_loss()):
        return None
    return Message(
        "Diverging. The loss has grown from {first} to {recent}. "
        "Start again with a learning rate of {rate}.",
        first=significant(first),
        recent=significant(recent),
        rate=_smaller_rate(run),
    )


def _overfitting(run: Run) -> Message | None:
    epochs, best = run.history.epochs, run.history.best_epoch()
    if not best or len(epochs) - best < 3 or run.experiment.training.patience:
        return None
    lowest, recent = epochs[best - 1].loss, min(score.loss for score in epochs[-3:])
    # The margin keeps quiet about a rise from almost nothing to almost nothing.
    if recent <= 1.15 * lowest or recent - lowest <= 0.03 * run.history.batches[0, 0]:
        return None
    then, now = run.history.training_by_epoch(run.task.metric)[[best - 1, -1], 0]
    if now >= min(then, recent):
        return None
    return Message(
        "Overfitting. Since epoch {epoch} the training loss has fallen, but the validation "
        "loss has risen from {lowest} to {now}. Try early stopping.",
        epoch=best,
        lowest=significant(lowest),
        now=significant(epochs[-1].loss),
    )


def _dead_units(run: Run) -> Message | None:
    shares = run.history.layer_stats[-1].dead_share
    name = max(shares, key=lambda name: shares[name], default=None)
    if name is None or shares[name] <= 0.5 or _highest_rate(run) <= _usual_rate(run):
        return None
    # They matter only if too few are left to fit the training samples.
    score, guessing = _recent_scores(run)[1][1], baseline_of(run.experiment).on_split["training"]
    if run.task.fits(score, guessing) or run.task.beats(score, run.history.checks[-1].metric):
        return None
    return Message(
        "Dead units. In layer {number}, {share:.0%} of the units give zero for every sample "
        "checked, so they no longer learn. Start again with a learning rate of {rate}.",
        number=name.removeprefix("layer").partition("_")[0],
        share=shares[name],
        rate=_smaller_rate(run),
    )


def _not_learning(run: Run) -> Message | None:
    earlier, later = _recent_scores(run)
    metric, guessing = run.task.metric, baseline_of(run.experiment).on_split["training"]
    if run.task.beats(later[1], guessing):
        return None
    if vanishing := _vanishing_gradients(run):
        return vanishing
    if later[0] < 0.98 * earlier[0] or not (remedy := _remedy_for_stall(run)):
        return None
    return Message(
        "Stalled. The loss has stopped falling, and {metric} is {score}, "
        "where guessing gets {guessing}. {remedy}",
        metric=metric.noun,
        score=metric.written(later[1], 0),
        guessing=metric.written(guessing, 0),
        remedy=remedy,
    )


def _vanishing_gradients(run: Run) -> Message | None:
    if all(stage.activation != "sigmoid" for stage in architecture_of(run.experiment).stages):
        return None
    # At the start, since too large a rate also makes them vanish later, by saturating the units.
    sizes = next((each.gradient_rms for each in run.history.layer_stats if each.gradient_rms), {})
    if not sizes or min(sizes.values()) >= 0.01 * sizes["output"]:
        return None
    usual, remedy = _usual_rate(run), Message("Try ReLU in place of sigmoid.")
    if not usual / 10 <= run.phase.learning_rate < usual * 10:
        rate = significant(usual)
        remedy = Message("Try ReLU in place of sigmoid, and a learning rate of {rate}.", rate=rate)
    return Message(
        "Vanishing gradients. Each sigmoid shrinks the gradient on its way back, so the first "
        "layers hardly learn. {remedy}",
        remedy=remedy,
    )


def _remedy_for_stall(run: Run) -> Message | None:
    training, usual = run.experiment.training, _usual_rate(run)
    if _highest_rate(run) >= 10 * usual:
        return Message("Start again with a learning rate of {rate}.", rate=_smaller_rate(run))
    first, last = run.history.layer_stats[0].weight_rms, run.history.layer_stats[-1].weight_rms
    if (training.l1 or training.l2) and all(last[name] < first[name] / 2 for name in first):
        return Message("The penalty has shrunk the weights. Start again with L1 and L2 at 0.")
    is_linear = all(stage.activation == "none" for stage in architecture_of(run.experiment).stages)
    if is_linear and run.phase.learning_rate >= usual / 10:
        return Message("Try a hidden layer with an activation function.")
    if run.phase.learning_rate <= usual / 10:
        return Message("Try a learning rate of {rate}.", rate=significant(usual))
    return None


def _recent_scores(run: Run) -> list[tuple[float, float]]:
    """The training loss and metric in the two halves of the run's later part."""
    batches = run.history.batches
    recent = batches[-min(len(batches) // 2, MOST_STEPS_READ) :]
    halves = (half.T for half in np.array_split(recent, 2))
    return [(losses.mean(), float(run.task.metric.mean(*rest))) for losses, *rest in halves]


def _usual_rate(run: Run) -> float:
    return OPTIMIZERS[run.experiment.training.optimizer].usual_rate


def _highest_rate(run: Run) -> float:
    """The harm of a large rate stays after it is turned down."""
    return max([run.experiment.training.learning_rate, *run.rate_changes.values()])


def _smaller_rate(run: Run) -> str:
    return significant(min(_usual_rate(run), _highest_rate(run) / 10))
