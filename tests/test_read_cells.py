import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading.read import parse_cells

NAN = np.nan
MEASURES = [f"{i}.5" for i in range(40)]


def parsed(cells, as_text=(), **settings):
    frame = pd.DataFrame({"x": pd.Series(cells, dtype=object)})
    return parse_cells(frame, Read(**settings), as_text=as_text)["x"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "-0,5"], [1234.5, 1234, -0.5]),
        (["1\u00a0234,5", "1'234", "1\u202f000"], [1234.5, 1234, 1000]),
        (["$1,200.00", "-$5", "$-6", "($7.50)", "$ -"], [1200, -5, -6, -7.5, NAN]),
        (["12%", "0", "3.5 %"], [12, 0, 3.5]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["70.25", "12,5 m²", "80"], [70.25, 12.5, 80]),
        (["36 months", "1 month"], [36, 1]),
        (["−3", "(4)", "5-", "\uff11\uff12", "1e3", ".5"], [-3, -4, -5, 12, 1000, 0.5]),
        (["1", "n/a", "#DIV/0!", "-", "?", " ", None], [1, *[NAN] * 6]),
        ([1, 2.5, Decimal("0.1"), "4", np.float32(2), pd.NA], [1, 2.5, 0.1, 4, 2, NAN]),
        ([1.234, "12,5"], [1.234, 12.5]),
        (["1.234", "5.678"], [1.234, 5.678]),
    ],
)
def test_numbers(cells, expected):
    column = parsed(cells)
    assert column.dtype == np.float64
    np.testing.assert_array_equal(column, expected)


@pytest.mark.parametrize(
    "levels",
    [
        ["1Fam", "2fmCon", "Duplex"],
        ["1Story", "1.5Fin", "2Story"],
        ["1Story", "2Story"],
        ["1st", "2nd", "3rd"],
        ["4WD", "2WD"],
        ["1", "2", "3", "4+"],
        ["18-24", "25-34", "65+"],
        ["50-", "55-", "60-"],
        ["1 Low", "2 Medium", "3 High"],
        ["2", "4", "more"],
        ["Placebo", "10mg", "20mg"],
        ["January", "May", "March"],
        ["None", "1", "2"],
        ["-", "?", "unknown", "Yes", "yes"],
        ["02134", "10001", "94110"],
        ["9007199254740993", "9007199254740992"],
        ["1.2.10", "1.3.11"],
        ["12:30", "13:45"],
        [*map(str, range(100, 140)), "136A"],
    ],
)
def test_levels_and_codes_stay_text(levels):
    column = parsed(levels * 5)
    assert column.dtype == "str"
    assert column.tolist() == levels * 5


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*MEASURES, *["None"] * 50], "'None' is not a number"),
        (["0.05", "5%"], "same unit"),
        (["5 kg", "3 lb"], "'3 lb' is not in the same unit as '5 kg'"),
        (["$5", "€3"], "same unit"),
        (["1,234", "12"], "could be 1.234 or 1234. Set `read.decimal`"),
        (["1", "-Inf"], "column 'x', data row 2: '-Inf' is infinite"),
        (["1", "1e999"], "infinite"),
        ([1.0, np.inf], "infinite"),
        (["01/02/2024", "03/04/2024"], "row 1: '01/02/2024'.*`read.day_first`"),
        (["13/02/2024", "02/13/2024"], "month first"),
    ],
)
def test_doubt_is_refused_unless_the_column_is_declared(cells, message):
    with pytest.raises(InputError, match=message):
        parsed(cells)
    assert parsed(cells, as_text=["X"]).tolist()[-1] == str(cells[-1])


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31-01-2024"],
        *["31 Jan 2024", "31-Jan-24", "January 31st, 2024", "Wed, 31 Jan 2024", "31JAN2024"],
        *["20240131", "20240131T000000", "20240131T010000+0100", pd.Period("2024-01-31")],
        *["2024-01-31T01:00:00+01:00", "2024-01-31T00:00Z", "1/31/2024 12:00 AM"],
        dt.date(2024, 1, 31),
        pd.Timestamp("2024-01-30 19:00", tz="America/New_York"),
    ],
)
def test_dates(cell):
    column = parsed([cell, "", "-"])
    assert column.dtype == "datetime64[us]"
    assert column.tolist() == [pd.Timestamp("2024-01-31"), pd.NaT, pd.NaT]


def test_settings_settle_doubt():
    assert parsed(["01/02/2024"], day_first=True)[0].month == 2
    assert parsed(["01/02/2024"], day_first=False)[0].month == 1
    assert parsed(["1,234", 2.125], decimal=",").tolist() == [1.234, 2.125]
    assert parsed(["1,234"], decimal=".").tolist() == [1234]
    assert parsed(["NA", "DE"], missing=[]).tolist() == ["NA", "DE"]
    assert parsed(["-999.0", "x", "1"], missing=["-999", "x"]).isna().tolist() == [1, 1, 0]


def test_text_is_tidied_but_keeps_its_case():
    assert parsed([" Old\u00a0Town ", "Zu\u0308rich"]).tolist() == ["Old Town", "Zürich"]
    assert parsed([True, "FALSE"]).tolist() == ["true", "false"]


