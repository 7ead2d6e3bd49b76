"""The user's say in how their data is read, and the questions that ask for it."""

from dataclasses import dataclass, field

from playground.errors import PlaygroundError
from playground.locale import Message, Text


@dataclass(frozen=True)
class Options:
    size: int | None = None  # the side that pictures are brought to
    colour: bool | None = None
    ink: bool = False  # whether the images are handwriting
    features: tuple[str, ...] = ()
    only_to_score: bool = False  # then even one sample of one class will do
    # The answers to Questions. None leaves each to a guess.
    label: str | None = None  # a column's name, or its number
    encoding: str | None = None  # of a table's text, or of the names in a zip
    class_folders: str | None = None  # where they are: "*", "*/*", or such as "photos/*"
    orientation: str | None = None  # of images in arrays and tables: "upright" or "transposed"


@dataclass(frozen=True)
class Question:
    """A doubt about the data. To answer, read it again with `option` set to one of the choices."""

    option: str  # a field of Options
    prompt: Message
    choices: dict[str, Text]
    answer: str | None = None  # the user's, or else the guess; None if it must be answered


class QuestionError(PlaygroundError):
    """The data could not be read, but an answer to one of these questions may change that."""

    def __init__(
        self, key: str, /, *, questions: tuple[Question, ...] = (), **values: object
    ) -> None:
        super().__init__(key, **values)
        self.questions = questions


@dataclass
class Reading:
    """One attempt to read some data: the options it was given, and the questions it has met."""

    options: Options
    questions: dict[str, Question] = field(default_factory=dict)

    def ask(
        self, option: str, prompt: Message, choices: dict[str, Text], answer: str | None
    ) -> None:
        self.questions[option] = Question(option, prompt, choices, answer)

    def choose(
        self, option: str, prompt: Message, choices: dict[str, Text], guess: str | None
    ) -> str | None:
        """Ask, and give the user's answer or else the guess; None if that is not a choice."""
        answer = getattr(self.options, option) or guess
        self.ask(option, prompt, choices, answer if answer in choices else None)
        return self.answer(option)

    def answer(self, option: str) -> str | None:
        return self.questions[option].answer if option in self.questions else None

    @property
    def may_be_garbled(self) -> bool:
        return self.answer("encoding") not in (None, "utf-8")
