"""From a weight's gradient to its next value."""

import numpy as np
from markupsafe import Markup

from playground.experiment.optimizers import OPTIMIZERS
from playground.figures import pictures
from playground.figures.html import macros
from playground.formatting import significant
from playground.locale import Text, _
from playground.model.backward import Backward


def update(backward: Backward, path: str, index: int) -> Markup:
    training, step = backward.model.experiment.training, backward.next_step
    old, gradient = (
        each[path].flat[index].item() for each in (backward.model.weights, backward.gradients)
    )
    if step is None:
        text = _(
            "The weight is {value}. A step goes by a whole batch's gradient.",
            value=significant(old, 6),
        )
        return macros("inside").note(text)
    lines: list[Text] = []
    if path.endswith("/kernel") and (training.l1 or training.l2):
        gradient += (penalty := training.l1 * np.sign(old) + 2 * training.l2 * old)
        lines.append(_("The L1 and L2 penalties add {value} to it.", value=significant(penalty, 4)))
    new, optimizer = step.after.weights[path].flat[index].item(), OPTIMIZERS[training.optimizer]
    lines.append(
        _(
            "old weight {old} − rate {rate} × gradient {gradient} = {new}",
            old=significant(old, 6),
            rate=significant(step.rate, 4),
            gradient=significant(gradient, 4),
            new=significant(old - step.rate * gradient, 6),
        )
    )
    if optimizer.slots:
        lines.append(
            _(
                "{optimizer} moves it by {move} instead of {plain}. {reason}",
                optimizer=optimizer.label,
                move=significant(new - old, plus=True),
                plain=significant(-step.rate * gradient, plus=True),
                reason=optimizer.explanation,
            )
        )
        is_matrix = optimizer.has_matrices and path.endswith("/kernel") and path != "output/kernel"
        before, after = step.before.memory.get(path), step.after.memory[path]
        rows = [
            (
                name,
                significant(before[n].flat[index].item() if before else 0),
                significant(after[n].flat[index].item()),
            )
            for n, name in enumerate(optimizer.remembers[: 1 if is_matrix else None])
        ]
        lines.append(pictures.table((_("It remembers"), _("Before"), _("After")), rows))
    if step.precision != "float32":
        lines.append(_("The step itself multiplies in bfloat16, which keeps two or three digits."))
    return macros("backward").update(lines, significant(old, 6), significant(new, 6))
