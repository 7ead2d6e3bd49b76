"""The `playground` command."""

import sys

import typer

from playground.api import processes
from playground.api.display import tell
from playground.cli import evaluate, export, predict, serve, train
from playground.errors import PlaygroundError
from playground.locale import _

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True, help=serve.HELP)(serve.serve)
app.command(help=_("List the ready-made experiments."))(train.recipes)
app.command(help=_("Get the pretrained backbones that the recipe photos needs."))(train.download)
app.command(help=_("Train a network, and score it on the test split."))(train.train)
app.command(help=_("Score a model: on the test split of data that has one, or else on all of it."))(
    evaluate.evaluate
)
app.command(help=_("Answer for pictures or a table's rows, as the Draw page does."))(
    predict.predict
)
app.command(help=_("Save a model in another format."))(export.export)
app.command(help=_("List the stored runs. An id can be given wherever a model is asked for."))(
    export.runs
)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(app(prog_name="playground", standalone_mode=False))
    except typer.TyperException as error:
        _fail(_("{reason}. See playground --help.", reason=error.format_message().rstrip(".")), 2)
    except PlaygroundError as error:
        _fail(str(error))
    except OSError as error:
        words = {"path": error.filename or "", "reason": error.strerror}
        _fail(_("{path}: {reason}. Check the path and the disk.", **words).lstrip(": "))
    finally:
        processes.close()


def _fail(message: str, status: int = 1) -> None:
    tell(" ".join(message.split()))
    sys.exit(status)
