"""The Experiment: one object that is the form, the link, the TOML file and a run's settings.

Links and files leave out what has its default, so the defaults here are part of their format.
"""

from typing import Annotated

from pydantic import AfterValidator, Field

from playground.experiment.layer_kinds import AnyLayer
from playground.experiment.optimizers import OPTIMIZERS
from playground.experiment.schedules import SCHEDULES
from playground.experiment.settings import OneOf, Settings, Usual, printable
from playground.locale import N_, Message

MAX_LAYERS = 24
_COLUMN = r"[1-9]\d{0,4}"
DERIVED_INPUT = rf"sin:{_COLUMN}|product:{_COLUMN}:{_COLUMN}|log:{_COLUMN}:(10{{0,9}}|0\.0{{0,8}}1)"
RATES = Usual((0.00001, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10))
PENALTIES = Usual((0, 0.00001, 0.0001, 0.001, 0.01, 0.1))
WARPS = Usual((0, 0.05, 0.1, 0.2, 0.3, 0.5))
LOSSES = {
    "cross_entropy": Message("Cross-entropy"),
    "mean_squared_error": Message("Mean squared error"),
    "mean_absolute_error": Message("Mean absolute error"),
}
INITIALIZERS = {
    "glorot_uniform": Message("Glorot uniform"),
    "he_normal": Message("He normal"),
    "lecun_normal": Message("LeCun normal"),
    "random_normal": Message("Small random (0.05)"),
    "zeros": Message("All zeros"),
}


class Data(Settings):
    name: str = Field(
        "mnist", title=N_("Data"), description=N_("The examples that it learns from.")
    )
    points: int = Field(
        600, ge=10, le=100_000, title=N_("Points"), description=N_("How many points are scattered.")
    )
    noise: Annotated[float, Usual((0, 0.05, 0.1, 0.2, 0.3, 0.5))] = Field(
        0.1,
        ge=0,
        le=1,
        title=N_("Noise"),
        description=N_("How far points stray from their pattern."),
    )
    classes: int = Field(
        4, ge=3, le=8, title=N_("Classes"), description=N_("How many blobs there are.")
    )
    training_size: Annotated[int, Usual((0, 20, 100, 300, 1000, 10_000))] = Field(
        0,
        ge=0,
        title=N_("Training-set size"),
        description=N_("Learn from only this many samples, to provoke overfitting; 0 uses all."),
    )
    label_noise: Annotated[float, Usual((0, 0.05, 0.1, 0.2, 0.5, 1))] = Field(
        0,
        ge=0,
        le=1,
        title=N_("Label noise"),
        description=N_("The share of training labels made wrong."),
    )
    validation_share: Annotated[float, Usual((0.05, 0.1, 0.2, 0.3, 0.5))] = Field(
        0.1,
        ge=0.01,
        le=0.5,
        title=N_("Validation share"),
        description=N_("The share held back from training, to check on the network as it learns."),
    )
    inputs: str = Field(
        "",
        max_length=1000,
        pattern=rf"^(({DERIVED_INPUT})( |$))*$",
        title=N_("Further inputs"),
        description=N_("Worked out from the columns, such as a logarithm."),
    )
    target: Annotated[
        str, OneOf({"labels": Message("The labels"), "inputs": Message("The picture itself")})
    ] = Field(
        "labels",
        title=N_("Learn to give"),
        description=N_("A network that gives the picture itself is an autoencoder."),
    )


class Augmentation(Settings):
    """More variety to learn from: random changes each time an image is seen, and extra images."""

    shift: Annotated[float, Usual((0, 0.05, 0.1, 0.2, 0.3))] = Field(
        0,
        ge=0,
        le=0.3,
        title=N_("Shift"),
        description=N_("The furthest move, as a share of the side."),
    )
    rotation: int = Field(
        0, ge=0, le=180, title=N_("Rotation"), description=N_("The furthest turn, in degrees.")
    )
    zoom: Annotated[float, WARPS] = Field(
        0,
        ge=0,
        le=0.5,
        title=N_("Zoom"),
        description=N_("The most that width and height grow or shrink."),
    )
    shear: Annotated[float, WARPS] = Field(
        0, ge=0, le=0.5, title=N_("Slant"), description=N_("The furthest sideways lean.")
    )
    flip: bool = Field(
        False,
        title=N_("Mirror"),
        description=N_("Mirror half the images: good for photos, not digits."),
    )

    styles: Annotated[int, Usual((0, 2000, 10_000, 30_000))] = Field(
        0,
        ge=0,
        le=100_000,
        title=N_("Generated digits"),
        description=N_("Add this many made-up digits in regional forms, such as the crossed 7."),
    )
    input_noise: Annotated[float, Usual((0, 0.2, 0.5, 0.8, 1))] = Field(
        0,
        ge=0,
        le=1,
        title=N_("Input noise"),
        description=N_(
            "Added to each pixel, in standard deviations. An autoencoder learns to remove it."
        ),
    )

    @property
    def warps(self) -> bool:
        return any((self.shift, self.rotation, self.zoom, self.shear, self.flip))


