import os
from pathlib import Path

from platformdirs import user_data_path


def folder(name: str) -> Path:
    """A folder among the user's data, made on first use."""
    home = Path(os.environ.get("PLAYGROUND_HOME") or user_data_path("neural-playground", False))
    path = home.resolve() / name
    path.mkdir(parents=True, exist_ok=True)
    return path
