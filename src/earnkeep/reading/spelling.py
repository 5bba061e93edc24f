"""What one cell says: its tidy text, or a number with its unit."""

import datetime as dt
import math
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd

Cell = str | float

FEW = 25  # up to this many distinct numbers may be the levels of a scale, such as `1, 2, 3, more`
UNCOMPUTED = "=?"  # stands in for a workbook's formula that has no stored value

# Every pattern for a number is here. Those that are plain strings also go to Arrow's engine.
_EXPONENT = r"[eE][-+]?[0-9]+"
PLAIN_NUMBER = re.compile(rf"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)({_EXPONENT})?")
# A point may group thousands, and a leading zero or a great length makes a code.
MAYBE_WHOLE = r"^[-+]?(\d+|[1-9]\d{0,2}\.\d{3})$"
SURELY_WHOLE = r"^[-+]?(0|[1-9]\d{0,14})$"
# What a spreadsheet takes for a number, although it starts as a formula may.
SIGNED_NUMBER = rf"-|[-+] ?[$€£]?[.,]?[0-9][0-9., ]*({_EXPONENT})? ?[%$€£]?"

# These stand for a gap among numbers or dates. Among words they are levels like any other.
_GAP = re.compile(
    r"[-–—−.…?*:]+|: [a-z]{1,2}"
    r"|n[./]?a\.?|n\.?d\.?|-?nan|nat|<na>|\\n|\(?(null|blank|missing|unknown)\)?"
    r"|#(n/a|nv|div/0!|value!|wert!|ref!|name\?|num!|null!|spill!|calc!)|[$€£] ?-|0000-00-00.*",
    re.IGNORECASE,
)
_INFINITY = re.compile(r"[-+−]?(inf|infinity|∞)", re.IGNORECASE)
_INVISIBLE = re.compile("[\0\u200b\u200e\u200f\ufeff]")
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł"
_MEASURE = (
    r"[kcm]?m[23]?|ft[23]?|sq\.? ?(m|ft)|qm|ha|mi|[kmμ]?g|lbs?|oz|ml|k?Wh?|hp|mph|km/h|°[CF]?"
)
_KNOWN_UNIT = re.compile(f"{_CURRENCY}|{_MEASURE}|%")
_SCALE = re.compile(
    r"%|\b([kKMB]|(?i:[bm]n|mio|mrd|tsd|(thousand|[bm]illion|lakh|crore)s?))\b(?!/)"
)
_QUANTITY = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{_CURRENCY})? ?(?P<inner_sign>-?)"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,']| (?=[0-9]))*)(?P<exponent>{_EXPONENT})?"
    r"(?P<late_sign>-?)(?P<space> ?)(?P<unit>(?:[^\W\d_]|[%°$€£¥₹₩₽₺₪])[^\d+]{0,11}[23]?)?"
)
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}


class Quantity(NamedTuple):
    """A number's value under each decimal mark that makes sense of it, and its unit."""

    values: dict[str, float]
    unit: str = ""
    unit_stands_apart: bool = False

    @property
    def has_known_unit(self) -> bool:
        return bool(_KNOWN_UNIT.fullmatch(self.unit))


def singular(unit: str) -> str:
    return unit.removesuffix("s") or unit


def scales(unit: str) -> bool:
    """Whether 5 of `unit` may stand for another number than 5, as 5% and $5K do."""
    return bool(_SCALE.search(unit))


def tidy(text: str) -> str:
    # A space after the separator hides the quotes from the CSV parser.
    if text.startswith(' "') and text.endswith('"'):
        text = text[2:-1]
    if text.startswith("'"):  # which keeps a spreadsheet from seeing a formula
        text = re.sub("^'+(?=[-=+@])", "", text)
    if not text.isascii() or "\0" in text:
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def as_cell(value: object) -> Cell:
    """Any Python value as a float if it is a number, and otherwise as tidy text."""
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, dt.timedelta | np.timedelta64):
        return "" if pd.isna(value) else str(pd.Timedelta(value))
    if isinstance(value, pd.Period):
        return as_cell(value.start_time)
    if isinstance(value, int | np.integer):
        return float(value) if abs(int(value)) <= 2**53 else str(value)
    if isinstance(value, float | np.floating | Decimal):
        return "" if math.isnan(value) else float(value)
    if pd.isna(value) is True:
        return ""
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return tidy(str(value))


def spell(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def is_gap(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_GAP.fullmatch(cell))


def quantity(cell: Cell) -> Quantity | None:
    if isinstance(cell, float):
        return Quantity({".": cell, ",": cell})
    if _INFINITY.fullmatch(cell):
        return quantity(math.inf)
    if not cell.isascii():
        # A raised digit is a footnote or a power after a number, and part of a unit after a letter.
        if re.search(r"\d[¹²³⁰-⁹¼-¾]", cell):
            return None
        cell = re.sub("[−–]", "-", unicodedata.normalize("NFKC", cell)).replace("’", "'")
    if bracketed := re.fullmatch(r"([^\w(]*)\((.+)\)([^\w)]*)", cell):
        cell = "-" + "".join(bracketed.groups())
    parts = _QUANTITY.fullmatch(cell)
    if parts is None:
        return None
    sign = parts["sign"] + parts["inner_sign"] + parts["late_sign"]
    values = {
        mark: float(sign + _ungrouped(parts["digits"], mark) + (parts["exponent"] or ""))
        for mark, pattern in _DIGITS.items()
        if len(sign) <= 1 and pattern.fullmatch(parts["digits"])
    }
    unit = " ".join(filter(None, [parts["currency"], parts["unit"]]))
    return Quantity(values, unit, bool(parts["space"])) if values else None


def _ungrouped(digits: str, mark: str) -> str:
    return re.sub(f"[^0-9{mark}]", "", digits).replace(",", ".")