class Training(Settings):
    optimizer: Annotated[str, OneOf({key: each.label for key, each in OPTIMIZERS.items()})] = Field(
        "adam",
        title=N_("Optimizer"),
        description=N_("The rule that turns gradients into new weights."),
    )
    learning_rate: Annotated[float, RATES] = Field(
        0.001,
        gt=0,
        le=1000,
        title=N_("Learning rate"),
        description=N_("How far the weights move at each step. You can change it during a run."),
    )
    schedule: Annotated[str, OneOf({key: each.label for key, each in SCHEDULES.items()})] = Field(
        "constant",
        title=N_("Schedule"),
        description=N_("How the learning rate changes over the run."),
    )
    batch_size: Annotated[int, Usual((1, 8, 16, 32, 64, 128, 256, 512, 1024))] = Field(
        64,
        ge=1,
        le=4096,
        title=N_("Batch size"),
        description=N_("How many samples each step learns from."),
    )
    epochs: int = Field(
        5,
        ge=1,
        le=5000,
        title=N_("Epochs"),
        description=N_("How often it goes through all the samples."),
    )
    momentum: Annotated[float, Usual((0, 0.5, 0.8, 0.9, 0.95, 0.99))] = Field(
        0.9,
        ge=0,
        le=0.999,
        title=N_("Momentum"),
        description=N_("How much of its past direction a step keeps (Adam's beta 1)."),
    )
    beta_2: Annotated[float, Usual((0.9, 0.95, 0.99, 0.999))] = Field(
        0.999,
        ge=0,
        le=0.9999,
        title=N_("Beta 2"),
        description=N_("How long Adam recalls gradient sizes."),
    )
    weight_decay: Annotated[float, Usual((0, 0.001, 0.01, 0.1))] = Field(
        0.01,
        ge=0,
        le=1,
        title=N_("Weight decay"),
        description=N_("How fast every weight shrinks."),
    )
    loss: Annotated[str, OneOf(LOSSES)] = Field(
        "cross_entropy",
        title=N_("Loss"),
        description=N_("The measure of wrongness that training lowers."),
    )
    label_smoothing: Annotated[float, Usual((0, 0.05, 0.1, 0.2))] = Field(
        0,
        ge=0,
        le=0.5,
        title=N_("Label smoothing"),
        description=N_("Aim for less than full certainty."),
    )
    l1: Annotated[float, PENALTIES] = Field(
        0, ge=0, le=1, title=N_("L1"), description=N_("A penalty that drives many weights to zero.")
    )
    l2: Annotated[float, PENALTIES] = Field(
        0, ge=0, le=1, title=N_("L2"), description=N_("A penalty that keeps all weights small.")
    )
    initializer: Annotated[str, OneOf(INITIALIZERS)] = Field(
        "glorot_uniform",
        title=N_("Initializer"),
        description=N_("How the first weights are drawn."),
    )
    patience: int = Field(
        0,
        ge=0,
        le=1000,
        title=N_("Early stopping"),
        description=N_(
            "Stop after this many epochs without a lower validation loss, "
            "and keep the best weights; 0 never stops early."
        ),
    )
    seed: int = Field(
        0,
        ge=0,
        le=999_999_999,
        title=N_("Seed"),
        description=N_("The same seed gives the same run."),
    )


class Experiment(Settings):
    name: Annotated[str, Field(min_length=1, max_length=60), AfterValidator(printable)] = "custom"
    data: Data = Data()
    layers: tuple[Annotated[AnyLayer, Field(discriminator="kind")], ...] = Field(
        (), max_length=MAX_LAYERS
    )
    augmentation: Augmentation = Augmentation()
    training: Training = Training()

    def with_settings(self, section: str, **changes: object) -> "Experiment":
        """For instance `with_settings("training", epochs=3)`."""
        return self.changed(**{section: {**dict(getattr(self, section)), **changes}})
