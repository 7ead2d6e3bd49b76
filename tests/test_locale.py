import ast
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import playground
from playground import locale
from playground.errors import PlaygroundError
from playground.locale import Message, from_json, in_english, markup, to_json
from playground.locale.__main__ import MARKERS, TEMPLATE, error_names, template
from playground.workers import rpc
from tests.pseudo_locale import PseudoLocale, words_outside_brackets
from tests.support import small

PACKAGE = Path(playground.__file__).parent
SOURCES = {path: ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")}


def calls(names):
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in names:
                yield f"{path.relative_to(PACKAGE)}:{node.lineno}", node


def test_the_catalogue_is_up_to_date():
    assert TEMPLATE.read_bytes() == template(), "Run: python -m playground.locale"


def test_no_key_is_built_from_pieces_and_each_is_given_its_values():
    faults = []
    for place, call in calls({*MARKERS, *error_names(PACKAGE)} - {"N_"}):
        if not call.args:
            continue
        key, given = call.args[0], {each.arg for each in call.keywords}
        given |= {"number"} if "index" in given else set()  # a LayerError counts from 1 itself
        if isinstance(key, ast.JoinedStr | ast.BinOp):
            faults.append(place)
        elif isinstance(key, ast.Constant) and None not in given:
            faults += [place] * bool(set(re.findall(r"(?<!{){(\w+)", key.value)) - given)
    assert not faults


def test_html_is_made_only_by_templates():
    tags = re.compile(r"<(div|span|p|b|a|img|svg|table|button|small)\b")
    made = [
        f"{path.name}:{node.lineno}"
        for path, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.JoinedStr) and tags.search(ast.unparse(node))
    ]
    trusted = [place for place, call in calls({"Markup"}) if call.args]
    assert not made and [place.split(":")[0] for place in trusted] == ["locale/__init__.py"]
    assert markup("<b>{name}</b>", name="<i>") == "<b>&lt;i&gt;</b>"


def test_an_error_from_a_worker_is_worded_where_it_is_shown(worker, monkeypatch):
    with pytest.raises(PlaygroundError) as raised:
        worker.call(rpc.initial_state, small([{"kind": "dense"}, {"kind": "pool"}]))
    error = pickle.loads(pickle.dumps(raised.value))
    monkeypatch.setattr(locale, "catalogue", PseudoLocale())
    assert str(error).startswith("⟦Layer 2") and not words_outside_brackets(str(error))


def test_a_stored_message_comes_back_and_a_users_text_is_never_looked_up(monkeypatch):
    title = Message(
        "Run {number} · {name}", number=3, name=Message("{name}, fine-tuned", name="Train {x}")
    )
    monkeypatch.setattr(locale, "catalogue", PseudoLocale())
    assert str(from_json(to_json(title))) == "⟦Run 3 · ⟦Train {x}, fine-tuned⟧⟧"
    assert in_english(title) == "Run 3 · Train {x}, fine-tuned"


def test_the_command_line_has_no_sentence_of_its_own(home):
    script = """
import sys
from playground import locale
from tests.pseudo_locale import PseudoLocale
locale.catalogue = PseudoLocale()
import typer
from playground import cli
root = typer.main.get_command(cli.app)
for command in root, *root.commands.values():
    print(command.help, *(each.help for each in command.params))
for line in "train tumour", "runs", "evaluate reader digits", "predict reader none.png", "train x":
    sys.argv[1:] = line.split()
    try:
        cli.main()
    except SystemExit:
        pass
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    shown = re.sub(r"\b[0-9a-f]{8}\b|none.png", "", done.stdout + done.stderr)
    assert shown.count("⟦") > 40 and not words_outside_brackets(shown)
