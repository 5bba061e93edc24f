"""Long files are parsed in pieces, and long columns judged by stand-ins. No cell changes."""

import numpy as np
import pandas as pd
import pytest

from earnkeep import analyze
from earnkeep.config import Dataset, Read
from earnkeep.data.intake import take_in
from earnkeep.errors import InputError
from earnkeep.reading import delimited, parquet, stand_ins
from earnkeep.reading.cells import Parser
from earnkeep.reading.read import read_blocks, read_table

ROWS = 4000


def european(text):
    return text.translate(str.maketrans(",.", ".,"))


def amounts(random):
    return random.normal(size=ROWS) * 10.0 ** random.integers(-1, 7, ROWS)


def times(random):
    return pd.Timestamp("2023-12-01") + pd.to_timedelta(random.integers(4e12, size=ROWS), "us")


SPELLINGS = {
    "dollars": lambda r: [f"${x:,.2f}" for x in amounts(r)],
    "brackets": lambda r: [f"({-x:,.2f})" if x < 0 else f"{x:,.2f}" for x in amounts(r)],
    "euros": lambda r: [european(f"{x:,.2f} €") for x in amounts(r)],
    "every digit": lambda r: [european(repr(x)) for x in (amounts(r) / 1e4).tolist()],
    "spaces": lambda r: [f" {x:,.1f}".replace(",", "\xa0") for x in amounts(r)],
    "percent": lambda r: [f"{x:.3f}%" for x in amounts(r)],
    "whole": lambda r: [f"{x:,.0f} kg" for x in 1000 * amounts(r)],
    "padded": lambda r: [f"{x:07d}" for x in r.integers(10**7, size=ROWS)],
    "keys": lambda r: list(map(str, r.integers(10**17, 10**18, ROWS))),
    "sixteen digits": lambda r: list(map(str, r.integers(10**15, 9 * 10**15, ROWS))),
    "nanoseconds": lambda r: [f"{x}000000000" for x in r.integers(10**9, 2 * 10**9, ROWS)],
    "one huge": lambda r: [str(10**17), *map(str, r.integers(10**7, size=ROWS - 1))],
    "ids at last": lambda r: [
        "AB" * (at > 0.95 * ROWS) + str(x) for at, x in enumerate(r.integers(10**7, size=ROWS))
    ],
    "in doubt": lambda r: [f"{x:,}" for x in r.integers(10**3, 10**6, ROWS)],
    "names": lambda r: [
        f"Zoë {x:x}" + " " * (x % 9 == 0) for x in r.integers(9**9, size=ROWS).tolist()
    ],
    "iso": lambda r: times(r).strftime("%Y-%m-%dT%H:%M:%S.%f"),
    "zoned": lambda r: times(r).strftime("%Y-%m-%d %H:%M:%S+05:30"),
    "day first": lambda r: times(r).strftime("%d/%m/%y %H:%M"),
    "either first": lambda r: [
        time.strftime(r.choice(["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"])) for time in times(r)
    ],
    "twelve hours": lambda r: times(r).strftime("%m/%d/%Y %I:%M:%S %p"),
}
ODD = ["", "NA", None, "?", "soon", "<5", "-999", "-999.0", "0", "2024-02-30 10:15", "43 p"]


def taken_in(table):
    real = set(table["x"])
    try:
        table, _, habits, remarks = take_in(
            table, Dataset(path="", target="y", read={"missing": ["NA", "-999"]})
        )
    except InputError as refusal:
        return str(refusal)
    assert {cell for remark in remarks for cell in remark.pop("cells")} <= real
    return table["x"].astype(object).fillna("").tolist(), habits, remarks


@pytest.mark.parametrize("has_odd_cells", [False, True])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_stand_ins_give_what_each_cell_would(monkeypatch, spelling, has_odd_cells):
    random = np.random.default_rng(len(spelling))
    cells = pd.Series(SPELLINGS[spelling](random), dtype="str")
    if has_odd_cells:
        cells[random.choice(ROWS, 2 * len(ODD), replace=False)] = 2 * ODD
    table = pd.DataFrame({"x": cells, "y": random.normal(size=ROWS)})
    monkeypatch.setattr(stand_ins, "BLOCK_ROWS", 3000)
    assert isinstance(Parser(table, Read()).distinct("x", cells), stand_ins.StoodIn)
    ours = taken_in(table)
    monkeypatch.setattr(stand_ins, "MANY", ROWS)
    assert ours == taken_in(table)


