import errno
import json

import numpy as np
import pytest

from playground.runs.account import Account
from playground.ui.state import draft, storage
from playground.ui.state.user_state import Sample
from tests.support import small
from tests.test_classroom import Idle


@pytest.fixture
def saved(tmp_path):
    state = storage.load(Account(Idle(), tmp_path))
    draft.replace(state, small())
    state.sketches.set((Sample(np.ones((2, 2, 1), np.uint8), "é"),))
    state.options.run.switched_off = frozenset({("layer1", 3)})
    state.options.lessons.guesses["a"] = 1
    state.version += 1
    storage.save(state)
    return state


def test_the_draft_its_history_and_the_options_come_back(saved):
    state = storage.load(saved.account)
    assert (state.selection, state.options) == (saved.selection, saved.options)
    assert state.selection.past and state.last_drafts == saved.last_drafts


def test_damage_to_a_part_costs_only_that_part(saved, tmp_path):
    with np.load(tmp_path / storage.FILE) as file:
        arrays = dict(file)
    about = json.loads(arrays["about"].tobytes()) | {"draft": {"layers": "oops"}}
    arrays["about"] = np.frombuffer(json.dumps(about).encode(), np.uint8)
    np.savez(tmp_path / storage.FILE, **arrays)
    state = storage.load(saved.account)
    assert state.draft != small() and state.options == saved.options
    assert [each.label for each in state.sketches.value] == ["é"]


def test_a_file_that_cannot_be_read_is_set_aside_and_not_lost(saved, tmp_path):
    (tmp_path / storage.FILE).write_bytes(b"oops")
    storage.save(storage.load(saved.account))
    assert [each.read_bytes() for each in tmp_path.glob("unreadable-*")] == [b"oops"]


def test_a_failed_save_is_reported_and_made_up_for(saved, monkeypatch):
    def fill_up(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    draft.replace(saved, small(epochs=9))
    saved.version += 1
    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", fill_up)
        storage.save(saved)
    assert "not saved" in str(saved.save_problem) and storage.load(saved.account).draft == small()
    storage.save(saved)
    assert not saved.save_problem and storage.load(saved.account).draft == small(epochs=9)
