"""No row or column is lost or misread in silence. Every table here is synthetic."""

import csv
import io
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from earnkeep.config import Dataset, Read
from earnkeep.data.intake import take_in
from earnkeep.data.new_rows import typed_as_before
from earnkeep.errors import InputError
from earnkeep.reading.read import read_blocks, read_table

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(RANDOM.normal(size=(60, 2)).round(2), columns=["x", "y"]).assign(
    kind=RANDOM.choice(["a", "b"], 60)
)
BODY = TABLE.to_csv(index=False, header=False)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


def intake(source, **settings):
    return take_in(source, Dataset(path="", target="y", **settings))


def random_file(random):
    """A file's text, and the key of each of its data rows."""
    rows, separator = random.integers(15, 80), random.choice([",", ";", "\t", "|"])
    words = ["plain", "two words", "a, b; c", 'a "b" c', "two\nlines", "Total", "Average", "Sum"]
    words = random.choice(words, random.integers(1, 5))
    columns = {"key": np.arange(rows) + 1000, "note": random.choice(words, rows).astype(object)}
    columns |= {f"x{i}": random.normal(size=rows).round(2) for i in range(random.integers(3))}
    columns["note"][-1] = random.choice(["Total", "Average", "Grand total", "plain"])
    strays = ['"Heroes of', 'Pizza 12"', '"', '6" by 4"', '"so" called']
    strays = random.choice(strays, random.choice([0, 0, 1, 2, 2, 4]))
    columns["note"][random.choice(rows, len(strays), replace=False)] = [
        f"STRAY{i}" for i in range(len(strays))
    ]
    table = pd.DataFrame(columns)[random.permutation(list(columns))]
    lines = [list(table), *table.astype(str).to_numpy().tolist()]
    for at in random.integers(1, rows, random.integers(3)):
        lines.insert(at, lines[0])
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(lines)
    written = text.getvalue()
    for i, stray in enumerate(strays):
        written = written.replace(f"STRAY{i}", stray)
    return written.replace("\n", random.choice(["\n", "\r\n"])), table["key"].tolist()


def test_every_data_row_comes_back_or_the_file_is_refused(path):
    read = 0
    for seed in [*range(100), 616]:
        text, keys = random_file(np.random.default_rng(seed))
        path.write_bytes(text.encode())
        with suppress(InputError):
            assert read_table(path)["key"].tolist() == keys, seed
            read += 1
    assert read > 40


def test_stray_quotes_are_named_and_a_setting_reads_them(path):
    titles = ["plain"] * 60
    titles[10], titles[40] = '"Heroes of the north', 'Pizza 12"'
    rows = (f"{x}\t{title}\t{y}\n" for x, title, y in zip(TABLE.x, titles, TABLE.y, strict=True))
    path.write_text("x\ttitle\ty\n" + "".join(rows))
    with pytest.raises(InputError, match=r"Heroes of the north.*Pizza 12.*`read\.quotes`"):
        read_table(path)
    assert read_table(path, Read(quotes=False))["title"].tolist() == titles


def test_a_summary_is_told_by_its_numbers(path):
    path.write_text(f"x,y,kind\n{BODY}0.5,1.25,Average\n")
    assert len(read_table(path)) == 61
    path.write_text(f"x,y,kind\n{BODY}{TABLE.x.mean():.2f},{TABLE.y.mean():.2f},Average\n")
    table, _, _, [told] = intake(path)
    assert (len(table), told["kind"], told["rows"]) == (60, "summary_rows", [60])


@pytest.mark.parametrize(
    "text",
    [
        TABLE.to_string(index=False),
        TABLE.to_string(),
        TABLE.to_csv(sep="\t", index_label=False),
        TABLE[:30].to_csv(index=False) + TABLE[30:].to_csv(index=False),
        TABLE.assign(n=["good, slow, " * 400, *["fine"] * 59]).to_csv(sep="\t", index=False),
        TABLE.assign(n=["z" * 200_000, *["fine"] * 59]).to_csv(index=False),
    ],
    ids=["spaces", "spaces and row names", "row names", "header again", "prose", "long cell"],
)
def test_layouts(path, text):
    path.write_text(text)
    assert_frame_equal(read_table(path)[list(TABLE)], TABLE)


@pytest.mark.parametrize(
    ("top", "setting", "value"),
    [("", "header_row", 0), ("x,y,kind\nHow old?,How happy?,Which?\n", "skip_rows", 1)],
)
def test_the_refusal_gives_the_setting_that_reads_the_file(path, top, setting, value):
    path.write_text(top + BODY)
    with pytest.raises(InputError, match=f"`read.{setting}` to {value}"):
        read_table(path)
    assert_frame_equal(read_table(path, Read(**{setting: value})).set_axis([*TABLE], axis=1), TABLE)