@pytest.mark.parametrize("other", ["names", "whole"])
def test_a_column_that_is_half_dates_is_judged_cell_by_cell(other):
    random = np.random.default_rng(0)
    cells = pd.Series([*SPELLINGS[other](random), *SPELLINGS["iso"](random)[:-900]], dtype="str")
    assert not isinstance(Parser(cells.to_frame(), Read()).distinct("x", cells), stand_ins.StoodIn)


@pytest.mark.parametrize("filled", [slice(1, None, 2), slice(30, 5000)], ids=str)
@pytest.mark.parametrize("words", range(4))
def test_a_sparse_column_with_limits_holds_numbers_whatever_its_test_rows(filled, words):
    random, rows = np.random.default_rng(0), 100_000
    values = np.full(rows, np.nan)
    values[filled] = random.lognormal(5, 1, rows).round(2)[filled].clip(40)
    cells = pd.Series(values, dtype="str").replace("40.0", "<40")
    table, settings = pd.DataFrame({"x": cells, "y": np.arange(rows)}), Dataset(path="", target="y")
    test_rows = take_in(table[["y"]], settings).parts.test.index[:words]
    table.loc[test_rows, "x"], values[test_rows] = list("abc")[:words], np.nan
    table.loc[:19, "x"], values[:20] = "pending", np.nan
    np.testing.assert_array_equal(take_in(table, settings).table["x"], values)


@pytest.mark.parametrize("seed", range(12))
def test_a_file_may_be_cut_at_any_line_end(tmp_path, monkeypatch, seed):
    random = np.random.default_rng(seed)
    notes = ["plain", 'say "so"', "a, b", "two\nlines", "1.5,x\n2.5,y"][: 3 + seed % 3]
    table = pd.DataFrame({"x": random.normal(size=ROWS), "note": random.choice(notes, ROWS)})
    table.loc[random.random(ROWS) < 0.01, :] = np.nan
    text = table.to_csv(index=False, na_rep="NA", lineterminator="\r\n" if seed % 2 else "\n")
    path, read = tmp_path / "table.csv", Read(quotes=True)
    path.write_bytes(
        text.replace("plain\n", "plain\n,\n\n", 9).encode(("utf-8", "utf-16")[seed > 8])
    )
    monkeypatch.setattr(delimited, "_BLOCK", 8000 + seed)
    expected = table.assign(note=table["note"].str.replace("\n", " "))
    pd.testing.assert_frame_equal(read_table(path, read), expected)


def test_a_refusal_of_new_rows_quotes_their_own_cell():
    table = pd.DataFrame({"x": np.arange(99.0), "y": np.arange(99.0) + np.arange(99) % 3})
    model = analyze(table, "y").model
    with pytest.raises(InputError, match="data row 1 holds 'ticket 0'"):
        model.predict(pd.DataFrame({"x": [f"ticket {at}" for at in range(ROWS)]}))


def test_a_fault_in_a_late_piece_is_placed(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK", 1000)
    (path := tmp_path / "table.csv").write_text("a,b\n" + "0.5,1\n" * 9000 + "0.5\n")
    with pytest.raises(InputError, match="row 9002 has 1 cell"):
        read_table(path)
    path.write_text("a,b\n" + "0.5,1\n" * 9000 + "inf,2\n0.5,3")
    assert read_table(path)["a"].isna().tolist() == [False] * 9000 + [True, False]


def test_new_rows_in_parquet_come_in_blocks(tmp_path, monkeypatch):
    table = pd.DataFrame({"x": np.arange(ROWS), "town": ["Ash", "Elm"] * (ROWS // 2)})
    table.to_parquet(tmp_path, partition_cols=["town"], index=False)
    monkeypatch.setattr(parquet, "BLOCK_CELLS", 0)
    blocks = list(read_blocks(tmp_path))
    assert len(blocks) == 4
    found = pd.concat(blocks).sort_values("x", ignore_index=True)[list(table)]
    pd.testing.assert_frame_equal(found, table)
