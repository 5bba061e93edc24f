"""The answer in brief, for the terminal."""

import textwrap

from earnkeep import names
from earnkeep.report.answer import Answer
from earnkeep.report.warnings import Notice
from earnkeep.words import printable

WIDTH = 100
MOST_NAMES, MOST_NOTICES = 20, 4


def summary(answer: Answer) -> str:
    parts = {
        "Keep": [f"{names.in_words(answer.kept, MOST_NAMES)}."] if answer.kept else [],
        "Score": [" ".join([answer.score, answer.basis, *answer.about_score])]
        if answer.lead
        else [],
        "Offers": answer.offers,
        "Beware": _first(answer.beware),
        "Handled": _first(answer.handled),
    }
    lines = [printable(f"{answer.subject.source}: {answer.headline}", "?")]
    for label, texts in parts.items():
        for position, text in enumerate(texts):
            start = f"  {'' if position else label:9}"
            # A line of config, which is indented, must stay whole to be pasted.
            width = len(start + text) if text.startswith(" ") else WIDTH
            lines += textwrap.wrap(
                printable(text, "?"), width, initial_indent=start, subsequent_indent=" " * 11
            )
    return "\n".join(lines)


def _first(notices: list[Notice]) -> list[str]:
    texts = []
    for notice in notices[:MOST_NOTICES]:
        texts += [notice.text, *(f"  {line}" for line in notice.config.splitlines())]
    more = len(notices[MOST_NOTICES:])
    return texts + [f"The report has {more:,} more."] * bool(more)
