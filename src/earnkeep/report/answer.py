"""The answer in three parts: keep these columns, this is the score, beware of this."""

from dataclasses import dataclass
from typing import Any

from earnkeep import names
from earnkeep.report.warnings import Beware, warnings
from earnkeep.words import amount, r2


@dataclass(frozen=True)
class Answer:
    source: str
    target: str
    candidates: int
    kept: list[str]  # the shortlist first
    shortlist: list[str]
    shortlist_sentence: str
    lead: dict[str, Any]  # the scores to go by; empty if there are none
    on_test_rows: bool
    beware: list[Beware]

    @property
    def headline(self) -> str:
        if not self.kept:
            return f"No column earns its keep in predicting {self.target}"
        offered = names.count(self.candidates, "column")
        return f"Keep {len(self.kept):,} of {offered} to predict {self.target}"

    @property
    def basis(self) -> str:
        if self.on_test_rows:
            return f"on {self.lead['rows']:,} test rows that no choice has touched"
        return f"by cross-validation of the whole procedure on {self.lead['rows']:,} training rows"

    @property
    def error_sentence(self) -> str:
        typical = self.lead["median_percent_error"]
        half = "" if typical is None else f"; half of the predictions are within {amount(typical)}%"
        return f"Root mean squared error {amount(self.lead['rmse'])}{half}."


def answer(dataset: str, results: dict[str, Any]) -> Answer:
    metrics, config = results["metrics"], results["provenance"]["config"]
    main, shortlist = metrics["decisions"]["main"], metrics["shortlist"]
    folds, test = main["model"]["cross_validation"], main.get("test", {})
    has_enough = test.get("rows", 0) >= max(config["score"]["enough_test_rows"], 1)
    on_test_rows = test.get("r2") is not None and (has_enough or folds.get("r2") is None)
    lead = test if on_test_rows else folds if folds.get("r2") is not None else {}

    kept, first = main["model"]["columns"], shortlist.get("columns", [])
    sentence = ""
    if 0 < len(first) < len(kept):
        give = "one gives" if len(first) == 1 else f"{len(first)} give"
        price = f"costs {r2(shortlist['cost'])} of R²" if shortlist["cost"] > 0 else "costs nothing"
        sentence = f"The first {give} nearly all of the score: stopping there {price}."
    judged = sum(n for verdict, n in metrics["verdicts"]["counts"].items() if verdict != "unused")
    return Answer(
        f"{dataset} (synthetic data)" if config["synthetic"] else dataset,
        config["target"],
        judged + (config["noise"]["columns"] if config["decisions"]["main"]["noise"] else 0),
        list(dict.fromkeys([*first, *kept])),
        first or kept,
        sentence,
        lead,
        on_test_rows,
        list(warnings(results, lead, on_test_rows)),
    )
