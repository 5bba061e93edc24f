"""What kind each column is, and why, judged from the training rows alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.config import Columns
from earnkeep.data import derived
from earnkeep.data.alike import count_distinct
from earnkeep.data.column import ANSWERS, Column, Kind, labels
from earnkeep.data.excerpt import Excerpt
from earnkeep.errors import InputError

FIRST_ROWS, PROBES = 100, 2**15
# The last word of a name, where the column holds whole numbers.
CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "class", "type", "category"}
SERIAL_WORDS = {"pid", "key", "index", "rownames", "row", "no", "nr", "number", "serial"}
# These may also name a quantity, so the column must count the rows too.
COUNTER_WORDS = {"", "x", "n", "num", "idx", "order", "obs", "observation", "case", "record", "seq"}
COUNTER_WORDS |= {"subject", "participant", "respondent", "patient", "sample", "unnamed", "sn"}
# Letter case tells genotypes apart (AA, Aa), and short symbols that are no words (mW, MW).
CASED = re.compile(r"(?i:(([a-z])[/ ]?\2){1,4})|[a-z][A-Z]\w{0,2}")


def judge(
    rows: Excerpt, name: str, declared: Kind | None, is_kept: bool, settings: Columns
) -> tuple[Column, str]:
    is_number = rows.kind(name) in "fM" or declared is Kind.NUMERIC
    if not is_number and not declared and (label := _surely_distinct(rows, name)):
        return label
    if not is_number or declared is Kind.NOMINAL:
        return _levelled(rows[name], declared is Kind.NOMINAL, settings)
    # The first rows of most columns of measurements already show all that is asked below.
    is_long = len(rows) > PROBES and rows.kind(name) in "fM"
    cells = (rows.take(slice(FIRST_ROWS)) if is_long else rows)[name]
    first = (values := derived.as_numbers(cells))[:FIRST_ROWS]
    if (first % 1 > 0).any() and np.fmin.reduce(first) < np.fmax.reduce(first):
        values = first
    elif is_long:
        values = derived.as_numbers(cells := rows[name])
    present = values[~np.isnan(values)]
    if not len(present):
        return Column(name, Kind.EMPTY), "every cell is empty"
    if len(present) == len(values) and present.min() == present.max():
        return Column(name, Kind.CONSTANT), f"it is {labels(cells[:1])[0]} in every row"
    if cells.dtype.kind == "M":
        return Column(name, Kind.DATE), "dates, used as a number of days"
    if declared or is_kept:
        return Column(name, Kind.NUMERIC), "numbers, as configured"
    if np.array_equal(present, np.round(present)) and name not in settings.derived:
        word = _last_word(name)
        if word in CODE_WORDS:
            column, note = _levelled(cells, False, settings)
            return column, f"named like a code, not a quantity: {note}"
        if _is_serial(cells.dropna(), word):
            return Column(name, Kind.IDENTIFIER), "a serial number that differs in every row"
    return Column(name, Kind.NUMERIC), "numbers"


def _last_word(name: str) -> str:
    if name == "x":  # a variable, where X is what R calls its row numbers
        return "variable"
    if re.fullmatch(r"\(column \d+\)|Unnamed: \d+", name):
        return "index"
    words = re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])", name)
    return words[-1].lower() if words else ""


def _is_serial(whole: pd.Series, word: str) -> bool:
    """By its name, or its lack of one: a dose or a day may run from 1 to n as well."""
    may_count = word in COUNTER_WORDS or word.endswith("id")
    if not (may_count or word in SERIAL_WORDS) or len(whole) < 3:
        return False
    if count_distinct(whole.to_numpy()) < len(whole):
        return False
    spread, rows = np.ptp(whole.to_numpy()), np.ptp(whole.index)
    counts_rows = spread == rows and whole.is_monotonic_increasing
    return word in SERIAL_WORDS or counts_rows or (len(whole) >= 50 and spread <= 1.1 * rows)


def _case_tells_apart(spellings: Counter[str]) -> bool:
    """Whether spellings that differ only in case recur, and look like symbols rather than slips."""
    recurring = defaultdict(list)
    for label, rows in spellings.items():
        if rows >= 3 and len(label) <= 8:
            recurring[label.casefold()].append(label)
    alike = [group for group in recurring.values() if len(group) > 1]
    is_all = len({label.casefold() for label in spellings}) == 1
    return any(CASED.fullmatch(s) or (is_all and len(s) <= 2) for group in alike for s in group)


def _mostly_distinct(name: str, spellings: Iterable[str]) -> tuple[Column, str]:
    if np.mean([label.count(" ") for label in spellings]) >= 2:
        return Column(name, Kind.TEXT), "free text: most rows differ"
    return Column(name, Kind.IDENTIFIER), "a name or label: most rows differ"


def _surely_distinct(rows: Excerpt, name: str) -> tuple[Column, str] | None:
    """If half of a long column's cells were repeats, m of its n rows would show m² / 2n of them."""
    if len(rows) < 2 * PROBES:
        return None
    probes = np.sort(np.random.default_rng(0).choice(len(rows), PROBES, replace=False))
    found = [names.fold(cell) for cell in rows.take(probes)[name].dropna().tolist()]
    least = len(found) ** 2 / (2 * max(len(rows) - rows.gaps(name), 1))
    is_sure = least >= 10 and len(found) - len(set(found)) < least / 4
    return _mostly_distinct(name, found) if is_sure else None


def _levelled(cells: pd.Series, is_declared: bool, settings: Columns) -> tuple[Column, str]:
    name, (codes, distinct) = cells.name, pd.factorize(cells.array)
    counts = np.bincount(codes + 1, minlength=1)[1:]
    spellings = Counter(dict(zip(labels(distinct.tolist()), counts.tolist(), strict=True)))
    if not spellings:
        return Column(name, Kind.EMPTY), "every cell is empty"
    answers = {ANSWERS.get(names.fold(label)) for label in spellings} if len(counts) < 20 else {}
    kind = Kind.YES_NO if answers == {"yes", "no"} and not is_declared else Kind.NOMINAL
    column = Column(name, kind, match_case=settings.match_case or _case_tells_apart(spellings))

    rows: Counter[str] = Counter()
    usual: dict[str, str] = {}
    for label in sorted(spellings, key=lambda label: (-spellings[label], label)):
        rows[key := column.key(label)] += spellings[label]
        usual.setdefault(key, label)
    if len(rows) == 1 and rows.total() == len(cells):
        return Column(name, Kind.CONSTANT), f"it is {min(usual.values())} in every row"
    if not is_declared and len(rows) > max(2, rows.total() / 2):
        return _mostly_distinct(name, spellings)

    note = "yes or no" if kind is Kind.YES_NO else names.count(len(rows), "level")
    if len(rows) < len(spellings):
        note += f", merged from {len(spellings):,} spellings (see `match_case`)"
    if column.match_case and not settings.match_case:
        note += ", told apart by letter case"
    return replace(column, levels=tuple(usual[key] for key in sorted(usual))), note


def ordinal(cells: pd.Series, order: list[str], match_case: bool) -> tuple[Column, str]:
    column = Column(cells.name, Kind.ORDINAL, tuple(order), match_case)
    if len({column.key(level) for level in order}) < len(order):
        raise InputError(f"ordinal.{cells.name}: a level is listed twice")
    if (unknown := cells[column.encode(cells) < 0]).size:
        raise InputError(
            f"ordinal.{cells.name}: data row {unknown.index[0] + 1} holds"
            f" {labels(unknown[:1])[0]!r}, which is not among {', '.join(order)}"
        )
    return column, f"ordered as configured: {' < '.join(order)}"
