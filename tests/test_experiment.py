import json
import pickle
import tracemalloc
import unicodedata
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.data import sizing
from playground.errors import PlaygroundError
from playground.experiment import Augmentation, Data, Experiment, Training, serialization
from playground.experiment.architecture import LayerError
from playground.experiment.layer_kinds import LAYER_KINDS
from playground.experiment.recipes import recipes
from playground.experiment.settings import Usual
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
        (b"data" + b".a" * 12_000 + b" = 1", "Line 1 .* dots"),
        (b"layers = " + b"[" * 2000 + b"]" * 2000, "nested"),
        (b"layers = " + b"[" * 100 + b"]" * 100, "nested"),
        (b"training.epochs = " + b"9" * 5000, "number that is too long"),
        (b"training.epochs = 0x" + b"f" * 5000, "number that is too long"),
        (b"training.epochs = 0", "^training.epochs: it must be at least 1, not 0.$"),
        (b"training.seed = 1e10", "at most 999,999,999, not"),
        (b"training.l1 = '0,03'", "^training.l1: it must be a number, such as 0.03, not '0,03'.$"),
        (b"training.loss = 'mse'", "'mse' is not a choice. Use one of cross_entropy, mean_sq"),
        (b"layers = [{kind = 'lstm'}]", "^layers.1.kind: 'lstm' is not a choice. Use one of conv"),
        (b"layers = [3]", "^layers.1: it must be a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_says_why(content, message):
    with pytest.raises(PlaygroundError, match=message):
        serialization.from_toml(content)


SECTIONS = {"data": Data, "training": Training, "augmentation": Augmentation}
KEYS = [f"{name}.{field}" for name, each in SECTIONS.items() for field in each.model_fields]
LAYER_KEYS = sorted({field for kind in LAYER_KINDS for field in kind.model_fields})
WORDS = st.sampled_from(["0", "3", "-1", "0.5", "1e999", "nan", "true", "9" * 30, "9" * 5000])
TEXT = st.text(max_size=6) | st.sampled_from(["conv", "crop", "same", "moons", "a\nb\x1b[2J"])
TOML_VALUES = st.recursive(
    WORDS | TEXT.map(json.dumps) | st.just("1979-05-27"),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from(LAYER_KEYS), inner, max_size=3).map(
            lambda table: "{" + ", ".join(map(" = ".join, table.items())) + "}"
        )
    ),
    max_leaves=6,
)


def assert_trainable_or_refused_in_one_line(read, given):
    try:
        experiment = read(given)
        sizing.check(experiment)
    except PlaygroundError as error:
        assert len(str(error).splitlines()) == 1 and len(str(error)) < 400
        assert "Cc" not in map(unicodedata.category, str(error))
    else:
        assert serialization.from_toml(serialization.to_toml(experiment).encode()) == experiment


@given(
    st.dictionaries(
        st.sampled_from([*KEYS, *SECTIONS, "name", "layers"]) | TEXT.map(json.dumps),
        TOML_VALUES,
        max_size=2,
    )
)
@settings(max_examples=300)
def test_any_toml_is_trainable_or_refused_in_one_line(values):
    text = "\n".join(map(" = ".join, values.items()))
    assert_trainable_or_refused_in_one_line(serialization.from_toml, text.encode())


@given(
    st.dictionaries(
        st.sampled_from([*KEYS, *(f"layers.1.{key}" for key in LAYER_KEYS), "name", "layers"])
        | TEXT.map("data.{}".format),
        WORDS | TEXT,
        max_size=2,
    )
)
@settings(max_examples=300)
def test_any_link_is_trainable_or_refused_in_one_line(changes):
    query = serialization.to_query(LENET) | changes
    assert_trainable_or_refused_in_one_line(serialization.from_query, query)


def test_the_most_dots_that_are_let_through_take_little_memory():
    dots = ".a" * serialization.MAX_DOTS
    text = f"[t{dots}]\n" + "".join(f"k{number}{dots}=1\n" for number in range(40))
    tracemalloc.start()
    with pytest.raises(PlaygroundError, match="nested"):
        serialization.read_toml(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / len(text) * serialization.MAX_TOML_BYTES < 200e6


def test_a_name_loses_its_control_characters_and_nothing_else():
    controls = [chr(code) for code in range(256) if unicodedata.category(chr(code)) == "Cc"]
    for control in *controls, "\u2028", "\u202e":
        assert Experiment.parse({"name": f"a{control}b"}).name == "a b"
    assert LENET.changed(name="<b>ね\u200dこ</b>").name == "<b>ね\u200dこ</b>"


@pytest.mark.parametrize("kind", [*SECTIONS.values(), *LAYER_KINDS])
def test_every_fraction_has_usual_values_that_it_accepts(kind):
    for name, field in kind.model_fields.items():
        if field.annotation is float:
            (usual,) = (mark for mark in field.metadata if isinstance(mark, Usual))
            assert field.default in [getattr(kind.parse({name: v}), name) for v in usual.values]


def test_a_layers_error_keeps_its_place_on_the_way_from_a_worker():
    with pytest.raises(LayerError) as caught:
        sizing.check(small([{"kind": "dropout"}, {"kind": "crop"}]))
    again = pickle.loads(pickle.dumps(caught.value))
    assert again.index == 1 and str(again).startswith("Layer 2: the crop is larger than this 8×8")


def test_a_batch_counts_only_as_far_as_the_data_fills_it():
    layers = [{"kind": "conv", "filters": 318, "padding": "same"}, {"kind": "global_pool"}]
    sizing.check(small(layers, batch_size=4096))
    with pytest.raises(LayerError, match="a batch of 4,096"):
        sizing.check(small(layers, None, {"styles": 10_000}, batch_size=4096))


def test_the_defaults_that_links_rely_on_stay_as_they_are():
    kinds = ["conv", "pool", "global_pool", "dense", "dropout", "batch_norm", "crop", "unit_length"]
    values = Experiment.parse({"layers": [{"kind": kind} for kind in kinds]}).model_dump()
    assert [list(layer.values())[1:] for layer in values["layers"]] == [
        [16, 3, 1, "valid", "relu", 0.2], ["max", 2], ["average"], [32, "relu", 0.2], [0.25],
        ["none", 0.2], [24, 24], ["all"],
    ]  # fmt: skip
    assert list(values["data"].values()) == ["mnist", 600, 0.1, 4, 0, 0, 0.1, "", "labels"]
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
