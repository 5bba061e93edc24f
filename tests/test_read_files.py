import gzip
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import delimited, limits
from earnkeep.reading.read import read_blocks, read_table

CLEAN = pd.DataFrame(
    {
        "price": [250000.0, 1200.0, 990.0, 31000.0],
        "area": [1085.5, np.nan, 12.25, 70.0],
        "town": ["Zürich", "None", None, "Köln, Süd"],
        "sold": pd.to_datetime(["2024-01-31", "2024-02-01", "2023-12-05", None]).as_unit("us"),
    }
)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
GERMAN = """price;area;town;sold
250.000;1.085,5;Zürich;31.01.2024
1.200;;None;01.02.2024
990;12,25;;05.12.2023
31.000;70;Köln, Süd;
"""
ROWS = [list(CLEAN), *CLEAN.astype(object).where(CLEAN.notna(), None).to_numpy().tolist()]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.XLSX")
        return tmp_path / "book.XLSX"

    return save


def assert_clean(path, **settings):
    read = Read(**settings)
    assert_frame_equal(read_table(path, read), CLEAN, check_exact=True)
    assert_frame_equal(read_table(next(read_blocks(path, read)), read), CLEAN, check_exact=True)


SAVED_AS = {
    "clean": CSV,
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "pipes": CLEAN.to_csv(index=False, sep="|"),
    "quoted": CLEAN.to_csv(index=False, quoting=1),
    "german": GERMAN.encode("cp1252"),
    "sep line": "sep=;\n" + GERMAN,
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.replace("\n", "\r\n").encode("utf-16"),
    "old mac": CSV.replace("\n", "\r"),
    "gzip": gzip.compress(CSV.encode()),
    "title": "Sales, by town\n\n" + CSV,
    "padded title": "Sales 2024,,,\n,,,\n" + CSV,
    "title of two lines": '"Sales\nby town",,,\n' + CSV,
    "group names": "money,size,other,\n" + CSV,
    "empty rows": "\n" + CSV.replace("\n", "\n\n  \n,,,\n"),
    "header again": CSV.replace("\n990", "\n\ufeff" + CSV.split()[0] + "\n990"),
    "spaces": GERMAN.replace(";", " ; "),
    "trailing separator": CSV.replace("\n", ",\n"),
    "trailing separator on the header": CSV.replace("\n", ",\n", 1),
    "totals": CSV + "283190,1167.75,Total,\n70797.5,389.25,Average:,\n",
    "total among numbers": CSV + "Grand total,1167.75,,\n",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_each_form_gives_the_clean_table(saved, form):
    assert_clean(saved(SAVED_AS[form]))


def test_subtotals_are_emptied_but_a_firm_called_total_is_not(saved):
    groups = [(town, range(first, first + 9)) for town, first in [("Ash", 1), ("Elm", 20)]]
    lines = [
        line
        for town, sales in groups
        for line in [*(f"{town},{sale}" for sale in sales), f"{town} Total,{sum(sales)}"]
    ]
    text = "\n".join(["town,sales", *lines, "Grand Total,261"])
    assert read_table(saved(text)).dropna()["sales"].tolist() == [*groups[0][1], *groups[1][1]]
    assert read_table(saved(text.replace("Ash,5", "Total Wine,5")))["sales"].count() == 18
    brands = "brand,year\n" + "Shell,2024\nTotal,2024\nBP,2024\nEsso,2024\n" * 5
    assert read_table(saved(brands))["year"].count() == 20


def test_a_path_is_just_a_path(saved):
    assert_clean(saved(CSV, "it's {a} [b]* é.XLS"))


def test_parquet(tmp_path):
    CLEAN.to_parquet(tmp_path / "table.PARQUET")
    assert_clean(tmp_path / "table.PARQUET")


def test_the_table_is_found_in_a_workbook(workbook):
    rows = [["Sales"], [], *ROWS[:3], [], *ROWS[3:], [283190, None, "Total"]]
    assert_clean(workbook(notes=[["Read me"], ["by", "Ann"]], data=[[None, *r] for r in rows]))


@pytest.mark.parametrize("name", ["clean.xls", "clean.ods"])
def test_other_workbook_formats(name):
    """The files hold `CLEAN`, as xlwt and odfpy save it."""
    assert_clean(Path(__file__).with_name("data") / name)


def test_several_tables_need_a_sheet_name(workbook):
    path = workbook(old=ROWS[:4], new=ROWS)
    with pytest.raises(InputError, match=r"'old' and 'new'.*`read\.sheet`"):
        read_table(path)
    with pytest.raises(InputError, match="no sheet 'newer'"):
        read_table(path, Read(sheet="newer"))
    assert_clean(path, sheet="New")


def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = "x"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="1,000,000 rows and 16,384 columns"):
        read_table(tmp_path / "far.xlsx")


def test_settings(saved):
    path = saved("a b\ncena miasto\n1.234 Łódź\n".encode("cp1250"))
    read = Read(separator=" ", encoding="cp1250", header_row=2, decimal=",")
    assert read_table(path, read).to_dict("list") == {"cena": [1234], "miasto": ["Łódź"]}
    assert Read(separator="tab").separator == "\t"
    with pytest.raises(InputError, match=r"read\.encoding"):
        read_table(path, Read(encoding="no such"))


