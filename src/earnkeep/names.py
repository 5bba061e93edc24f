"""Matching the names that people type to the names in their tables."""

import difflib
import fnmatch
import re
import unicodedata
from collections.abc import Collection, Iterable

from earnkeep.errors import InputError


def fold(text: str) -> str:
    """What is left of a text once letter case, spacing and Unicode spelling are ignored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def find(name: str, names: Collection[str]) -> str | None:
    """The one of `names` that `name` means: itself, or else its only other spelling."""
    if name in names:
        return name
    wanted = _loosely(name)
    matches = [other for other in names if _loosely(other) == wanted]
    return matches[0] if len(matches) == 1 else None


def resolve(name: str, names: Collection[str], setting: str) -> str:
    """Like `find`, but an unknown name is refused with the nearest one."""
    found = find(name, names)
    if found is None:
        raise InputError(f"{setting}: there is no column {name!r}.{suggest(name, names)}")
    return found


def resolve_all(patterns: Iterable[str], names: Collection[str], setting: str) -> list[str]:
    """The columns meant by a list of names and globs, each once, in the order given."""
    found = (
        matching([pattern], names) or [resolve(pattern, names, setting)] for pattern in patterns
    )
    return list(dict.fromkeys(name for matches in found for name in matches))


def matching(patterns: Iterable[str], names: Collection[str]) -> list[str]:
    """As `resolve_all`, but what fits no column is passed over."""
    found = []
    for pattern in patterns:
        if (name := find(pattern, names)) is not None:
            found.append(name)
        elif any(sign in pattern for sign in "*?["):
            found += [name for name in names if fnmatch.fnmatchcase(fold(name), fold(pattern))]
    return found


def suggest(name: str, names: Iterable[str]) -> str:
    by_spelling = {fold(other): other for other in names}
    nearest = difflib.get_close_matches(fold(name), by_spelling, n=1, cutoff=0)
    return f" The nearest is {by_spelling[nearest[0]]!r}." if nearest else ""


def join(names: Iterable[str]) -> str:
    """Several names in one cell of a result table."""
    return " + ".join(names)


def in_words(names: Iterable[str], most: int = 6) -> str:
    """`a, b and c`, for a sentence."""
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _loosely(name: str) -> str:
    return re.sub(r"[ _]+", " ", fold(name))
