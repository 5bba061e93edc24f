"""A long column whose cells mostly differ, such as amounts, time stamps or names.

Cells that are spelled alike are judged once, by a stand-in: `$1,111.11` for `$4,250.75`. What the
stand-in turns out to mean is then carried over to each of them, by Arrow.
"""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from earnkeep.reading import dates, numbers
from earnkeep.reading.distinct import Distinct
from earnkeep.reading.habit import Habit
from earnkeep.reading.layout import Array
from earnkeep.reading.spelling import PLAIN_NUMBER, Cell, as_cell, quantity, spell, tidy
from earnkeep.scratch import Scratch

MANY = 2000  # different cells
BLOCK_ROWS = 2**16
STRETCHES, STRETCH_ROWS = 25, 20  # that tell how a column is spelled
VARIETY, VARIETY_A_CELL = 500, 10  # different cells: beyond so many, no rule counts on


class Spelling(ABC):
    @abstractmethod
    def stand_ins(self, cells: pa.Array) -> pa.Array: ...

    @abstractmethod
    def can_stand_in(self, text: str) -> bool: ...

    def values(self, cells: pa.Array, stand_ins: pa.Array, theirs: np.ndarray) -> np.ndarray:
        """The numbers or dates of `cells`, given those of their stand-ins."""
        return theirs


class Amounts(Spelling):
    """Each digit becomes 1, but for a 0 that begins a run of digits."""

    ONE_NUMBER = re.compile(r"\D*[0-9][0-9.,'’\s]*\D*")

    def __init__(self, unit: str) -> None:
        self._unit = unit

    def stand_ins(self, cells: pa.Array) -> pa.Array:
        offsets, text, is_digit = _bytes(cells)
        goes_on = np.append(False, is_digit)
        goes_on[offsets] = False
        masked = np.where(is_digit & (goes_on[:-1] | (text != ord("0"))), ord("1"), text)
        return _strings(offsets, masked)

    def can_stand_in(self, text: str) -> bool:
        number = self.ONE_NUMBER.fullmatch(text) and quantity(tidy(text))
        # Whether float64 holds a whole number of 16 digits or more depends on which they are.
        is_borderline = re.fullmatch(r"\D*\d{16,}\D*", text)
        return bool(number and number.unit == self._unit and not is_borderline and len(text) < 99)

    def values(self, cells: pa.Array, stand_ins: pa.Array, theirs: np.ndarray) -> np.ndarray:
        if theirs.dtype.kind != "f":
            return theirs
        with np.errstate(divide="ignore", invalid="ignore"):
            unit = np.abs(theirs) / _digits(stand_ins).cast(pa.float64()).to_numpy()
            powers = np.log10(unit, where=unit > 0, out=np.zeros(len(unit))).round()
        # Parsed with its power of ten, a number has the very digits of the cell.
        exponents = pa.array(powers.astype(np.int16)).cast(pa.large_string())
        spelled = pc.binary_join_element_wise(_digits(cells), exponents, _text("e"))
        rest = np.nan_to_num(unit / 10**powers).round(9)  # 1, but for the 3.6 of hours
        return spelled.cast(pa.float64()).to_numpy() * rest * np.sign(theirs)


class Times(Spelling):
    """The minutes and seconds become 0."""

    CLOCK = r":(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d{1,6})?)\d{0,3})?"

    def stand_ins(self, cells: pa.Array) -> pa.Array:
        return pc.replace_substring_regex(cells, self.CLOCK, ":00", max_replacements=1)

    def can_stand_in(self, text: str) -> bool:
        return ":00" in text and dates.has_form(tidy(text))

    def values(self, cells: pa.Array, stand_ins: pa.Array, theirs: np.ndarray) -> np.ndarray:
        if theirs.dtype.kind != "M":
            return theirs
        minutes, seconds = (
            pc.utf8_lpad(part, 1, "0").cast(pa.float64()).to_numpy()
            for part in pc.extract_regex(cells, self.CLOCK).flatten()
        )
        return theirs + np.round(1e6 * (60 * minutes + seconds)).astype("m8[us]")


class Words(Spelling):
    """One word stands for all Latin text that needs no tidying."""

    TIDY, WORD = r"^[!-&(-~¡-¬®-ɏ]( ?[!-~¡-¬®-ɏ])*$", "text"

    def stand_ins(self, cells: pa.Array) -> pa.Array:
        return pc.if_else(pc.match_substring_regex(cells, self.TIDY), _text(self.WORD), cells)

    def can_stand_in(self, text: str) -> bool:
        return text == self.WORD