@pytest.mark.parametrize(("encoding", "town"), [("cp1250", "Łódź"), ("cp1251", "Москва")])
def test_a_guessed_encoding_is_told(path, encoding, town):
    path.write_bytes(TABLE.assign(town=town).to_csv(index=False).encode(encoding))
    [told] = intake(path).remarks
    assert told["kind"] == "encoding"
    table, _, _, remarks = intake(path, read={"encoding": encoding})
    assert (table["town"][0], remarks) == (town, [])


def test_odd_cells_are_counted_and_quoted_in_each_part():
    parts = intake(TABLE).parts
    (first, second, third), held_out = parts.training.index[:3], parts.test.index[0]
    cells = TABLE.x.astype(str)
    cells[[first, second, third, held_out]] = ["lost", "broken", "<1", "wet"]
    assert [[*remark.values()] for remark in intake(TABLE.assign(x=cells)).remarks] == [
        ["odd_cells", "x", 2, [first, second], ["broken", "lost"], "gaps"],
        ["limits", "x", 1, [third], ["<1"], "their limits"],
        ["odd_cells", "x", 1, [held_out], ["wet"], "gaps"],
    ]


def test_merged_cells_far_formats_and_formulas_in_a_workbook(path):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [["Title"], list(TABLE), *TABLE.to_numpy().tolist()]:
        sheet.append(row)
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("C3:C22")
    sheet["XFD1048576"].number_format = "0.00"
    book.save(path)
    assert_frame_equal(
        read_table(path), TABLE.assign(kind=[TABLE.kind[0]] * 20 + [*TABLE.kind[20:]])
    )
    sheet["B5"] = "=A5*2"
    book.save(path)
    with pytest.raises(InputError, match=r"'y', data row 3.*formula with no stored value"):
        read_table(path)


def test_stored_types_of_parquet(path):
    until = np.array(["2024-05-01", "9999-12-31"], "datetime64[us]")
    stored = {"store": pd.Categorical([1, 2]), "until": until, "depth": np.float32([-999.9, 1])}
    pd.DataFrame(stored).to_parquet(path, use_deprecated_int96_timestamps=True)
    expected = pd.DataFrame({"store": ["1", "2"], "until": until, "depth": [np.nan, 1]})
    assert_frame_equal(read_table(path, Read(missing=["-999.9"])), expected)


def test_an_arrow_table_is_typed_as_a_file_is():
    assert_frame_equal(read_table(pa.table(TABLE.astype(str))), TABLE)


@pytest.mark.parametrize("write", ["write_dta", "write_sav", "write_xport"])
def test_statistical_files(path, write):
    getattr(pyreadstat, write)(TABLE, path)
    assert_frame_equal(read_table(path), TABLE)
    path.write_bytes(path.read_bytes()[:150])
    with pytest.raises(InputError, match="Stata, SPSS or SAS"):
        read_table(path)


def test_value_labels_and_missing_codes(path):
    coded = TABLE.assign(kind=np.resize([1, 2, 9], 60), scale=np.resize([1, 2, 3], 60))
    labels = {"kind": {1: "flat", 2: "house", 9: "refused"}, "scale": {1: "low", 3: "high"}}
    pyreadstat.write_sav(coded, path, variable_value_labels=labels, missing_ranges={"kind": [9]})
    table, _, habits, _ = intake(path)
    assert table["kind"][:3].fillna("").tolist() == ["flat", "house", ""]
    assert table["scale"][:3].tolist() == [1, 2, 3]
    for new in (next(read_blocks(path))[:2], coded[:2]):
        again = typed_as_before(new, Read(), ["kind", "scale"], ["kind"], [], habits, {})
        assert_frame_equal(again, table.loc[:1, ["kind", "scale"]])


@pytest.mark.parametrize("spelled", ["{}.0", "{}", "{}.5", "{} kg"])
@pytest.mark.parametrize("in_a_test_row", ["oops", "7.25", "7.25 kg", "<5"])
def test_no_test_row_changes_the_spelling_that_a_model_remembers(tmp_path, spelled, in_a_test_row):
    cells, path = [spelled.format(800 + row) for row in range(60)], tmp_path / "table.csv"

    def read():
        path.write_text("x,y\n" + "".join(f"{x},{y}\n" for y, x in enumerate(cells)))
        return intake(path)

    clean = read()
    cells[clean.parts.test.index[0]] = in_a_test_row
    assert read().habits == clean.habits
