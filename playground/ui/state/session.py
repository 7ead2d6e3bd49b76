"""A person's tabs share one workspace. So when they act in one, the others are drawn again."""

from collections.abc import Iterator
from contextlib import contextmanager

from playground.ui.state.user_state import Workspace


class Tab:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._actions_seen = workspace, 0
        self._is_catching_up = True

    @property
    def is_behind(self) -> bool:
        return self._workspace.actions > self._actions_seen

    def catch_up(self) -> None:
        """The next drawing is none of the user's doing, or two tabs would set each other off."""
        self._is_catching_up = True

    @contextmanager
    def being_drawn(self) -> Iterator[None]:
        self._actions_seen = self._workspace.actions
        is_action, self._is_catching_up = not self._is_catching_up, False
        try:
            yield
        finally:
            self._actions_seen += is_action
            self._workspace.actions += is_action
