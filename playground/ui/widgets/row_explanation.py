"""Which columns moved the answer for one row."""

import numpy as np
from markupsafe import Markup

from playground.analysis.rows import ranges_of
from playground.figures import pictures, rows
from playground.formatting import percent
from playground.locale import _
from playground.model.model import Model
from playground.runs.worker_pool import WorkerPool
from playground.ui.widgets.components import html
from playground.workers import rpc


def explained(
    workers: WorkerPool, model: Model, row: np.ndarray, output: int | None = None
) -> tuple[np.ndarray, Markup]:
    """The prediction, and each column's part in one output: by default the largest."""
    task, is_share = model.task, model.task.metric.is_share
    prediction, sizes = workers.call(rpc.contributions, model, row, ranges_of(model).typical)
    output = int(prediction.argmax()) if output is None else output
    written = percent if is_share else task.label_text
    ends = {
        "usual": written(
            max(prediction[output] - sizes[:, output].sum(), 0 if is_share else -np.inf)
        ),
        "answer": written(prediction[output]),
    }
    title = _("What moved “{name}” from {usual} to {answer}", name=task.outputs[output], **ends)
    note = _(
        "It starts from a typical row, with each column's median or commonest category. "
        "The bars are Shapley values, and add up to the difference."
    )
    bars = rows.effects(model.data_set, row, sizes[:, output], is_share)
    return prediction, pictures.heading(title) + bars + html.note(note)
