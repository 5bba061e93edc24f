"""Whether a column holds numbers, and which."""

import re
import statistics
from collections.abc import Callable, Collection, Iterable

import numpy as np

from earnkeep.reading.distinct import Distinct
from earnkeep.reading.spelling import Cell, Habit, Quantity, is_gap, quantity, scales, spell

# Up to this many distinct numbers may be the levels of a scale, such as `1, 2, 3, more`.
_FEW = 25
_BAND = re.compile(r"[<>≤≥].*\d.*|.*\d ?(\+|plus|(or |and )?(more|less|over|under)|(-|–|to) ?\d).*")

Quantities = dict[Cell, Quantity]


def as_numbers(
    column: Distinct,
    decimal: str | None,
    mark_elsewhere: Callable[[str], str | None],
    usual_unit: str,
) -> tuple[np.ndarray, Habit] | None:
    """The column as float64, or None if it holds something else. Doubt is refused."""
    if not any(map(quantity, column.sample())):
        return None
    cells = [cell for cell in column.counts if not is_gap(cell)]
    found = {cell: number for cell in cells if (number := quantity(cell))}
    # `50-, 55-, 60-` are age bands, not an accountant's negative numbers.
    if not found or are_codes(cells) or all(spell(cell).endswith("-") for cell in cells):
        return None
    numbers = _with_real_units(found, usual_unit)
    if odd := [cell for cell in cells if cell not in numbers]:
        if _is_mostly_numbers(column, numbers, odd):
            raise column.odd_cell(odd[0], "number")
        return None
    unit = _one_unit(column, numbers)
    for cell, number in numbers.items():
        if decimal and decimal not in number.values:
            raise column.refusal(cell, f"is not a number when `read.decimal` is {decimal!r}.")
    mark = decimal or _decimal_mark(column, numbers, mark_elsewhere)
    values = {cell: n.values.get(mark or ".", _any_value(n)) for cell, n in numbers.items()}
    return np.asarray(column.spread(values, "float64")), Habit(unit, mark)


def are_codes(cells: Collection[Cell]) -> bool:
    """Whether digits would be lost: the zero that starts a ZIP code, or the end of a long key."""
    texts = [spell(cell) for cell in cells]
    digits = [text for text in texts if text.isascii() and text.removeprefix("-").isdigit()]
    if any(len(text) > 300 or int(text) != float(text) for text in digits if len(text) > 15):
        return not any("." in text for text in texts)
    padded = [len(text) for text in digits if text[0] == "0" and len(text) > 1]
    return (
        bool(padded)
        and not any("." in text or "," in text for text in texts)
        and max(padded) >= statistics.median(map(len, digits))
    )


def marks_shown(numbers: Iterable[Quantity]) -> set[str]:
    """The decimal marks of those numbers that can be read in one way only."""
    return {mark for number in numbers if len(number.values) == 1 for mark in number.values}


def _any_value(number: Quantity) -> float:
    return next(iter(number.values.values()))


def _with_real_units(found: Quantities, usual: str) -> Quantities:
    """Leaves out labels that only start with a number, such as `2Story` or `1 Low`."""
    units = {number.unit.removesuffix("s") for number in found.values()}
    is_one_word = len(units) == 1 and all(n.unit_stands_apart for n in found.values())
    is_measured = len(units) <= 3 and len(found) > _FEW * len(units) and "" not in units
    if (is_one_word or is_measured) and len(found) > 1:
        return found
    is_abridged = len(found) > _FEW and any(unit.endswith(("k", "K", "M")) for unit in units)
    if is_abridged and all(
        not n.unit or n.has_known_unit or scales(n.unit) for n in found.values()
    ):
        return found
    known = {"", usual.removesuffix("s")}
    return {c: n for c, n in found.items() if n.unit.removesuffix("s") in known or n.has_known_unit}


def _is_mostly_numbers(column: Distinct, numbers: Quantities, odd: list[Cell]) -> bool:
    number_rows, odd_rows = column.rows(numbers), column.rows(odd)
    if len(numbers) <= _FEW:
        are_bands = all(_BAND.fullmatch(spell(cell).lower()) for cell in odd)
        are_whole = all(_any_value(number).is_integer() for number in numbers.values())
        all_recur = odd_rows >= max(3, number_rows / 20) and number_rows >= 2 * len(numbers)
        return number_rows > odd_rows and not (all_recur or (are_bands and are_whole))
    # Keys: ticket numbers of which many have letters, or families 136 and 136A.
    are_varied = len(odd) > max(10, len(numbers) / 10)
    are_lettered = all(re.fullmatch(r"\d+[a-dA-D]", spell(cell)) for cell in odd)
    if (are_varied or are_lettered) and all(spell(cell).isdigit() for cell in numbers):
        return False
    return number_rows > odd_rows or len(numbers) > 4 * len(odd)


def _one_unit(column: Distinct, numbers: Quantities) -> str:
    examples: dict[str, Cell] = {}
    for cell, number in numbers.items():
        if number.unit or _any_value(number) != 0:
            examples.setdefault(number.unit.removesuffix("s"), cell)
    if "m" not in examples and not any(map(scales, examples)):  # 1.2m may be millions
        examples.pop("", None)
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise column.refusal(
            second,
            f"is not in the same unit as {spell(first)!r}. "
            "Use one unit throughout, or list the column under `nominal` or `drop`.",
        )
    return next((numbers[cell].unit for cell in examples.values()), "")


def _decimal_mark(
    column: Distinct, numbers: Quantities, mark_elsewhere: Callable[[str], str | None]
) -> str | None:
    shown = marks_shown(numbers.values())
    if len(shown) == 1:
        return shown.pop()
    doubtful = next((c for c, n in numbers.items() if len(set(n.values.values())) > 1), None)
    if doubtful is None:
        return None
    if not shown and (mark := mark_elsewhere(spell(doubtful))):
        return mark
    small, large = sorted(numbers[doubtful].values.values(), key=abs)
    raise column.refusal(
        doubtful, f"could be {small:g} or {large:g}. Set `read.decimal` to '.' or ','."
    )
