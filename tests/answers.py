"""Short ways to ask an analysis what a test wants to know."""

from earnkeep import analyze
from earnkeep.answer.findings import Finding


def verdicts_of(table, target="y", **settings):
    return analyze(table, target, **settings).verdicts.set_index("column")


def warning(found, words):
    """The one notice on the first screen that holds `words`."""
    (notice,) = (notice for notice in found.answer.notices if words in notice.text)
    return notice


def kinds(found):
    return [notice.kind for notice in found.answer.notices]


def finding(found, kind):
    """The one finding of its kind, from training or test rows."""
    saved = [*found.warnings_study.facts["findings"], *found.test_warnings_study.facts["findings"]]
    (one,) = (Finding.from_json(each) for each in saved if each["kind"] == kind)
    return one
