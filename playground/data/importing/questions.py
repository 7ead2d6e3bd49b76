"""The user's say in how their data is read, and the questions that ask for it."""

from dataclasses import dataclass, field

from playground.errors import PlaygroundError
from playground.locale import LabelledEnum, Message, Text


@dataclass(frozen=True)
class Options:
    size: int | None = None  # the side that pictures are brought to
    colour: bool | None = None
    as_photos: bool = False  # whether large pictures are kept large enough for a backbone
    ink: bool = False  # whether the images are handwriting
    # Columns, by name or number.
    features: tuple[str, ...] = ()  # just these
    keep: tuple[str, ...] = ()  # although they would be left out
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    test_rows_from: int | None = None  # for a table that ends with its test split
    only_to_score: bool = False  # then even one sample of one class will do
    # The answers to Questions. None leaves each to a guess.
    label: str | None = None  # a column's name, or its number
    task: str | None = None  # "classify" or "regress"
    header: str | None = None  # "yes" or "no"
    decimal: str | None = None  # "point" or "comma"
    na: str | None = None  # what the label NA is: "class" or "gap"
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
    is_sure: bool = False  # so that the guess needs no mention


class Role(LabelledEnum):
    FEATURE = "feature", Message("Learn from it")
    LABEL = "label", Message("Predict it")
    LEFT_OUT = "left_out", Message("Leave it out")


@dataclass(frozen=True)
class ColumnUse:
    """What is made of one of a table's columns."""

    name: str
    role: Role
    is_category: bool
    distinct: int
    gaps: int
    examples: tuple[str, ...]
    note: Message | None = None
    is_said: bool = False  # the user has asked for it


class QuestionError(PlaygroundError):
    """The data could not be read, but an answer to one of these questions may change that."""

    def __init__(self, key: str, /, *, reading: "Reading | None" = None, **values: object) -> None:
        super().__init__(key, **values)
        self.questions = tuple(reading.questions.values()) if reading else ()
        self.columns = tuple(reading.columns.values()) if reading else ()


@dataclass
class Reading:
    """One attempt to read some data: the options it was given, and the questions it has met."""

    options: Options
    questions: dict[str, Question] = field(default_factory=dict)
    columns: dict[int, ColumnUse] = field(default_factory=dict)  # by place

    def ask(
        self, option: str, prompt: Message, choices: dict[str, Text], answer: str | None
    ) -> None:
        self.questions[option] = Question(option, prompt, choices, answer)

    def choose(
        self,
        option: str,
        prompt: Message,
        choices: dict[str, Text],
        guess: str | None,
        is_sure: bool = False,
    ) -> str | None:
        """Ask, and give the user's answer or else the guess; None if that is not a choice."""
        answer = getattr(self.options, option) or guess
        known = answer if answer in choices else None
        self.questions[option] = Question(option, prompt, choices, known, is_sure)
        return self.answer(option)

    def answer(self, option: str) -> str | None:
        return self.questions[option].answer if option in self.questions else None

    @property
    def may_be_garbled(self) -> bool:
        return self.answer("encoding") not in (None, "utf-8")
