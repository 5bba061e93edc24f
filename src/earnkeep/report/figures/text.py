"""Fitting text, and the users' names in it, to the room there is. Widths are in points."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from earnkeep.names import in_words
from earnkeep.report.figures.style import SMALL
from earnkeep.words import printable

NAME_WIDTH = 160
NARROWEST_LETTER = 2


def font(text: str, size: float = SMALL, bold: bool = False) -> FontProperties:
    """The house font, and after it any installed ones that have the letters which it lacks."""
    others = dict.fromkeys(filter(None, map(_other_family, text)))
    return FontProperties(
        family=["sans-serif", *others], size=size, weight="bold" if bold else "normal"
    )


@cache
def _other_family(letter: str) -> str | None:
    def has_it(path: str) -> bool:
        return bool(get_font(path).get_char_index(ord(letter)))

    if letter.isascii() or has_it(findfont(FontProperties(family=["sans-serif"]))):
        return None
    return next((entry.name for entry in _installed() if has_it(entry.fname)), None)


@cache
def _installed() -> list[FontEntry]:
    """A plain face of each family, the sans-serif ones first."""
    faces = {
        entry.name: entry
        for entry in fontManager.ttflist
        if (entry.style, entry.weight) == ("normal", 400)
        and Path(entry.fname).is_file()
        and not Path(entry.fname).is_relative_to(get_data_path())
    }
    return sorted(faces.values(), key=lambda entry: ("Sans" not in entry.name, entry.name))


@cache
def width(text: str, size: float = SMALL, bold: bool = False) -> float:
    return text_to_path.get_text_width_height_descent(text, font(text, size, bold), False)[0]


def widest(texts: Iterable[str]) -> float:
    return max(map(width, texts), default=0)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shorten(text: str, room: float = NAME_WIDTH, size: float = SMALL, bold: bool = False) -> str:
    """Cut from the middle, since the names of related columns tend to differ at the end."""
    text = one_line(text)
    most = int(room / NARROWEST_LETTER)
    if len(text) <= most and width(text, size, bold) <= room:
        return text

    def keeping(letters: int) -> str:
        tail = letters * 2 // 5
        return f"{text[: letters - tail].rstrip()}…{text[len(text) - tail :].lstrip()}"

    lengths = range(1, min(len(text), most))
    return keeping(bisect_right(lengths, room, key=lambda n: width(keeping(n), size, bold)))


def listed(names: Iterable[str], most: int = 3) -> str:
    """Names for a sentence."""
    return in_words((shorten(name) if at < most else "…" for at, name in enumerate(names)), most)


def wrap(text: str, room: float, size: float, bold: bool = False) -> list[str]:
    space = width("n n", size, bold) - width("nn", size, bold)
    lines: list[list[str]] = []
    left = 0.0
    for word in printable(text).split():
        word = shorten(word, room, size, bold)
        needed = width(word, size, bold)
        if needed > left or not lines:
            lines.append([])
            left = room
        lines[-1].append(word)
        left -= needed + space
    return [" ".join(line) for line in lines]


def wrap_evenly(text: str, room: float, size: float, bold: bool = False) -> list[str]:
    """As few lines as `wrap` gives, without a last word alone on its line."""
    fewest = wrap(text, room, size, bold)
    narrower = (wrap(text, room * share, size, bold) for share in (0.6, 0.7, 0.8, 0.9))
    even = (lines for lines in narrower if len(lines) == len(fewest) > 1)
    return next((lines for lines in even if " ".join(lines) == " ".join(fewest)), fewest)


def fixed(value: float, decimals: int) -> str:
    """For numbers that are read against each other, digit by digit."""
    return f"{value:z,.{decimals}f}".replace("-", "−")


def not_shown(total: int, shown: int, noun: str) -> str:
    """A sentence for a subtitle, or nothing if all are shown."""
    return f"Not shown: {total - shown:,} of the {total:,} {noun}." if total > shown else ""
