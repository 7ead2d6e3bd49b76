"""One browser tab: whose state it shows, and the actions that its widgets have asked for."""

import secrets
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from playground.errors import PlaygroundError
from playground.locale import Message
from playground.ui.state.options import ClassView, Control, Page
from playground.ui.state.user_state import UserState

T = TypeVar("T")
# It reads the state when it runs. It may return a page to go to, or something to tell the user.
Action = Callable[[], Page | Message | None]


@dataclass(eq=False)
class Session:
    state: UserState
    token: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    class_view: ClassView = ClassView.JOIN  # for each tab, so that a projector's can stay on Join
    hidden: tuple[Control, ...] = ()  # by the link that it was opened with

    edits: deque[Action] = field(default_factory=deque)
    clicks: deque[Action] = field(default_factory=deque)
    outcomes: deque[Page | Message | PlaygroundError] = field(default_factory=deque)
    _memos: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def perform_actions(self) -> None:
        """Edits come first, so that a click sees what was typed just before it."""
        with self.state.acting:
            while queue := self.edits or self.clicks:
                try:
                    outcome: Any = queue.popleft()()
                except PlaygroundError as error:
                    outcome = error
                    self.clicks.clear()  # they counted on what has just been refused
                finally:
                    self.state.version += 1
                if isinstance(outcome, Page | Message | PlaygroundError):
                    self.outcomes.append(outcome)

    def memo(self, name: str, key: object, compute: Callable[[], T]) -> T:
        """The latest result of some slow work, until its key changes."""
        if self.recall(name, key) is None:
            self._memos[name] = key, compute()
        return self._memos[name][1]

    def forget(self, name: str) -> None:
        self._memos.pop(name, None)

    def recall(self, name: str, key: object) -> Any:
        known_key, value = self._memos.get(name, (None, None))
        return value if known_key == key else None