def test_typed_frames():
    frame = pd.DataFrame(
        {
            "small": np.array([1, 255], np.uint8),
            "gappy": pd.array([1, None], "Int64"),
            "key": [2**60 + 1, 2**60 + 2],
            "flag": [True, False],
            "level": pd.Categorical(["a", None]),
            "when": pd.to_datetime(["2024-01-01 01:00", None]).tz_localize("Europe/Berlin"),
        },
    ).set_axis([7, 3])
    expected = pd.DataFrame(
        {
            "small": [1.0, 255.0],
            "gappy": [1.0, NAN],
            "key": [str(2**60 + 1), str(2**60 + 2)],
            "flag": ["true", "false"],
            "level": ["a", None],
            "when": pd.to_datetime(["2024-01-01", None]).as_unit("us"),
        }
    )
    pd.testing.assert_frame_equal(parse_cells(frame), expected)


def test_unwanted_columns_are_never_refused():
    frame = pd.DataFrame({"a": ["$1", "$2"], "b": ["1", "inf"], "c": ["1", "2.5"]})
    table = parse_cells(frame, wanted=["A", "no such column"])
    assert table.to_dict("list") == {"a": [1, 2], "b": ["1", "inf"], "c": [1, 2.5]}


@pytest.mark.parametrize("currency", ["", "$"])
def test_thousands_abridged_among_plain_numbers_are_refused(currency):
    cells = [f"{currency}{cell}" for cell in [*MEASURES, *(f"{measure}K" for measure in MEASURES)]]
    with pytest.raises(InputError, match="column 'x'"):
        parsed(cells)


DAYS = [f"2024-01-{day:02}" for day in range(1, 29)]


@pytest.mark.parametrize(
    ("usual", "cell", "value"),
    [
        *[(MEASURES, cell, NAN) for cell in ["about 7", "1.2M", "1.2m", "30²", "5%", "inf", ":"]],
        *[(MEASURES, cell, 43) for cell in ["<43", "≥ 43", "43+", "43 p", "43*", "43 (e)"]],
        (["1", "2", "3"] * 9, "rotary", NAN),
        ([f"{m} kmpl" for m in MEASURES], "7 km/kg", NAN),
        ([f"{m} bhp" for m in MEASURES], "null bhp", NAN),
        *[(DAYS, cell, pd.NaT) for cell in ["soon", "2024-13-01", "2024-02-30"]],
    ],
)
def test_an_odd_cell_is_let_pass_except_in_the_target(usual, cell, value):
    column = parsed([*usual, cell])
    assert column[:-1].equals(parsed(usual))
    assert column.iloc[-1] == value or (pd.isna(value) and pd.isna(column.iloc[-1]))
    if cell != ":":
        with pytest.raises(InputError, match=f"data row {len(usual) + 1}"):
            parse_cells(pd.DataFrame({"x": [*usual, cell]}), strict=["x"])


def test_every_faulty_column_is_in_one_message():
    faulty = {"a": ["5 kg", "3 lb"] * 9, "b": ["01/02/2024"] * 18, "c": ["1", "2"] * 9}
    with pytest.raises(InputError, match=r"(?s)2 columns.*column 'a'.*column 'b'"):
        parse_cells(pd.DataFrame(faulty))


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["1:02:03", "5:29", "26:00:00.5", "-0:00:30"], [3723, 329, 93600.5, -30]),
        (["1h 30m", "45 min", "2 hours, 5 seconds", "PT1H1S"], [5400, 2700, 7205, 3601]),
        (
            [dt.timedelta(days=1, seconds=5), dt.time(1, 0), pd.Timedelta(-1, "h")],
            [86405, 3600, -3600],
        ),
        ([f"3:{s:02}" for s in range(40)], list(range(180, 220))),
    ],
)
def test_durations_are_seconds(cells, seconds):
    assert parsed(cells).tolist() == seconds


@pytest.mark.parametrize(
    ("first", "last"), [(1945, 1994), (1928, 2005), (1995, 2024), (2020, 2050)]
)
def test_two_digit_years_leave_no_hole(first, last):
    years = list(range(first, last + 1))
    assert parsed([f"1/31/{year % 100:02}" for year in years]).dt.year.tolist() == years


def test_digits_are_dates_only_if_nearly_all_are():
    assert parsed([20240131, 20231205]).tolist() == [
        pd.Timestamp(d) for d in ("2024-01-31", "2023-12-05")
    ]
    assert parsed([20240131, 20231205, 20240101, 20240102, 2e7, 25e6, 3e7]).dtype == float
    assert parse_cells(pd.DataFrame({"x": [20240131]}), as_values=["x"])["x"][0] == 20240131


def test_ticked_boxes_are_levels_beside_decimal_points():
    ticks = ["1", "1,3", "2,3", "2"]
    beside = {".": ["0.5", "1", "2", "3"], ",": ["0,5", "1", "2", "3"]}
    read = {
        mark: parse_cells(pd.DataFrame({"q": ticks, "x": x}))["q"] for mark, x in beside.items()
    }
    assert (read["."].tolist(), read[","].tolist()) == (ticks, [1, 1.3, 2.3, 2])
