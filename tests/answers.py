"""Short ways to ask an analysis what a test wants to know."""

from earnkeep import analyze


def verdicts_of(table, target="y", **settings):
    return analyze(table, target, **settings).verdicts.set_index("column")


def warning(found, words):
    """The one warning on the first screen that holds `words`."""
    (beware,) = (beware for beware in found.answer.beware if words in beware.text)
    return beware
