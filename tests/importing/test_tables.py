import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.data.importing import QuestionError
from playground.errors import PlaygroundError
from tests.importing.files import CSV, DIGITS, FLOWERS, IRIS, PIXELS, answers, read


def as_people_save_it(table, separator, comma, encoding, ending, title, gaps, header):
    text = table.to_csv(index=False, sep=separator, decimal="," if comma else ".", header=header)
    lines = text.splitlines()
    if gaps:
        lines[5:5] = ["", separator * (table.shape[1] - 1)]
        lines += ["", ""]
    return ending.join([*title, *lines]).encode(encoding)


savings = {
    "separator": st.sampled_from(",;\t|"),
    "comma": st.booleans(),
    "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    "ending": st.sampled_from(["\n", "\r\n"]),
    "title": st.sampled_from(
        [[], ["My data"], ["Measured on 3 May, by class 7b", ""], ["", "Data;;;;"]]
    ),
    "gaps": st.booleans(),
    "header": st.booleans(),
}


@given(st.fixed_dictionaries(savings))
@settings(max_examples=80)
def test_a_feature_table_reads_the_same_however_it_was_saved(saving):
    found = read(as_people_save_it(IRIS, **saving))
    np.testing.assert_allclose(found.samples.inputs, FLOWERS.data, rtol=1e-6)
    assert found.samples.labels.tolist() == FLOWERS.target.tolist() and not found.left_out
    assert (found.classes, found.kind) == (tuple(FLOWERS.target_names), "table")


@given(st.fixed_dictionaries(savings), st.booleans(), st.booleans())
@settings(max_examples=50)
def test_a_pixel_table_reads_the_same_however_it_was_saved(saving, label_last, by_place):
    table = PIXELS.copy()
    if by_place:
        table.columns = ["Label", *(f"{y + 1}x{x + 1}" for y in range(8) for x in range(8))]
    found = read(
        as_people_save_it(table.iloc[:, [*range(1, 65), 0]] if label_last else table, **saving)
    )
    assert (
        np.array_equal(found.samples.inputs, DIGITS.inputs)
        and found.samples.inputs.dtype == np.uint8
    )
    assert np.array_equal(found.samples.labels, DIGITS.labels) and found.brightest == 16


def test_a_pixel_table_may_have_a_column_of_remarks():
    found = read(PIXELS.assign(remarks="fine").to_csv(index=False))
    assert np.array_equal(found.samples.labels, DIGITS.labels)


def test_a_spreadsheet_with_a_title():
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        IRIS.to_excel(book, sheet_name="Flowers", startrow=2, startcol=1, index=False)
        book.sheets["Flowers"]["A1"] = "Irises"
    np.testing.assert_allclose(
        read(content.getvalue(), "Iris.XLSX").samples.inputs, FLOWERS.data, rtol=1e-6
    )


def test_whatever_is_left_out_is_listed_with_its_reason():
    table = IRIS.astype(str).assign(notes=[f"note {n}" for n in range(150)])
    table.iloc[3, 1], table.iloc[7, 2], table.iloc[9, 4], table.iloc[11, 4] = (
        "",
        "oops",
        "",
        " SETOSA",
    )
    found = read(table.to_csv(index_label="Id"))
    assert (len(found.samples), len(found.classes), len(found.features)) == (149, 3, 4)
    assert [(str(what), str(why)) for what, why in found.left_out] == [
        ("Column Id", "It only numbers the rows."),
        ("Column notes", "Most rows have their own text in it, like a name."),
        ("Row 11", "It has no label."),
    ]


def test_two_chosen_features_make_points_in_a_plane():
    found = read(CSV, features=("Petal width", "1"), label="5")
    assert (found.kind, found.data_set().feature_names) == (
        "points",
        ("petal width", "sepal length"),
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (IRIS[:50].to_csv(index=False), "only one class"),
        (IRIS[:52].to_csv(index=False), "'versicolor' has 2"),
        (IRIS.iloc[:, :4].to_csv(index=False), "not clear which column"),
        (PIXELS.iloc[:, 1:].to_csv(index=False), "no labels"),
        (
            IRIS.iloc[:, :4].assign(a=FLOWERS.target, b=FLOWERS.target).to_csv(index=False),
            "not clear which",
        ),
        ("size;kind\n" + "1.234;a\n2.500;b\n" * 4, "1.234 in row 2, size could have"),
        ("size;kind\n" + "1.5;a\n2,5;b\n" * 4, "both decimal commas"),
        (
            IRIS.assign(survived=FLOWERS.target % 2)
            .rename(columns={"species": "sex"})
            .to_csv(index=False),
            "not clear which",
        ),
        (PIXELS.to_csv(index=False) + "1," * 70, "uneven"),
        ("", "No table"),
    ],
    ids=lambda value: value if len(value) < 35 else "",
)
def test_a_table_that_is_unusable_or_unclear_says_why(content, message):
    with pytest.raises(PlaygroundError, match=message):
        read(content)


def test_the_label_column_is_a_question_whether_or_not_it_can_be_guessed():
    assert answers(read(CSV))["label"] == "species"
    unclear = IRIS.iloc[:, :1].assign(a=FLOWERS.target, b=FLOWERS.target % 2).to_csv(index=False)
    with pytest.raises(QuestionError) as caught:
        read(unclear)
    question = caught.value.questions[-1]
    assert (list(question.choices), question.answer) == (["sepal length", "a", "b"], None)
    assert read(unclear, **{question.option: "b"}).classes == ("0", "1")


def test_names_are_told_from_titles_units_and_row_numbers():
    rows = "".join(f"{n},{n / 7:.1f},{n % 5}.5,{'NA' if n == 9 else n % 2}\n" for n in range(20))
    found = read("Study,2024,,\nPassengerId,height,weight,class\n,cm,kg,kind\n" + rows)
    assert (found.data_set().feature_names, found.classes) == (("height", "weight"), ("0", "1"))
