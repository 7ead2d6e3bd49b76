"""An autoencoder's code of two numbers, as a plane."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from markupsafe import Markup

from playground.data.samples import Samples
from playground.data.splits import splits_of
from playground.experiment.encoding import Feature
from playground.figures.plane import MOST_POINTS, Plane
from playground.locale import _
from playground.model.model import Model
from playground.runs.worker_pool import WorkerPool
from playground.ui.widgets.snapshots import affordable_count
from playground.workers import rpc


@lru_cache(maxsize=8)
def plane_and_dots(workers: WorkerPool, model: Model) -> tuple[Plane, Markup]:
    """Validation samples, in the colours of labels that the network never saw."""
    samples = splits_of(model.experiment).validation[: min(MOST_POINTS, affordable_count(model))]
    codes = Samples(np.nan_to_num(workers.call(rpc.encode, model, samples.inputs)), samples.labels)
    axes = tuple(Feature(_("code {number}", number=number)) for number in (1, 2))
    plane = Plane(codes, replace(model.data_set, features=axes))
    return plane, plane.dots(codes)
