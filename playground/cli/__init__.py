"""The `playground` command."""

import sys

import typer

from playground.cli import evaluate, export, predict, serve, train
from playground.errors import PlaygroundError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True, help=serve.HELP)(serve.serve)
for command in (
    train.recipes,
    train.train,
    evaluate.evaluate,
    predict.predict,
    export.export,
    export.runs,
):
    app.command()(command)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(app(prog_name="playground", standalone_mode=False))
    except typer.TyperException as error:
        _fail(f"{error.format_message().rstrip('.')}. See playground --help.", status=2)
    except PlaygroundError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename or 'Error'}: {error.strerror}. Check the path and the disk.")


def _fail(message: str, status: int = 1) -> None:
    print(" ".join(message.split()), file=sys.stderr)
    sys.exit(status)
