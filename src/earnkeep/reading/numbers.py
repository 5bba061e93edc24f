"""Whether a column holds numbers, and which."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from earnkeep.reading.distinct import Distinct
from earnkeep.reading.habit import Habit, Reading
from earnkeep.reading.spelling import FEW, Cell, Quantity, quantity, scales, singular, spell

_BAND = re.compile(r"[<>≤≥].*\d.*|.*\d ?(\+|plus|(or |and )?(more|less|over|under)|(-|–|to) ?\d).*")
_LIMIT = re.compile(r"[<>≤≥]=? ?(.+)|(.+?) ?\+")
# A footnote's mark, or the letters with which statistical offices say "provisional" or "estimated".
_FLAG = re.compile(r"(.+?)(?: ?(?:[*†‡]+|\([a-z]\)|\[\w\])| [bcdefnprsuz]{1,3}| [AEFPRU])")

KEY_SHARE = 0.1  # of the different cells: so many long keys are no measurements

Quantities = dict[Cell, Quantity]


def learn(column: Distinct) -> Habit | None:
    if not any(map(column.quantity, column.sample())):
        return None
    cells = column.filled()
    # `50-, 55-, 60-` are age bands, not an accountant's negative numbers.
    if are_codes(cells) or all(spell(cell).endswith("-") for cell in cells):
        return None
    numbers = _with_real_units(column, {c: n for c in cells if (n := column.quantity(c))})
    if len(numbers) > FEW:
        marked = (cell for cell in cells if cell not in numbers)
        numbers |= {c: n for c in marked if (n := _within(_LIMIT, c) or _within(_FLAG, c))}
    odd = [cell for cell in cells if cell not in numbers]
    if not numbers or (odd and not _is_mostly_numbers(column, numbers, odd)):
        return None
    return _with_unit(column, numbers)


def read(
    column: Distinct, habit: Habit, decimal: str | None, mark_elsewhere: Callable[[str], str | None]
) -> Reading:
    """`decimal` is the configured mark. Doubt about the mark is refused."""
    numbers: Quantities = {}
    limits: list[Cell] = []
    flags: list[Cell] = []
    for cell in column.counts:
        number = column.quantity(cell)
        if not number or not _fits(number, habit):
            limit = _within(_LIMIT, cell)
            number = limit or _within(_FLAG, cell)
            if not number or not _fits(number, habit):
                continue
            (limits if limit else flags).append(cell)
        if decimal and decimal not in number.values:
            raise column.refusal(cell, f"is not a number when `read.decimal` is {decimal!r}.")
        numbers[cell] = number
    mark = decimal or _decimal_mark(column, numbers, mark_elsewhere)
    values = {
        cell: n.values.get(mark or ".", _any_value(n)) / (100 if _is_share(n, habit) else 1)
        for cell, n in numbers.items()
    }
    return Reading(values, habit._replace(decimal=mark), limits, flags)


def are_codes(cells: Collection[Cell]) -> bool:
    """Whether digits would be lost: the zero that starts a ZIP code, or the end of a long key."""
    texts = [spell(cell) for cell in cells]
    digits = [text for text in texts if text.isascii() and text.removeprefix("-").isdigit()]
    if keys := sum(map(is_long_key, digits)):
        return keys > KEY_SHARE * len(texts) or not any("." in text for text in texts)
    padded = [len(text) for text in digits if text[0] == "0" and len(text) > 1]
    return (
        bool(padded)
        and not any("." in text or "," in text for text in texts)
        and max(padded) >= statistics.median(map(len, digits))
    )


def is_long_key(text: str) -> bool:
    """Whether it is a whole number that float64 would round."""
    is_long = len(text) > 15 and text.isascii() and text.removeprefix("-").isdigit()
    return is_long and (len(text) > 300 or int(text) != float(text))


def are_ticks(cells: Collection[Cell]) -> bool:
    """Whether cells such as `1,3` may list the boxes that were ticked, each at most once."""
    if not all(re.fullmatch(r"[1-9]\d?(, ?[1-9]\d?)*|0", spell(cell)) for cell in cells):
        return False
    ticks = [re.findall(r"\d+", spell(cell)) for cell in cells]
    boxes = {box for ticked in ticks for box in ticked}
    has_lists = any(len(ticked) > 1 for ticked in ticks)
    return has_lists and len(boxes) <= FEW and all(len(set(t)) == len(t) for t in ticks)


def marks_shown(numbers: Iterable[Quantity]) -> set[str]:
    """The decimal marks of those numbers that can be read in one way only."""
    return {mark for number in numbers if len(number.values) == 1 for mark in number.values}


def _any_value(number: Quantity) -> float:
    return next(iter(number.values.values()))


def _within(pattern: re.Pattern[str], cell: Cell) -> Quantity | None:
    parts = pattern.fullmatch(spell(cell))
    return quantity(parts[parts.lastindex or 0]) if parts else None


def _is_share(number: Quantity, habit: Habit) -> bool:
    return habit.is_fraction and number.unit == "%"


def _fits(number: Quantity, habit: Habit) -> bool:
    """Whether the number means the same as it would in the column's own unit."""
    if not math.isfinite(_any_value(number)):
        return False
    unit, usual = singular(number.unit), singular(habit.unit)
    if unit == usual or _is_share(number, habit) or not (unit or _any_value(number)):
        return True
    if unit in habit.odd or (unit and usual):
        return False
    return not scales(usual) if usual else number.has_known_unit and not _may_scale(unit)


def _may_scale(unit: str) -> bool:
    return unit == "m" or scales(unit)  # 1.2m may be millions


def _with_real_units(column: Distinct, found: Quantities) -> Quantities:
    """Leaves out labels that only start with a number, such as `2Story` or `1 Low`."""
    units = Counter(singular(number.unit) for number in found.values())
    if len(units) <= 3 and len(found) > FEW * len(units) and "" not in units:
        return found
    is_abridged = len(found) > FEW and any(unit.endswith(("k", "K", "M")) for unit in units)
    real = {"", *filter(scales, units if is_abridged else [])}
    for unit, spellings in units.most_common(1):
        own = [cell for cell, n in found.items() if singular(n.unit) == unit]
        if spellings > 1 and column.rows(own) >= 0.9 * column.rows(found):
            real |= {unit} if all(found[cell].unit_stands_apart for cell in own) else set()
    return {c: n for c, n in found.items() if singular(n.unit) in real or n.has_known_unit}


def _is_mostly_numbers(column: Distinct, numbers: Quantities, odd: list[Cell]) -> bool:
    number_rows, odd_rows = column.rows(numbers), column.rows(odd)
    if len(numbers) <= FEW:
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


def _with_unit(column: Distinct, numbers: Quantities) -> Habit:
    """The commonest unit is the column's. Bare numbers share it, unless it may scale them."""
    rows: Counter[str] = Counter()
    for cell, number in numbers.items():
        if number.unit or _any_value(number):
            rows[singular(number.unit)] += column.counts[cell]
    named = [unit for unit in rows if unit]
    if len(named) == 1 and not _may_scale(named[0]):
        del rows[""]
    unit, *others = sorted(rows, key=lambda unit: (-rows[unit], unit)) or [""]
    spelled = next((n.unit for n in numbers.values() if singular(n.unit) == unit), "")
    return Habit(unit=spelled, odd=[other for other in others if other or _may_scale(unit)])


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
    own = quantity(column.example(doubtful)) or numbers[doubtful]
    small, large = sorted(own.values.values(), key=abs)
    raise column.refusal(
        doubtful, f"could be {small:g} or {large:g}. Set `read.decimal` to '.' or ','."
    )
