"""Finding a model: the shipped one, a file, or a stored run."""

from pathlib import Path
from typing import Any

from playground.api import data as sources
from playground.api import processes
from playground.api.display import tell
from playground.api.trained_model import AnyPath, TrainedModel
from playground.data.catalog import data_sets
from playground.errors import PlaygroundError
from playground.experiment import Data
from playground.locale import _
from playground.model.keras_file import ModelFile, read_file
from playground.model.model import Model
from playground.runs import model_import, pretrained
from playground.runs.run import Run
from playground.runs.store import Store


def load(
    name: AnyPath,
    *,
    scaling: str | None = None,
    class_order: str | None = None,
    data: sources.DataSource | None = None,
    **data_options: Any,
) -> TrainedModel:
    """A .keras or .h5 file, a run's id, or "reader".

    A file from elsewhere does not say what it learned from. The other arguments are for that.
    """
    for value, choices in (
        (scaling, model_import.SCALINGS),
        (class_order, model_import.CLASS_ORDERS),
    ):
        if value and value not in choices:
            names = {"value": value, "choices": ", ".join(choices)}
            raise PlaygroundError("{value} is not a choice. Use one of {choices}.", **names)
    if name == pretrained.NAME:
        return TrainedModel(pretrained.run())
    if not (path := Path(name)).is_file():
        if Store().has(str(name)):
            return TrainedModel(Store().load(str(name)))
        raise PlaygroundError(
            "There is no model {name}. "
            "Give a .keras file, an id from `playground runs`, or reader.",
            name=str(name),
        )
    try:
        file = read_file(path)
        if file.experiment:
            model = file.model(file.experiment)
        else:
            known = _data_for(file, data, data_options)
            model = _identified(file, path, known, scaling, class_order)
        return TrainedModel(Run.pretrained(model, path.stem))
    except PlaygroundError as error:
        raise PlaygroundError("{file}: {reason}", file=str(name), reason=error.message) from None


def _data_for(
    file: ModelFile, source: sources.DataSource | None, options: dict[str, Any]
) -> Data | None:
    if source is None:
        return None
    shape = file.architecture.input_shape
    as_images = {"size": shape[0], "colour": shape[-1] == 3} if len(shape) == 3 else {}
    sources.fetch(data := Data(name=sources.store(source, **as_images | options)))
    return data


def _identified(
    file: ModelFile, path: Path, data: Data | None, scaling: str | None, class_order: str | None
) -> Model:
    candidates = [data] if data else model_import.at_hand(data_sets())
    found = model_import.trials(file, path.stem, processes.predictor().call, candidates)
    left = model_import.matching(found, scaling, class_order)
    # With no data to go by, a poor score means that it learned something that we do not have.
    if scaling and not data:
        left = [each for each in left if each.is_plausible]
    if not left:
        raise PlaygroundError(
            "With that --scaling and --class-order it fits none of the data here. Check them, or "
            "first give it its data with: playground evaluate MODEL DATA"
        )
    trial = left[0] if len(left) == 1 and scaling else model_import.clear_winner(file, left)
    if trial is None and scaling and len({each.class_order for each in left}) == 1:
        trial = left[0]  # all that is in doubt is which of the data sets here
    if trial is None:
        raise PlaygroundError(
            "It does not say how its input is scaled or its classes are ordered, and trying left "
            "doubt ({scores}). Give --scaling ({scalings}) and, if need be, --class-order.",
            scores=", ".join(f"{t.scaling} {t.class_order} {t.accuracy:.1%}" for t in left[:4]),
            scalings=", ".join(model_import.SCALINGS),
        )
    tell(_("Reading {file} as a model of {reading}.", file=path.name, reading=trial.title))
    return trial.model
