"""What a person has chosen on each page. All of it is ids and numbers, and all of it is saved."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, FiniteFloat

from playground.figures.comparison import Quantity, XAxis
from playground.figures.curves import Measure
from playground.locale import LabelledEnum, Message


class Page(LabelledEnum):
    """Each one's id is its address."""

    TRAIN = "train", Message("Train")
    INSIDE = "inside", Message("Inside")
    EVALUATE = "evaluate", Message("Evaluate")
    DRAW = "draw", Message("Draw")
    FILTERS = "filters", Message("Filters")
    DATA = "data", Message("Data")
    RUNS = "runs", Message("Runs")
    LESSONS = "lessons", Message("Lessons")
    CLASS = "class", Message("Class")


class InputSource(LabelledEnum):
    SPLIT = "split", Message("Test sample")
    PICTURE = "picture", Message("My picture")
    CHOSEN = "chosen", Message("Chosen sample")


# Lesson files name the views of Inside, Evaluate and Draw by these ids, so they must stay.
class InsideView(LabelledEnum):
    SUMS = "sums", Message("Sums")
    GRADIENT = "gradient", Message("Gradient")
    WEIGHTS = "weights", Message("Weights")
    TOP_SAMPLES = "excited by", Message("Excited by")
    NEAREST = "nearest", Message("Nearest")
    EXPLANATION = "why this answer", Message("Why this answer")
    SURFACE = "loss surface", Message("Loss surface")


class GradientOf(LabelledEnum):
    SAMPLE = "sample", Message("This sample")
    BATCH = "batch", Message("The next batch")


class Control(LabelledEnum):
    """Of the Train page. A link can hide each by its id."""

    RECIPE = "recipe", Message("Recipe")
    DATA = "data", Message("Data")
    LEARNING_RATE = "learning_rate", Message("Learning rate")
    BATCH_SIZE = "batch_size", Message("Batch size")
    OPTIMIZER = "optimizer", Message("Optimizer")
    EPOCHS = "epochs", Message("Epochs")
    LAYERS = "layers", Message("Layers and inputs")
    MORE = "more", Message("All other settings")


class EvaluateView(LabelledEnum):
    CONFUSION = "confusion", Message("Confusion")
    ONE_CLASS = "one class", Message("One class")
    MISTAKES = "mistakes", Message("Mistakes")
    CALIBRATION = "calibration", Message("Calibration")
    FIT = "fit", Message("Fit")
    RESIDUALS = "residuals", Message("Residuals")
    WORST = "worst", Message("Worst")
    COLUMNS = "columns", Message("Columns")
    MAP = "map", Message("Map")


class DrawView(LabelledEnum):
    CODE = "code", Message("Code")
    STEPS = "steps", Message("Steps")
    WHY = "why", Message("Why")
    LAYERS = "layers", Message("Layers")
    DISTURB = "disturb", Message("Disturb")
    TEACH = "teach", Message("Teach")


class AskView(LabelledEnum):
    ONE = "one", Message("One row")
    MANY = "many", Message("A table of rows")


class PictureSource(LabelledEnum):
    PAD = "pad", Message("Draw")
    UPLOAD = "upload", Message("Upload")
    CAMERA = "camera", Message("Camera")


class FilterView(LabelledEnum):
    CONVOLUTION = "convolution", Message("Convolution")
    POOLING = "pooling", Message("Pooling")
    NUMBERS = "numbers", Message("Pooling 5×5 numbers")


class DataView(LabelledEnum):
    BROWSE = "browse", Message("Look")
    UPLOAD = "upload", Message("Add from files")
    COLLECT = "collect", Message("Collect photos")
    SKETCH = "sketch", Message("Draw your own")
    CLICK = "click", Message("Click points")


class RunsView(LabelledEnum):
    ALL = "all", Message("All runs")
    RACE = "race", Message("Race")
    IMPORT = "import", Message("Import a model")


class ClassView(LabelledEnum):
    JOIN = "join", Message("Join")
    LEARNERS = "learners", Message("Learners")
    CHALLENGE = "challenge", Message("Challenge")
    RESULTS = "results", Message("Results")


class Options(BaseModel):
    model_config = ConfigDict(validate_assignment=True)


