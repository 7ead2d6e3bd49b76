import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from playground.cli.options import ClusterAddress
from playground.errors import PlaygroundError
from playground.interrupts import ending_at_ctrl_c
from playground.limits import CLASSROOM, IN_CLASS
from playground.locale import _
from playground.ui.server import single_instance
from playground.ui.server.operating_system import is_free

PACKAGE = Path(__file__).parents[1]
# A wheel carries app.py inside the package; a checkout has it beside it.
APP = (PACKAGE / "web" if (PACKAGE / "web").is_dir() else PACKAGE.parent) / "app.py"
PORTS = range(8501, 8601)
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
    with ending_at_ctrl_c():  # the other commands work without Streamlit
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

    if link := single_instance.claim_folder():
        single_instance.point_to(link, opens_browser)
        return
    options = [
        "--server.headless=true",  # the app opens the browser itself
        "--logger.hideWelcomeMessage=true",  # for which it would look up our public address
        *_port_options(port),
    ]
    if classroom:
        options += [
            f"--server.address={host or '0.0.0.0'}",
            f"--server.maxUploadSize={IN_CLASS.upload_megabytes}",
            "--server.maxWidgetStateSize=2",
        ]
    with suppress(click.Abort):  # Ctrl-C is the usual way out
        streamlit(["run", str(APP), *options], prog_name="playground", standalone_mode=False)


def _port_options(asked: int | None) -> list[str]:
    port = next(filter(is_free, [asked] if asked else PORTS), None)
    if port is None:
        raise PlaygroundError(
            "Port {port} is in use. Choose another with --port.", port=asked or PORTS[0]
        )
    # Told nothing, Streamlit moves on if a server that starts with this one gets there first.
    return [f"--server.port={port}"] if asked or port != PORTS[0] else []
