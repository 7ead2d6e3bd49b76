from contextlib import suppress
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.data import sizing
from playground.errors import PlaygroundError
from playground.experiment import Experiment, serialization
from playground.experiment.recipes import recipes
from tests.support import experiments, small

LENET = recipes()["lenet"].experiment


@given(experiments)
def test_a_link_and_a_file_give_the_same_experiment_back(experiment):
    link = urlencode(serialization.to_query(experiment))
    assert serialization.from_query(dict(parse_qsl(link))) == experiment
    assert serialization.from_toml(serialization.to_toml(experiment).encode()) == experiment


def test_a_link_cut_short_anywhere_is_refused():
    link = urlencode(serialization.to_query(LENET))
    for length in range(len("name=l"), len(link)):
        with pytest.raises(PlaygroundError):
            serialization.from_query(dict(parse_qsl(link[:length])))


@given(st.sampled_from(list(serialization.to_query(LENET))), st.text(max_size=8))
def test_a_damaged_value_never_gives_a_traceback(key, value):
    with suppress(PlaygroundError):
        assert isinstance(
            serialization.from_query(serialization.to_query(LENET) | {key: value}), Experiment
        )


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("training.epochs", "many"),
        ("training.learning_rate", "nan"),
        ("training.optimiser", "adam"),
        ("layers.3.filters", "0"),
        ("layers.9.size", "2"),
    ],
)
def test_a_damaged_link_names_the_field(key, value):
    with pytest.raises(PlaygroundError, match=f"^{key}: "):
        serialization.from_query(serialization.to_query(LENET) | {key: value})


def test_a_file_as_windows_saves_it_reads_the_same():
    text = "\ufeff" + serialization.to_toml(LENET).replace("\n", "\r\n")
    assert serialization.from_toml(text.encode()) == LENET


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no settings"),
        (b"[training]\nepochs = ", "not valid TOML"),
        (b"[[layers]]\nunits = 3", "layers.1.kind is missing"),
        ("name = 'x'".encode("utf-16"), "UTF-8"),
        (b"#" * 200_000, "over 100,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_says_why(content, message):
    with pytest.raises(PlaygroundError, match=message):
        serialization.from_toml(content)


def test_the_defaults_that_links_rely_on_stay_as_they_are():
    kinds = ["conv", "pool", "global_pool", "dense", "dropout", "batch_norm"]
    values = Experiment.parse({"layers": [{"kind": kind} for kind in kinds]}).model_dump()
    assert [list(layer.values())[1:] for layer in values["layers"]] == [
        [16, 3, 1, "valid", "relu"], ["max", 2], ["average"], [32, "relu"], [0.25], ["none"],
    ]  # fmt: skip
    assert list(values["data"].values()) == ["mnist", 600, 0.1, 4, 0, 0, 0.1]
    assert not any(values["augmentation"].values())
    assert list(values["training"].values()) == [
        "adam", 0.001, "constant", 64, 5, 0.9, 0.999, 0.01,
        "cross_entropy", 0, 0, 0, "glorot_uniform", 0, 0,
    ]  # fmt: skip


def test_lenet_has_the_published_sizes():
    architecture = sizing.architecture_of(LENET)
    assert architecture.parameters == 431_080
    assert [stage.output_shape[0] for stage in architecture.stages[:4]] == [24, 12, 8, 4]


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        (
            small([{"kind": "pool"}, {"kind": "conv", "size": 5}]),
            "Layer 2: a 5×5 filter does not fit this 4×4 input: use padding",
        ),
        (small([{"kind": "dense"}, {"kind": "pool"}]), "Layer 2: it works on images"),
        (small([{"kind": "dense", "units": 4096}] * 2), "Layer 2: .* the limit is 10,000,000"),
        (
            small([{"kind": "conv", "filters": 512}], {"name": "mnist"}, batch_size=1024),
            "Layer 1: a batch of 1,024 needs",
        ),
        (small(batch_size=1, epochs=5000), "training.epochs: .* the limit is"),
        (small(data={"name": "nope"}), "data.name: there is no data set"),
    ],
)
def test_what_cannot_be_trained_is_explained(experiment, message):
    with pytest.raises(PlaygroundError, match=message):
        sizing.check(experiment)


@pytest.mark.parametrize("name", recipes())
def test_every_recipe_is_valid_and_says_what_it_teaches(name):
    sizing.check(recipes()[name].experiment)
    assert ". " in str(recipes()[name].lesson)
