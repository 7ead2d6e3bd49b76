import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from playground.cli.common import ClusterAddress
from playground.errors import PlaygroundError
from playground.limits import CLASSROOM, IN_CLASS
from playground.locale import _

PACKAGE = Path(__file__).parents[1]
# A wheel carries app.py and its pages inside the package; a checkout has them beside it.
APP = (PACKAGE / "web" if (PACKAGE / "web").is_dir() else PACKAGE.parent) / "app.py"
HELP = _("Build a neural network and watch it learn. Without a command, this serves the app.")


def serve(
    context: typer.Context,
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, help=_("By default, the first free port from 8501.")),
    ] = None,
    browser: Annotated[bool, typer.Option(help=_("Open the app in a browser."))] = True,
    classroom: Annotated[
        bool, typer.Option("--classroom", help=_("Let a class join from the local network."))
    ] = False,
    join_code: Annotated[
        bool, typer.Option(help=_("Without it, anyone may join the class."))
    ] = True,
    host: Annotated[
        str | None, typer.Option(help=_("The address that a class is served on. By default, all."))
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(help=_("Where learners reach the class, if through a proxy."))
    ] = None,
    cluster: ClusterAddress = None,
) -> None:
    if not classroom and (host or public_url or not join_code):
        raise PlaygroundError("--host, --public-url and --no-join-code need --classroom. Add it.")
    if context.invoked_subcommand:
        if classroom or cluster:
            raise PlaygroundError(
                "--classroom and --cluster are for serving, with no command. "
                "To train on a cluster, put --cluster after train."
            )
        return
    if public_url and not re.fullmatch(r"https?://[^/?#\s]+/?", public_url):
        raise PlaygroundError(
            "--public-url must be a site with no path, such as https://a.example."
        )
    # The other commands work without Streamlit.
    import click
    from streamlit.web.cli import main as streamlit

    from playground.ui.server import resources as app

    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    opens_browser = bool(browser and has_screen)
    passed_on = {
        CLASSROOM: classroom,
        app.CLUSTER: cluster,
        app.PUBLIC_URL: public_url,
        app.NO_JOIN_CODE: not join_code,
        app.OPEN_BROWSER: opens_browser,
    }
    os.environ.update({name: str(value) for name, value in passed_on.items() if value})

    options = [f"--server.port={port}"] if port else []
    options.append(f"--server.headless={classroom or not opens_browser}")
    if classroom:
        options += [
            f"--server.address={host or '0.0.0.0'}",
            f"--server.maxUploadSize={IN_CLASS.upload_megabytes}",
            "--server.maxWidgetStateSize=2",
            "--logger.hideWelcomeMessage=true",  # for which it would look up our public address
        ]
    with suppress(click.Abort):  # Ctrl-C is the usual way out
        streamlit(["run", str(APP), *options], prog_name="playground", standalone_mode=False)
