"""The first screen: keep these columns, this is the score, beware of this."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from earnkeep import names
from earnkeep.answer.findings import Finding, together
from earnkeep.answer.warnings import has_enough_test_rows
from earnkeep.config import Settings
from earnkeep.report.subject import Subject
from earnkeep.report.warnings import Notice, notice
from earnkeep.words import amount, capital, interval, r2, score

Facts = Mapping[str, Any]

MOST_OF_A_KIND = 2  # before every other kind has had its turn
LARGEST_PERCENT = 60  # a typical error beyond it says only that the target comes near zero
GROUPS = {"known": "new rows of known groups", "new": "new groups"}
OTHER_SCORES = {"auc": "AUC", "log_loss": "log loss", "brier": "Brier score"}


@dataclass(frozen=True)
class Answer:
    subject: Subject
    rows: int
    candidates: int
    kept: list[str]  # in the order of the shortlist
    shortlist: list[str]
    lead: dict[str, Any]  # the scores to go by; empty if there are none
    on_test_rows: bool
    boosting: float | None  # its score on the same rows
    boosting_rows: int | None  # if it was fitted on fewer than the model
    other_groups: Facts | None
    offers: list[str]
    notices: list[Notice]

    @classmethod
    def of(
        cls,
        subject: Subject,
        settings: Settings,
        facts: Facts,
        ranked: list[str],
        offers: Sequence[Facts],
    ) -> Self:
        """`facts` are by study. `ranked` and `offers` are from shortlist.csv and offers.csv."""
        main = facts["decisions"]["main"]
        folds, test = main["model"]["cross_validation"], main.get("test", {})
        on_test_rows = test.get("score") is not None and (
            has_enough_test_rows(test["rows"], settings) or folds.get("score") is None
        )
        baselines = test["baselines"] if on_test_rows else facts["baselines"]
        kept, first = main["model"]["columns"], facts["shortlist"].get("columns", [])
        judged = sum(n for verdict, n in facts["verdicts"]["counts"].items() if verdict != "unused")
        training_rows = facts["split"]["fit"] + facts["split"]["validation"]
        saved = facts["warnings"]["findings"] + facts["test_warnings"]["findings"]
        return cls(
            subject,
            facts["split"]["rows"],
            judged + (settings.noise.columns if settings.decisions["main"].noise else 0),
            list(dict.fromkeys([*ranked, *kept])),
            first or kept,
            test if on_test_rows else folds if folds.get("score") is not None else {},
            on_test_rows,
            baselines.get("boosting", {}).get("score"),
            settings.study_rows if training_rows > settings.study_rows else None,
            main["model"]["other_groups"],
            list(_offers(offers, facts.get("offers", {}), subject.score)),
            [notice(finding, subject) for finding in together(map(Finding.from_json, saved))],
        )

    @property
    def headline(self) -> str:
        if not self.kept:
            return f"No column earns its keep in predicting {self.subject.predicted}"
        offered = names.count(self.candidates, "column")
        return f"Keep {len(self.kept):,} of {offered} to predict {self.subject.predicted}"

    @property
    def score(self) -> str:
        return f"{capital(self.subject.score)} {score(self.lead['score'])}"

    @property
    def basis(self) -> str:
        """What follows the score."""
        rows = f"{self.lead['rows']:,}"
        if self.on_test_rows:
            basis = f"on {rows} test rows that no choice has touched"
        else:
            basis = f"by cross-validation of the whole procedure on {rows} training rows"
        return f"{interval(self.lead)} {basis}.".lstrip()

    @property
    def about_score(self) -> list[str]:
        lead, sentences = self.lead, []
        if wild := lead["without_wild"]:
            rows = names.count(len(wild["rows"]), "wild row")
            sentences.append(f"Without {rows} it is {score(wild['score'])}.")
        if (other := self.other_groups) and other["score"] is not None:
            (own,) = GROUPS.keys() - {other["groups"]}
            tame = other["without_wild"]
            sentences.append(
                f"That is for {GROUPS[own]}. For {GROUPS[other['groups']]} it is"
                f" {score(other['score'])}{interval(other)}, by cross-validation"
                + (f", or {score(tame['score'])} without wild rows." if tame else ".")
            )
        if scores := [f"{name} {r2(lead[k])}" for k, name in OTHER_SCORES.items() if lead.get(k)]:
            sentences.append(f"{capital(names.in_words(scores))}.")
        else:
            typical = lead["median_percent_error"]
            is_telling = typical and typical < LARGEST_PERCENT
            half = f"; half of the predictions are within {amount(typical)}%" if is_telling else ""
            sentences.append(f"Root mean squared error {amount(lead['rmse'])}{half}.")
        if self.boosting is not None:
            rows = f", but only {self.boosting_rows:,} rows," if self.boosting_rows else ""
            found = score(self.boosting)
            sentences.append(f"Gradient boosting on every column{rows} gets {found}.")
        return sentences

    @property
    def beware(self) -> list[Notice]:
        return _taking_turns([notice for notice in self.notices if not notice.is_handled])

    @property
    def handled(self) -> list[Notice]:
        return _taking_turns([notice for notice in self.notices if notice.is_handled])


def _taking_turns(notices: list[Notice]) -> list[Notice]:
    """So that many of one kind cannot push another kind out of sight."""
    seen, first, rest = Counter[str](), list[Notice](), list[Notice]()
    for each in notices:
        seen[each.kind] += 1
        (first if seen[each.kind] <= MOST_OF_A_KIND else rest).append(each)
    return first + rest


def _offers(table: Sequence[Facts], facts: Facts, measure: str) -> Iterator[str]:
    if reason := facts.get("left_out"):
        yield f"Not judged: {reason}."
    for offer, row in {row["offer"]: row for row in table}.items():  # each on its most rows
        start = facts["pays_from_rows"][offer]
        verdict = f"pays from {start:,} rows on" if start else "is not shown to pay"
        bounds = interval({"score_low": row["gain_low"], "score_high": row["gain_high"]})
        gain = r2(row["gain"], sign=True)
        yield f"{offer} {verdict}: {gain} of {measure}{bounds} on {row['rows']:,} rows."
