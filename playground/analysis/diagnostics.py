"""What a run's own measurements say is going wrong, and one thing to try."""

import numpy as np

from playground.data.sizing import architecture_of
from playground.data.splits import splits_of
from playground.runs.run import Run, Status


def hint_for(run: Run) -> str | None:
    if run.status in (Status.DIVERGED, Status.FAILED) or run.step < 20:
        return None
    return _diverging(run) or _dead_units(run) or _overfitting(run) or _stalled(run)


def _diverging(run: Run) -> str | None:
    losses = run.history.batches[:, 0]
    first, recent = losses[0], np.median(losses[-20:])
    if recent <= 3 * first:
        return None
    return (
        f"Diverging. The loss has grown from {first:.3g} to {recent:.3g}. "
        "Try a learning rate ten times smaller."
    )


def _dead_units(run: Run) -> str | None:
    shares = run.history.layer_stats[-1].dead_share
    name = max(shares, key=lambda name: shares[name], default=None)
    if name is None or shares[name] <= 0.5:
        return None
    remedy = "a smaller learning rate"
    if run.experiment.training.initializer == "zeros":
        remedy = "an initializer other than all zeros"
    return (
        f"Dead units. In layer {name.removeprefix('layer')}, {shares[name]:.0%} of the units "
        f"give zero for every sample checked, so they no longer learn. Try {remedy}."
    )


def _overfitting(run: Run) -> str | None:
    epochs, best = run.history.epochs, run.history.best_epoch()
    if not best or len(epochs) - best < 3 or run.experiment.training.patience:
        return None
    lowest, training = epochs[best - 1].loss, run.history.training_by_epoch()[:, 0]
    recent = min(score.loss for score in epochs[-3:])
    # The margin keeps quiet about a rise from almost nothing to almost nothing.
    has_risen = recent > 1.15 * lowest and recent - lowest > 0.01 * run.history.batches[0, 0]
    if not (has_risen and training[-1] < training[best - 1] and training[-1] < recent):
        return None
    return (
        f"Overfitting. Since epoch {best} the training loss has fallen, but the validation "
        f"loss has risen from {lowest:.3g} to {epochs[-1].loss:.3g}. Try early stopping."
    )


def _stalled(run: Run) -> str | None:
    if run.step < min(300, run.phase.end):
        return None
    batches = run.history.batches
    earlier, later = (part.mean(axis=0) for part in np.array_split(batches[run.step // 2 :], 2))
    labels = splits_of(run.experiment).training.labels
    guessing = np.bincount(labels).max() / len(labels)
    if later[0] < 0.98 * earlier[0] or later[1] > guessing + 0.15:
        return None
    layer_stats = run.history.layer_stats
    moved = max(
        abs(layer_stats[-1].weight_rms[name] / (size or 1) - 1)
        for name, size in layer_stats[0].weight_rms.items()
    )
    if (
        not any(stage.activation != "none" for stage in architecture_of(run.experiment).stages)
        and moved > 0.02
    ):
        remedy = "a hidden layer with an activation"
    else:
        remedy = f"a learning rate ten times {'larger' if moved < 1 else 'smaller'}"
    return (
        f"Stalled. The loss has stopped falling, and accuracy is {later[1]:.0%}, "
        f"where guessing gets {guessing:.0%}. Try {remedy}."
    )
