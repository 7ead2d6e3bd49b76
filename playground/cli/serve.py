import os
import sys
from pathlib import Path
from typing import Annotated

import typer

PACKAGE = Path(__file__).parents[1]
# A wheel carries app.py and its pages inside the package; a checkout has them beside it.
APP = (PACKAGE / "web" if (PACKAGE / "web").is_dir() else PACKAGE.parent) / "app.py"


def serve(
    context: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help="By default, the first free port from 8501."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Build a neural network and watch it learn. Without a command, this serves the app."""
    if context.invoked_subcommand:
        return
    from streamlit.web.cli import main as streamlit  # the other commands work without it

    options = [f"--server.port={port}"] if port else []
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    options.append(f"--server.headless={not (browser and has_screen)}")
    streamlit(["run", str(APP), *options], prog_name="playground")