def spelling_of(column: pd.Series, learn: Callable[[pd.Series], Habit]) -> Spelling | None:
    """None where the different cells are so few that each may as well be judged."""
    if column.dtype != "str" or len(column) <= MANY:
        return None
    different = (first := column.iloc[:BLOCK_ROWS]).drop_duplicates()
    if len(different) <= max(MANY, len(first) / 16):
        return None
    starts = np.linspace(0, len(column) - STRETCH_ROWS, STRETCHES).astype(int)
    stretches = [column.iloc[start : start + STRETCH_ROWS] for start in starts]
    probes = pd.concat([*stretches, different.iloc[:: len(different) // VARIETY]])
    cells = [cell for cell in map(as_cell, probes.unique()) if cell != ""]
    if (kind := learn(probes).kind) == "date":
        return Times()
    if sum(map(dates.has_form, cells)) > len(cells) / 10:  # which may be most of some rows
        return None
    if sum(numbers.is_long_key(spell(cell)) for cell in cells) > numbers.KEY_SHARE * len(cells):
        return Words()
    units = Counter(number.unit for number in map(quantity, cells) if number)
    if kind == "number" or (kind == "text" and units[""] > len(cells) / 2):
        return Amounts(units.most_common(1)[0][0])
    return Words() if kind == "text" and units.total() < len(cells) / 10 else None


class StoodIn(Distinct):
    """Its cells are the stand-ins, and the odd cells that have none."""

    def __init__(
        self,
        name: str,
        column: pd.Series,
        is_missing: Callable[[Cell], bool],
        scratch: Scratch,
        spelling: Spelling,
        markers: list[str],
    ) -> None:
        self._spelling, self._own, self._markers = spelling, pa.chunked_array(column), markers
        blocks = [scratch.keep(spelling.stand_ins(cells)) for cells in self._blocks()]
        found = pa.chunked_array(blocks).unique().to_pylist()
        fit = [t for t in found if spelling.can_stand_in(t) and not is_missing(tidy(t))]
        self._stand_ins = pa.array(fit, pa.large_string())
        self._shown = pa.chunked_array(map(scratch.keep, self._to_show(blocks)))
        super().__init__(name, pd.Series(self._shown, dtype="str"), is_missing, scratch)

    def _blocks(self) -> Iterator[pa.Array]:
        for start in range(0, len(self._own), BLOCK_ROWS):
            yield self._own.slice(start, BLOCK_ROWS).combine_chunks().fill_null(_text(""))

    def _to_show(self, stand_ins: list[pa.Array]) -> Iterator[pa.Array]:
        """Each cell's stand-in, unless that is unfit or the cell may mark a gap."""
        markers = pa.array(self._markers, pa.large_string())
        codes = [spell(abs(float(m))) for m in self._markers if PLAIN_NUMBER.fullmatch(m)]
        like_a_code = rf"^\W*0*({'|'.join(map(re.escape, codes))})\.?0*\s*$"
        for cells, theirs in zip(self._blocks(), stand_ins, strict=True):
            is_fit = pc.and_not(pc.is_in(theirs, self._stand_ins), pc.is_in(cells, markers))
            if codes:
                is_fit = pc.and_not(is_fit, pc.match_substring_regex(cells, like_a_code))
            yield pc.if_else(is_fit, theirs, cells)

    def varied(self) -> Self:
        """Some cells of the rows in play take the place of their stand-ins."""
        varied, counts = copy(self), Counter(self.counts)
        own = self._different(VARIETY + VARIETY_A_CELL * len(counts))
        pairs = zip(own.to_pylist(), self._spelling.stand_ins(own).to_pylist(), strict=True)
        for cell, stand_in in (map(tidy, pair) for pair in pairs):
            counts[stand_in] -= 1
            counts[cell] += 1
        varied.counts = +counts
        return varied

    def _different(self, enough: int) -> pa.Array:
        """Cells that have a stand-in, among the rows in play."""
        is_in_play = np.zeros(len(self._own), bool)
        is_in_play[slice(None) if self._rows is None else self._rows] = True
        found = pa.array([], pa.large_string())
        for at, (cells, shown) in enumerate(zip(self._blocks(), self._shown.chunks, strict=True)):
            rows = is_in_play[at * BLOCK_ROWS : (at + 1) * BLOCK_ROWS]
            stood_in = cells.filter(rows & np.array(pc.not_equal(cells, shown)))
            if len(found := pa.concat_arrays([found, stood_in]).unique()) >= enough:
                break
        return found.take(np.arange(0, len(found), max(len(found) // enough, 1)))

    def examples(self, cells: Iterable[Cell]) -> list[str]:
        rows = self.positions(cells)[:STRETCH_ROWS].tolist()
        return list(dict.fromkeys(tidy(self._own[row].as_py()) for row in rows))

    def spread(self, values: Mapping[Cell, Any], dtype: str) -> Array:
        theirs = super().spread(values, dtype)
        blocks = zip(self._blocks(), self._shown.chunks, strict=True)
        if dtype == "str":
            texts = pa.chunked_array(pd.Series(theirs, copy=False))
            restored = (
                _own_text(cells, shown, texts.slice(at * BLOCK_ROWS, BLOCK_ROWS).combine_chunks())
                for at, (cells, shown) in enumerate(blocks)
            )
            return pd.array(pa.chunked_array(map(self._scratch.keep, restored)), "str")
        for at, (cells, shown) in enumerate(blocks):
            block = theirs[at * BLOCK_ROWS : (at + 1) * BLOCK_ROWS]
            rows = np.array(pc.not_equal(cells, shown))
            block[rows] = self._spelling.values(cells.filter(rows), shown.filter(rows), block[rows])
        return theirs


def _own_text(cells: pa.Array, shown: pa.Array, texts: pa.Array) -> pa.Array:
    """A cell needs tidying only if its stand-in did."""
    has_stand_in = pc.and_(pc.not_equal(cells, shown), texts.is_valid())
    untidy = pc.and_kleene(has_stand_in, pc.not_equal(shown, texts))
    tidied = pa.array(map(tidy, cells.filter(untidy).to_pylist()), pa.large_string())
    return pc.if_else(has_stand_in, pc.replace_with_mask(cells, untidy, tidied), texts)


def _bytes(cells: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each cell starts, the bytes of them all, and which of those are digits."""
    _, starts, content = cells.buffers()
    offsets = np.frombuffer(starts, np.int64, len(cells) + 1, 8 * cells.offset)
    text = np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]]
    return offsets - offsets[0], text, text - np.uint8(ord("0")) < 10


def _digits(cells: pa.Array) -> pa.Array:
    offsets, text, is_digit = _bytes(cells)
    return _strings(np.append(0, is_digit.cumsum())[offsets], text[is_digit])


def _strings(offsets: np.ndarray, text: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
