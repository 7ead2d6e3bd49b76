"""Whatever comes is read or refused in one line, in memory that is in proportion to it."""

import csv
import io
import tracemalloc
import zipfile
from contextlib import contextmanager

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.data.importing import QuestionError, faulty_rows, imported_data, layout
from playground.experiment.settings import CONTROL_CHARACTERS
from tests.importing.files import CSV, IRIS, PIXELS, folders, npz, read, zipped, zipped_in


def check_read_or_refused(content, name, **options):
    try:
        result = read(content, name, **options)
        shown = [result.summary(), *result.classes, *result.columns, *sum(result.left_out, ())]
        assert len(set(result.classes)) == len(result.classes) >= 2
        assert sum(map(len, result.split())) == len(result.samples)
    except QuestionError as error:
        result, shown = error, [error]
        assert len(str(error)) < 500
    for question in result.questions:
        assert question.answer is None or question.answer in question.choices
        shown += [*question.choices, *question.choices.values()]
    assert not CONTROL_CHARACTERS.search("".join(map(str, shown)).encode().decode())


@contextmanager
def within(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()


def sheet(rows, **cells):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(content)
    return content.getvalue()


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


ROWS = [["size", "label"], *([n + 0.5, "ab"[n % 2]] for n in range(8))]
ARRAYS = npz(x_train=np.eye(8, dtype=np.uint8), y_train=np.arange(8) % 2)
SOUND = {
    "a.csv": CSV[:60].encode() + CSV[-1500:].encode(),
    "pixels.csv": PIXELS.assign(label=PIXELS.label % 2)[:12].to_csv(index=False).encode(),
    "a.zip": zipped(folders("a", "é")),
    "a.npz": ARRAYS,
    "a.xlsx": sheet(ROWS),
}
awkward = st.text('aA1é ,."/\\\n\x1b[m\0\x85\u202eア', max_size=6)
edits = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3) | awkward.map(str.encode)),
    min_size=1,
    max_size=3,
)


def edited(content, changes):
    for place, removed, added in changes:
        at = int(place * len(content))
        content = content[:at] + added + content[at + removed :]
    return content


@given(
    st.text('ab1.,;"\n -', max_size=80) | st.binary(max_size=40),
    st.sampled_from([*SOUND, "a-idx3-ubyte"]),
)
@settings(max_examples=300)
def test_rubbish(content, name):
    check_read_or_refused(content, name)


@given(st.sampled_from(list(SOUND)), edits)
@settings(max_examples=300)
def test_damaged_files(name, changes):
    check_read_or_refused(edited(SOUND[name], changes), name)


@given(st.sampled_from(["a.zip", "a.npz", "a.xlsx"]), st.data(), edits)
@settings(max_examples=150)
def test_sound_archives_of_damaged_files(name, data, changes):
    archive = zipfile.ZipFile(io.BytesIO(SOUND[name]))
    files = {each: archive.read(each) for each in archive.namelist()}
    victim = data.draw(st.sampled_from(list(files)))
    check_read_or_refused(zipped(files | {victim: edited(files[victim], changes)}), name)


@given(st.lists(awkward, min_size=2, max_size=4), st.sampled_from(["utf-8", "gb18030"]))
@settings(max_examples=100)
def test_any_names_of_folders_columns_and_classes(names, encoding):
    rows = [names[:2], *([n + 0.5, name] for n in range(3) for name in names)]
    check_read_or_refused(as_csv(rows).encode(encoding), "a.csv")
    check_read_or_refused(zipped_in(encoding, folders(*names)), "a.zip")


def test_escape_codes_and_line_breaks_leave_names():
    rows = [
        ["a\nb", "\x1b[1mlabel"],
        *([n, name] for n in range(3) for name in ("\x1b[31mred", "x\r\ny\x07")),
    ]
    found = read(as_csv(rows))
    assert (found.data_set().feature_names, found.label, found.classes) == (
        ("a b",),
        "label",
        ("red", "x y"),
    )


@pytest.mark.parametrize("text", [CSV, PIXELS.to_csv(index=False)], ids=["features", "pixels"])
def test_two_stray_quotes_are_named(text):
    lines = text.splitlines()
    lines[70], lines[140] = '"' + lines[70], lines[140].replace(",", '",', 1)
    with pytest.raises(QuestionError, match="quote mark in row 71"):
        read("\n".join(lines))


def test_a_remark_may_have_several_lines():
    table = IRIS.assign(remarks="Found by Ann,\nin May,\nnear the school")
    assert len(read(table.to_csv(index=False)).samples) == 150


def test_one_long_label_does_not_widen_every_row():
    with within(megabytes=30):
        found = read("size,label\n" + "1,a\n2,b\n" * 1000 + f"3,{'c' * 30_000}\n" * 3)
    assert found.classes == ("a", "b", "c" * 60)


def test_the_widest_table():
    values = np.arange(6 * 16_384).reshape(6, -1) % 977 + 0.00390625
    rows = [["label", *(f"gene {n}" for n in range(16_384))]]
    found = read(as_csv(rows + [["ab"[n % 2], *row] for n, row in enumerate(values.tolist())]))
    assert np.array_equal(found.samples.inputs, values)


def test_a_few_bytes_cannot_stand_for_countless_cells(monkeypatch):
    monkeypatch.setattr(imported_data, "MAX_CELLS", 10_000)
    monkeypatch.setattr(layout, "CELLS_AT_ONCE", 50_000)
    for content, name, message in (
        (sheet(ROWS, XFD1048576=1), "a.xlsx", "10,000 cells"),
        (sheet(ROWS, XFD9=1), "a.xlsx", "10,000 cells"),
        (CSV + "\n" * 10**6, "a.csv", "10,000 cells"),
        (PIXELS.to_csv(index=False) + "1\n" * 10**5, "a.csv", "cut short"),
    ):
        with within(megabytes=30), pytest.raises(QuestionError, match=message):
            read(content, name)


def test_rows_past_those_listed_are_counted(monkeypatch):
    monkeypatch.setattr(faulty_rows, "MOST_LISTED", 2)
    found = read(CSV + "1,2,3,4,5,6,7,8\n" * 5)
    assert [str(what) for what, _ in found.left_out] == ["Row 152", "Row 153", "Further rows: 3"]


def test_a_zip_is_refused_if_it_is_too_deep_or_its_claims_would_not_bind():
    with pytest.raises(QuestionError, match="over 50 deep"):
        read(zipped(folders("a/" * 20_000)), "a.zip")
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.csv", CSV)
    with pytest.raises(QuestionError, match="unusual way"):
        read(content.getvalue(), "a.zip")


def test_a_table_keeps_the_name_that_format_1_gave_it(home):
    assert read(CSV).store("Irises") == "own-091976867560"
