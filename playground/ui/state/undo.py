from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")
MOST_STEPS = 50


@dataclass
class Undoable(Generic[T]):
    """A value that is replaced and never changed in place, so that it can go back and forth."""

    value: T
    past: list[T] = field(default_factory=list)
    future: list[T] = field(default_factory=list)

    def set(self, value: T) -> None:
        self.past, self.future = [*self.past, self.value][-MOST_STEPS:], []
        self.value = value

    def undo(self) -> None:
        if self.past:
            self.future.append(self.value)
            self.value = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.value)
            self.value = self.future.pop()

    def forget(self, is_gone: Callable[[T], bool]) -> None:
        self.past = [each for each in self.past if not is_gone(each)]
        self.future = [each for each in self.future if not is_gone(each)]
