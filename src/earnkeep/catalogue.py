"""Which studies, figures and parts of a sweep a dataset gets. Imports stay light."""

from typing import NamedTuple

from earnkeep.config import Settings


class Part(NamedTuple):
    """One job's share of a sweep."""

    rows: int | None  # None is all the fit rows
    repeats: range

    def __str__(self) -> str:
        return f"{self.rows or 'all'}/{self.repeats[0]}-{self.repeats[-1]}"

    @classmethod
    def named(cls, text: str) -> Part:
        rows, first, last = text.replace("/", "-").split("-")
        return cls(None if rows == "all" else int(rows), range(int(first), int(last) + 1))


class Shard(NamedTuple):
    """One job's share of the pass over a tall table."""

    number: int = 1
    of: int = 1

    def __str__(self) -> str:
        return f"{self.number}-of-{self.of}"

    @classmethod
    def named(cls, text: str) -> Shard:
        return cls(*map(int, text.split("-of-")))

    def share_of(self, blocks: list[slice]) -> list[slice]:
        count = len(blocks)
        return blocks[(self.number - 1) * count // self.of : self.number * count // self.of]


class Study(NamedTuple):
    tables: str
    needs: str | None = None  # the setting without which it is not run


class Figure(NamedTuple):
    study: str
    module: str  # in earnkeep.report.figures; its function has the figure's name
    caption: str
    needs_test_rows: bool = False
    needs_effects: bool = False


STUDIES = {
    "split": Study("splits"),
    "columns": Study("columns"),
    "ladder": Study("ladder", needs="ladder"),
    "junk": Study("junk", needs="ladder"),
    "noise_bar": Study("noise_bar noise_bar_histogram", needs="ladder"),
    "subsets": Study("subsets", needs="ladder"),
    "scores": Study("scores"),
    "twins": Study("twins correlations halves twin_weights twin_pairs"),
    "k_curve": Study("k_curve k_curve_summary k_chosen"),
    "noise_cost": Study("noise_cost noise_cost_summary"),
    "leak": Study("leak leak_summary"),
    "offers": Study("offers", needs="offers"),
    "decisions": Study("decisions_test"),
    "verdicts": Study("verdicts"),
    "shortlist": Study("shortlist"),
    "advice": Study("advice"),
    "warnings": Study("warnings"),
    "test_warnings": Study("test_warnings"),
}
FIGURES = {
    "ladder": Figure("ladder", "ladder", "In-sample scores as the columns are added in order."),
    "junk_r2": Figure("junk", "junk", "Mean R² as random columns are added."),
    "junk_adj_r2": Figure("junk", "junk", "Mean R² and adjusted R² as random columns are added."),
    "junk_aic": Figure("junk", "junk", "Mean AIC as random columns are added."),
    "noise_bar": Figure("noise_bar", "noise_bar", "Each column's gain, against random columns'."),
    "subsets": Figure("subsets", "subsets", "Subsets of the ladder's columns, ranked by AIC."),
    "scores": Figure("scores", "scores", "Each term alone, and beside all the others."),
    "twins": Figure("twins", "twins", "Correlations within the sets of twins."),
    "halves": Figure("twins", "halves", "The weights of twins on random halves of the fit rows."),
    "k_curve": Figure("k_curve", "k_curve", "The validation score of the model of each size."),
    "k_chosen": Figure("k_curve", "k_chosen", "The best size, by the number of fit rows."),
    "noise_cost": Figure("noise_cost", "noise_cost", "What noise columns cost, by fit rows."),
    "leak": Figure("leak", "leak", "The validation score when selection precedes the split."),
    "offers": Figure("offers", "offers", "What each offered block adds on held-out rows."),
    "effects": Figure("verdicts", "effects", "What each kept column does.", needs_effects=True),
    "verdicts": Figure("verdicts", "verdicts", "What each column adds, against the noise bar."),
    "shortlist": Figure("shortlist", "shortlist", "The score of the first kept columns."),
    "test_scores": Figure(
        "decisions",
        "scores_on_test",
        "Each decision and baseline on the test rows, with 95% intervals.",
        needs_test_rows=True,
    ),
    "test_predictions": Figure(
        "decisions",
        "predictions_on_test",
        "The main model's predictions for the test rows.",
        needs_test_rows=True,
    ),
}
SHORTLIST = "shortlist"
WARNINGS = ("warnings", "test_warnings")
# The studies behind the first screen, and the tables that the page shows.
ANSWER = {"split", "columns", "offers", "decisions", "verdicts", "shortlist", *WARNINGS}
SHOWN = {
    "columns",
    "verdicts",
    "advice",
    "offers",
    "decisions_test",
    "twins",
    "twin_pairs",
    "ladder",
}


def decisions(settings: Settings) -> list[str]:
    """Those configured, and the shortlist of `main` as one of its own."""
    return list(dict.fromkeys([*settings.decisions, SHORTLIST]))


def studies(settings: Settings) -> list[str]:
    return [name for name, s in STUDIES.items() if not s.needs or getattr(settings, s.needs)]


def figures(settings: Settings) -> list[str]:
    return [
        name
        for name, figure in FIGURES.items()
        if figure.study in studies(settings) and (settings.split.test or not figure.needs_test_rows)
    ]


def parts(settings: Settings) -> list[Part]:
    repeats, most = range(settings.repeats), settings.repeats_per_job
    return [
        Part(None, range(1)) if rows == "all" else Part(rows, repeats[first : first + most])
        for rows in dict.fromkeys(settings.rows)
        for first in ([0] if rows == "all" else repeats[::most])
    ]
