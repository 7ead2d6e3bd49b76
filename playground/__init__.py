"""Neural Playground: build a network, watch it learn, look inside it and draw for it.

    run = playground.train("quick-cnn")
    run.model.predict(images)

docs/python.md describes the API.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playground.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "Evaluation",
    "Experiment",
    "PlaygroundError",
    "TrainedModel",
    "TrainingRun",
    "download_backbones",
    "list_recipes",
    "list_runs",
    "load",
    "load_data",
    "open_run",
    "train",
]


def __getattr__(name: str) -> Any:
    """On first use, so that importing the package, or any part of it, costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'playground' has no attribute {name!r}")
    return getattr(import_module("playground.api"), name)


def __dir__() -> list[str]:
    return __all__
