"""What is made of each column of a table, and the user's say in it."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from playground.data import importing
from playground.data.builtin.tables import TABLES
from playground.data.importing import Options, QuestionError
from playground.errors import PlaygroundError
from playground.experiment import Data
from tests.importing.files import CARS, IRIS, PASSENGERS, PENGUINS, answers, read

RNG = np.random.default_rng(0)
NOISE = pd.DataFrame(RNG.normal(size=(60, 2)).round(2), columns=["a", "b"])
NOISE["label"] = np.repeat(["x", "y", "z"], 20)


def table(frame, **options):
    return read(frame.to_csv(index=False), **options)


def names(found):
    return [each.name for each in found.features]


def left_out(found):
    return {str(what): str(why) for what, why in found.left_out}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Sample", np.arange(1, 61)),
        ("shuffled", RNG.permutation(60)),
        ("student", np.arange(2401, 2461)),
        ("PassengerId", RNG.choice(10**6, 60, replace=False)),
        ("who", [f"Person {n}" for n in range(60)]),
        ("voucher", [f"AB {n}" if n % 5 < 2 else 3000 + 37 * n for n in range(60)]),
    ],
)
def test_a_column_that_only_names_or_numbers_the_rows_is_left_out(name, values):
    frame = pd.concat([pd.DataFrame({name: values}), NOISE], axis=1)
    found = table(frame)
    assert names(found) == ["a", "b"] and len(found.samples) == 60
    assert list(left_out(found)) == [f"Column {name}"]
    assert len(read(frame.to_csv(index=False, header=False)).features) == 2 + (
        name == "PassengerId"
    )


def test_measurements_that_happen_to_count_up_are_kept():
    assert names(table(NOISE.assign(age=RNG.permutation(60) + 20))) == ["a", "b", "age"]
    curve = table(pd.DataFrame({"x": np.arange(1, 31), "y": np.arange(30) * 0.7}))
    assert (names(curve), curve.kind) == (["x"], "curve")


def test_words_and_yes_or_no_are_categories_and_gaps_cost_no_row():
    found = table(PASSENGERS, label="survived")
    features = {each.name: each for each in found.data_set().features}
    assert len(found.samples) == len(PASSENGERS) and found.kind == "table"
    assert features["sex"].categories == ("female", "male")
    assert features["alone"].categories == ("False", "True")
    assert [name for name, each in features.items() if each.has_gaps] == ["age", "deck"]
    ages = found.samples.inputs[:, names(found).index("age")]
    np.testing.assert_array_equal(ages, PASSENGERS.age.to_numpy(np.float32))


@pytest.mark.parametrize(
    ("frame", "label", "column"),
    [
        (PASSENGERS, "survived", "alive"),
        (NOISE.assign(mark=np.arange(60) * 1.5 + 7), "label", "mark"),
        (CARS.assign(litres=235.2 / CARS.mpg), "mpg", "litres"),
    ],
)
def test_a_column_that_gives_the_label_away_is_left_out_until_it_is_asked_for(frame, label, column):
    found = table(frame, label=label)
    assert left_out(found)[f"Column {column}"] == "It alone gives the label away."
    assert column not in names(found) and column in names(table(frame, label=label, keep=[column]))


def test_such_a_column_is_only_pointed_out_where_the_table_is_about_it():
    found = table(NOISE.assign(b=NOISE.label.str.upper()))
    assert names(found) == ["a", "b"] and "gives the label away" in str(found.columns[1].note)
    assert len(table(IRIS[:100]).features) == 4  # two columns part these species


def test_the_user_can_overrule_each_role_and_type():
    found = table(CARS, label="mpg", categorical=["cylinders"], ignore=["Weight"], keep=["name"])
    features = {each.name: each.categories for each in found.features}
    assert features["cylinders"] == tuple("34568") and "weight" not in features
    assert len(features["name"]) > 300
    assert table(CARS, label="cylinders").classes == tuple("34568")
    assert table(CARS, label="cylinders", task="regress").task.outputs == ("cylinders",)
    with pytest.raises(PlaygroundError, match="holds words"):
        table(CARS, label="origin", task="regress")


@pytest.mark.parametrize(
    "frame", [CARS, PASSENGERS, NOISE.rename(columns={"label": "class"}).assign(a=[0, 1] * 30)]
)
def test_a_label_that_is_not_clear_is_asked_for_with_the_columns_on_show(frame):
    with pytest.raises(QuestionError, match="not clear which") as caught:
        table(frame)
    assert [each.name for each in caught.value.columns] == list(frame.columns)


def test_prices_are_numbers_to_predict():
    prices = [f"${100_000 + 1731 * n:,}.50" for n in RNG.permutation(60)]
    found = table(NOISE.drop(columns="label").assign(target=prices))
    assert found.task.name == "regress" and found.samples.labels.min() == 100_000.5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("low,wet,no\nhigh,wet,yes\nlow,dry,yes\nhigh,dry,no\n" * 5, ["column 1", "column 2"]),
        ("sky,air,label\n" + "low,wet,no\nhigh,dry,yes\n" * 10, ["sky", "air"]),
        ("2019,2020,label\n" + "3.5,4,no\n1,7.5,yes\n" * 10, ["2019", "2020"]),
        ("u,v,label\n" + "".join(f"r{n},3.5,{n % 7},{n % 2}\n" for n in range(20)), ["u", "v"]),
    ],
    ids=["words with no header", "words", "years", "R's"],
)
def test_every_row_is_read_under_the_right_names(text, expected):
    found = read(text, label=str(text.splitlines()[1].count(",") + 1))
    assert (names(found), len(found.samples), len(found.classes)) == (expected, 20, 2)


def test_the_header_is_a_guess_that_can_be_corrected():
    text = "7,3,label\n" + "3.5,4,no\n1,7.5,yes\n" * 10
    assert answers(read(text))["header"] == "no" and names(read(text, header="yes")) == ["7", "3"]


def test_a_rare_class_is_left_out_and_listed():
    found = table(IRIS[:102])
    assert found.classes == ("setosa", "versicolor") and list(left_out(found)) == [
        "Class virginica"
    ]


def test_na_is_a_class_among_codes_and_a_gap_among_words():
    assert table(NOISE.assign(label=["NA", "EU", "AS"] * 20)).classes == ("AS", "EU", "NA")
    text = PENGUINS.to_csv(index=False, na_rep="NA")
    assert read(text, label="sex").classes == ("female", "male")
    assert len(read(text, label="sex", na="class").samples) == len(PENGUINS)


def test_full_width_digits_are_digits():
    wide = str.maketrans("0123456789.-", "０１２３４５６７８９．－")  # noqa: RUF001
    plain = NOISE.assign(label=[1, 2] * 30)
    lines = plain.to_csv(index=False).splitlines()
    found = read("\n".join(line.translate(wide) if n % 3 else line for n, line in enumerate(lines)))
    np.testing.assert_array_equal(found.samples.inputs, table(plain).samples.inputs)
    assert len(found.classes) == 2


def test_a_mark_that_may_part_thousands_is_a_question():
    text = "pay\tlabel\n" + "950\ta\n1.200\tb\n3.400\ta\n" * 4
    with pytest.raises(QuestionError, match=r"1.200 in row 3, pay could have"):
        read(text)
    assert read(text, decimal="comma").samples.inputs[:3, 0].tolist() == [950, 1200, 3400]
    assert read(text, decimal="point").samples.inputs[1, 0] == np.float32(1.2)


def test_formulas_that_were_never_calculated_are_listed():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["a", "label", "twice"], *([n + 0.125, "xy"[n % 2], "=2*A2"] for n in range(12))]:
        book.active.append(row)
    book.save(content)
    assert "formulas" in left_out(read(content.getvalue(), "a.xlsx"))["Column twice"]


@pytest.mark.parametrize(("name", "frame"), [("penguins", PENGUINS), ("mpg", CARS)])
def test_a_built_in_table_is_what_the_importer_makes_of_its_file(name, frame):
    built_in = TABLES[name]
    imported = table(frame, label=built_in.label).data_set()
    assert (imported.features, imported.task) == (built_in.features, built_in.task)
    for ours, theirs in zip(imported.load(Data(), 0), built_in.load(Data(), 0), strict=True):
        np.testing.assert_array_equal(ours.inputs, theirs.inputs)
        np.testing.assert_array_equal(ours.labels, theirs.labels)


def new_rows(text, source=TABLES["penguins"]):
    return importing.read_rows([("new.csv", text.encode())], source, Options()).samples


def test_new_rows_are_matched_by_name_however_they_were_saved():
    expected = new_rows(PENGUINS[:9].to_csv(index=False))
    other = PENGUINS[:9].drop(columns="species").iloc[:, ::-1].rename(columns=str.upper)
    text = other.assign(SEX=other.SEX.str.title(), note="x").to_csv(sep=";", decimal=",")
    np.testing.assert_array_equal(new_rows(f"Seen in May\n\n{text}"), expected)
    np.testing.assert_array_equal(new_rows(PENGUINS[3:4].to_csv(index=False)), expected[3:4])
    assert expected[0].tolist()[:2] == [2, np.float32(39.1)] and np.isnan(expected[3, 1])
    with pytest.raises(PlaygroundError, match="also needs these columns: island, year"):
        new_rows(PENGUINS.drop(columns=["year", "island"]).to_csv())


@pytest.mark.parametrize("text", ["x\n0.5\n-2\n", "0.5\n-2\n", "y;X\n1;0,5\n2;-2"])
def test_new_rows_may_have_a_single_column(text):
    from playground.data.catalog import DATA_SETS

    assert new_rows(text, DATA_SETS["line"]).tolist() == [[0.5], [-2]]