def test_names_and_spellings(saved):
    path = saved(", a ,zip\n1,$5,02134\n2,NA,10001\n")
    assert list(read_table(path)) == ["(column 1)", "a", "zip"]
    assert read_table(path)["zip"].tolist() == ["02134", "10001"]
    assert next(read_blocks(path))["a"].tolist() == ["$5", "NA"]


def test_commas_between_cells_make_the_point_decimal(saved):
    table = read_table(saved('a,b\n1.234,"1,234"\n5.678,"5,678"\n'))
    assert table.to_dict("list") == {"a": [1.234, 5.678], "b": [1234, 5678]}


def test_a_space_before_a_quote(saved):
    assert read_table(saved('a, "b"\n1, "2"\n')).to_dict("list") == {"a": [1], "b": [2]}


def test_a_level_named_total_is_data(saved):
    assert len(read_table(saved("brand,x\nTotal,1\nShell,2\nTotal,3\n"))) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("y,a,y\n1,2,3\n", "columns 1 and 3 are both named 'y'"),
        ("a;b\n1.234;x\n12;y\n", r"'1.234'.*`read.decimal`"),
        ("a,b\n1,2\n3,inf\n", "column 'b', data row 2: 'inf' is infinite"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "row 3 has 3 cells where 2 are expected"),
        ("a,b\n1,2\n3\n6,7\n", "row 3 has 1 cell where"),
        ("a,b\n0.5,1,2\n1.5,3,4\n", "the header has 2 names"),
        ('a,b\n1,x\n2,"y\n3,z\n', "data row 2 opens a quote"),
        ("a,b\nkg,m\n1,2\n3,4\n", "row of units"),
        ("1.5,2\n3,4\n", "holds data, not column names"),
        ("0.5,-2,a\n3,4,b\n1,2,a\n", "`read.header_row` to 0"),
        ("a,b\n" + "x,1.5\n" * 30 + "Total,99\n", "labelled 'Total'.*is not their sum"),
        ("a,b\n" + "x,1.5\n" * 6 + ",9\n", "data row 7 looks like a total"),
        ("", "empty"),
        ("\n \n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b", "no rows"),
        (gzip.compress(CSV.encode(), mtime=0)[:-20], "cut short"),
        (np.random.default_rng(0).bytes(5000), "not a table"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        (b"PAR1\x15 and no more", "cut short"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_files_are_refused(saved, content, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read_table(saved(content))


def test_a_folder_and_an_absent_file(tmp_path):
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "limit",
    [
        ("MAX_COLUMNS", 500),
        ("IN_BLOCKS", limits.IN_BLOCKS._replace(size=500)),
        ("IN_BLOCKS", limits.IN_BLOCKS._replace(cells=500)),
    ],
)
def test_limits_hold_for_compressed_files(saved, monkeypatch, limit):
    path = saved(gzip.compress(("a," * 500 + "b\n" + ("1," * 500 + "2\n") * 50).encode()))
    monkeypatch.setattr(limits, *limit)
    with pytest.raises(InputError, match="limit"):
        read_table(path)


def test_floats_are_exact_and_late_surprises_are_seen(saved, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 2**14)
    rng = np.random.default_rng(0)
    values = rng.normal(size=3000) * 10.0 ** rng.integers(-300, 300, 3000)
    rows = "".join(f"{value!r},{10000 + i},{i}\n" for i, value in enumerate(values.tolist()))
    table = read_table(saved(f"x,zip,area\n{rows}0.1,02134,7 m²\n"))
    assert table["x"].tolist() == [*values, 0.1]
    assert table["zip"].iloc[[0, -1]].tolist() == ["10000", "02134"]
    assert table["area"].tolist() == [*range(3000), 7]


def test_a_folder_of_parquet_parts_is_one_table(tmp_path):
    CLEAN[:1].astype({"price": int}).to_parquet(tmp_path / "part-2.parquet", index=False)
    CLEAN[1:].iloc[:, ::-1].to_parquet(tmp_path / "part-10", index=False)
    (tmp_path / "results").mkdir()
    for other in ("_SUCCESS", ".part-2.parquet", "README", "results/noise.parquet"):
        (tmp_path / other).write_text("no part of it")
    assert_frame_equal(read_table(tmp_path), CLEAN)

    CLEAN.assign(price="high").to_parquet(tmp_path / "part-11.parquet")
    with pytest.raises(InputError, match="'price' as int64 and as double and as"):
        read_table(tmp_path)
    CLEAN.drop(columns="area").to_parquet(tmp_path / "part-11.parquet")
    with pytest.raises(InputError, match="only one has the column 'area'"):
        read_table(tmp_path)


def test_the_folders_of_a_partitioned_table_are_columns(tmp_path):
    table = CLEAN.assign(year=[2023, 2023, 2024, 2024])
    table.to_parquet(tmp_path, partition_cols=["year", "town"], index=False)
    found = read_table(tmp_path).sort_values("price", ignore_index=True)[list(table)]
    assert_frame_equal(found, table.astype({"year": float}).sort_values("price", ignore_index=True))