class TrainOptions(Options):
    layer: int | None = None  # the one being edited
    device: str = ""  # for the fastest
    slow_motion: int = 0
    slow_motion_of_points: int = 10  # at full speed, such a run is over before the eye finds it
    by_epoch: bool = False
    measure: Measure = Measure.SCORE
    log_scale: bool = False
    layer_sizes: bool = False
    weight: tuple[str, int, int] | None = None  # being set by hand: its stage, unit and row
    shows_code: bool = False
    to_hide: list[Control] = []  # in the link that is on offer


class RunOptions(Options):
    """These are about the current run, and start afresh with another."""

    step: int | None = None  # of the snapshot on show; None for the latest weights
    switched_off: frozenset[tuple[str, int]] = frozenset()  # each a stage's name and a unit
    cell: tuple[int, int] | None = None  # of the confusion matrix
    pages: dict[str, int] = {}  # by gallery
    further: dict[str, float] = {}  # for training it further: settings other than its own


class InsideOptions(Options):
    view: InsideView = InsideView.SUMS
    source: InputSource = InputSource.SPLIT
    row: int = 0
    layer: str = ""
    unit: int = 1  # counted from 1, as on the page
    channel: int = 0  # likewise; 0 for all three colours at once
    evidence_for: int = -1  # a class, or else the predicted one
    patch: int = 0
    head: int = 0
    gradient_of: GradientOf = GradientOf.SAMPLE
    weight: int | None = None  # of the unit's; None for the one with the largest gradient
    is_weight_held: bool = False
    causes: list[str] = []  # that have been followed from its gradient
    causes_of: tuple[str, int] = ("", 0)  # whose weight that was: a stage and a unit


class EvaluateOptions(Options):
    view: EvaluateView = EvaluateView.CONFUSION
    as_shares: bool = False
    label: int = 0
    layer: str = ""
    method: Literal["pca", "tsne"] = "pca"


class DrawOptions(Options):
    view: DrawView = DrawView.STEPS
    source: PictureSource = PictureSource.PAD
    pen_width: int = 18
    others: list[str] = []  # runs to ask as well
    ink: bool = True
    crop: bool = True
    pen: bool = True
    centre: bool = True
    right: int = 0
    down: int = 0
    turn: int = 0
    noise: float = 0.0
    wanted: int = -1  # the class to fool it into, if any
    strength: int = 15  # percent
    code_place: tuple[FiniteFloat, FiniteFloat] = (
        0.5,
        0.5,
    )  # on an autoencoder's plane, as shares of its sides
    ask_view: AskView = AskView.ONE
    rows: dict[str, list[float | None]] = {}  # the one in the form, by data set


class FilterOptions(Options):
    view: FilterView = FilterView.CONVOLUTION
    photo: str = "china.jpg"
    filter: str = "edges"
    is_close_up: bool = True
    seed: int = 0
    typed: str = "-1 -1 -1\n-1 8 -1\n-1 -1 -1"
    convolutions: dict[str, dict[str, int | str]] = {"random": {"activation": "sigmoid"}}
    pooling: dict[str, int | str] = {}
    unit: int = 0


class DataOptions(Options):
    view: DataView = DataView.BROWSE
    row: int = 0
    channel: int = 0
    shuffles: int = 0
    title: str = ""  # for data that is about to be added
    sketch_class: str = ""
    chosen_photos: frozenset[str] = frozenset()
    point_class: str = "A"  # or "curve"
    points_per_click: int = 5


class RunsOptions(Options):
    view: RunsView = RunsView.ALL
    ticked: list[str] = []
    format: str = "keras"
    quantity: Quantity = Quantity.VALIDATION_SCORE
    x_axis: XAxis = XAxis.EPOCH
    race: str = ""
    race_setting: str = "optimizer"
    race_values: dict[str, list[str]] = {}
    race_seeds: int = 1


class LessonOptions(Options):
    lesson: str = ""
    guesses: dict[str, int] = {}  # by lesson: the number of the option


class ClassOptions(Options):
    most_parameters: int = 5000
    to_remove: list[str] = []


class PageOptions(Options):
    train: TrainOptions = TrainOptions()
    run: RunOptions = RunOptions()
    inside: InsideOptions = InsideOptions()
    evaluate: EvaluateOptions = EvaluateOptions()
    draw: DrawOptions = DrawOptions()
    filters: FilterOptions = FilterOptions()
    data: DataOptions = DataOptions()
    runs: RunsOptions = RunsOptions()
    lessons: LessonOptions = LessonOptions()
    classroom: ClassOptions = ClassOptions()
