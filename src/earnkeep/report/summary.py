"""The answer in brief, for the terminal."""

import textwrap

from earnkeep import names
from earnkeep.report.answer import Answer
from earnkeep.words import interval, r2

WIDTH = 100
MOST_NAMES, MOST_WARNINGS = 15, 4


def summary(answer: Answer) -> str:
    entries = []
    if answer.kept:
        kept = names.in_words(answer.kept, MOST_NAMES)
        entries.append(("Keep", f"{kept}. {answer.shortlist_sentence}"))
    if answer.lead:
        score = f"R² {r2(answer.lead['r2'])}{interval(answer.lead)} {answer.basis}."
        entries.append(("Score", f"{score} {answer.error_sentence}"))
    for position, beware in enumerate(answer.beware[:MOST_WARNINGS]):
        entries.append(("" if position else "Beware", beware.text))
        entries += [("", f"  {line}") for line in beware.config.splitlines()]
    if more := len(answer.beware[MOST_WARNINGS:]):
        entries.append(("", f"The report has {more} more."))
    lines = [f"{answer.source}: {answer.headline}"] + [
        textwrap.fill(text, WIDTH, initial_indent=f"  {label:9}", subsequent_indent=" " * 11)
        for label, text in entries
    ]
    # A column's name must not send commands to the terminal.
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in "\n".join(lines))
