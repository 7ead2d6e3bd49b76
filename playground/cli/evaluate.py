import json
from typing import Annotated

import numpy as np
import typer

from playground import api
from playground.api.evaluation import check_source
from playground.cli import options
from playground.formatting import significant
from playground.locale import _


def evaluate(
    model: options.ModelName,
    data: Annotated[str, typer.Argument(help=_("A built-in data set such as mnist, or a path."))],
    label: options.Label = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    na: options.Na = None,
    encoding: options.Encoding = None,
    class_folders: options.ClassFolders = None,
    orientation: options.Orientation = None,
    scaling: options.Scaling = None,
    class_order: options.ClassOrder = None,
    as_json: options.Json = False,
) -> None:
    check_source(data)
    reading = options.given(
        label=label,
        header=header,
        decimal=decimal,
        na=na,
        encoding=encoding,
        class_folders=class_folders,
        orientation=orientation,
    )
    loaded = api.load(model, scaling=scaling, class_order=class_order, data=data, **reading)
    result = loaded.evaluate(data, **reading)
    known = {name: value for name, value in vars(result).items() if value is not None}
    if as_json:
        print(json.dumps(known, default=np.ndarray.tolist))
        return
    if result.baseline is not None:
        options.say(
            _("The baseline is {score}.", score=loaded.task.metric.written(result.baseline))
        )
    if result.rmse is not None and result.mae is None:
        options.say(
            _(
                "RMSE {rmse} on {count:,} samples.",
                rmse=significant(result.rmse, 4),
                count=result.count,
            )
        )
        return
    if result.classes is None or result.confusion is None:
        errors = {name: significant(known[name], 4) for name in ("rmse", "mae")}
        options.say(
            _("RMSE {rmse}, MAE {mae} and R² {r2:.3f} on {count:,} samples.", **known | errors)
        )
        return
    options.say(
        _(
            "Accuracy {accuracy:.2%} on {count:,} samples. Rows are true, columns predicted.",
            accuracy=result.accuracy,
            count=result.count,
        )
    )
    width = max(6, *(len(name) + 1 for name in result.classes))
    for name, row in zip(("", *result.classes), (result.classes, *result.confusion), strict=True):
        options.say("".join(f"{cell:>{width}}" for cell in (name, *row)))
