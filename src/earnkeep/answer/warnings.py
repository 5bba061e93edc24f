"""What a good score can hide, and what was done to the table: findings, from the other results.

Those that owe anything to the test rows are found apart from the rest.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from earnkeep import names
from earnkeep.answer.findings import Concern, Finding
from earnkeep.config import Settings
from earnkeep.model.ranges import COVERAGE
from earnkeep.words import config_lines

Facts = Mapping[str, Any]

NEARLY_EXACT = 0.999
DOMINANT_SHARE = 0.25  # of the loss, in one row
CLEAR_BIAS = 0.5  # of the root mean squared error, in one band
CLEAR_LEAD = 0.02  # of the score, and no less than its standard error
UNSTEADY = 0.6  # the share of resamples that keep the average kept column
MOST_NAMED = 10


def has_enough_test_rows(rows: int, settings: Settings) -> bool:
    """With fewer, the cross-validated score is the one to go by."""
    return rows >= max(settings.score.enough_test_rows, 1)


@dataclass(frozen=True)
class Checks:
    """The facts are those of the studies of these names, and of the decision `main`."""

    settings: Settings
    split: Facts
    columns: Facts
    verdicts: Facts
    baselines: Facts
    main: Facts

    @property
    def _folds(self) -> Facts:
        return self.main["cross_validation"]

    @property
    def _goes_by_test(self) -> bool:
        is_enough = has_enough_test_rows(self.split["test"], self.settings)
        return is_enough or self._folds.get("score") is None

    @property
    def _folds_lack_rows(self) -> bool:
        """Then only the test rows can show what the search has missed."""
        return self.main["rows"] > self.settings.study_rows and self._goes_by_test

    def on_training(self, verdicts: pd.DataFrame, advice: pd.DataFrame) -> Iterator[Finding]:
        yield from self._rows()
        yield from self._groups()
        yield from self._leaks()
        yield from self._choice(verdicts)
        for piece in advice.to_dict("records"):
            kind = Concern.DRIFT if piece["finding"] == "drift" else Concern.ADVICE
            figures = {name: piece[name] for name in ("advice", "gain", "config")}
            yield Finding.of(kind, piece["column"], **figures)
        if self._folds.get("score") is not None:
            if not self._folds_lack_rows:
                yield from self._ridge(self.baselines, self._folds, on_test=False)
            if not self._goes_by_test:
                yield from self._errors(self._folds, self.baselines, on_test=False)

    def on_test(self, test: Facts) -> Iterator[Finding]:
        if test.get("score") is None:
            return
        if self._folds_lack_rows:  # rows that seem wild may be those that only ridge has learned
            yield from self._ridge(test["baselines"], {**test, "without_wild": None}, on_test=True)
        if self._goes_by_test:
            yield from self._errors(test, test["baselines"], on_test=True)
        elif test["score"] <= NEARLY_EXACT:
            scores = {name: test[name] for name in ("score", "score_low", "score_high")}
            yield Finding.of(Concern.FEW_TEST_ROWS, count=test["rows"], scores=scores)
        error = (COVERAGE * (1 - COVERAGE) / test["rows"]) ** 0.5
        if (held := test["coverage"]) is not None and held < COVERAGE - max(0.05, 3 * error):
            yield Finding.of(Concern.RANGES_TOO_NARROW, held=held, promised=COVERAGE)

    def _rows(self) -> Iterator[Finding]:
        if copies := self.split["copies"]:
            figures = {name: copies[name] for name in ("repeats", "differ_in")}
            yield Finding.of(Concern.COPIES, rows=copies["example"], **figures)
        for kind, name in (Concern.NO_TARGET, "without_target"), (Concern.NO_WEIGHT, "weightless"):
            if self.split[name]:
                yield Finding.of(kind, count=self.split[name])
        for code in self.columns["gap_codes"]:
            yield Finding.of(
                Concern.GAP_CODE, code["column"], value=code["value"], count=code["rows"]
            )
        for wild in self.main["wild"]:
            figures = {
                "count": len(wild["rows"]),
                "values": [*dict.fromkeys(wild["values"])][:MOST_NAMED],
            }
            yield Finding.of(
                Concern.WILD_VALUES, wild["column"], wild["rows"], usual=wild["usual"], **figures
            )

    def _groups(self) -> Iterator[Finding]:
        if not (groups := self.columns["groups"]):
            return
        key, other = groups["key"] or self.settings.split.by or [], self.main["other_groups"]
        column = groups["named_by"] or names.join(key[:MOST_NAMED])
        figures = {"count": groups["count"], "is_named": bool(groups["named_by"])}
        if not other or None in (other["score"], self._folds.get("score")):
            yield Finding.of(Concern.GROUPS, column, **figures)
            return
        # Wild rows would sink both scores, and hide the difference.
        own, others = ((s["without_wild"] or s)["score"] for s in (self._folds, other))
        figures |= {"known": own, "new": own} | {other["groups"]: others}
        figures["without_wild"] = bool(self._folds["without_wild"] or other["without_wild"])
        flatters = other["groups"] == "new" and figures["known"] > figures["new"] + CLEAR_LEAD
        if flatters:
            split = self.settings.split.model_dump(exclude_defaults=True) | {"by": key}
            figures["config"] = config_lines({"split": split})
        yield Finding.of(Concern.KNOWN_GROUPS if flatters else Concern.GROUPS, column, **figures)

    def _leaks(self) -> Iterator[Finding]:
        # The column that orders the rows is known beforehand, however well it predicts.
        order = names.find(self.settings.split.order or "", self.verdicts["leaks"])
        if leaks := [name for name in self.verdicts["leaks"] if name != order]:
            config = config_lines({"drop": [*self.settings.drop, *leaks[:MOST_NAMED]]})
            yield _of_columns(Concern.LEAK, leaks, config=config)
        elif not order and (self._folds.get("score") or 0) > NEARLY_EXACT:
            yield Finding.of(Concern.NEARLY_EXACT)

    def _choice(self, verdicts: pd.DataFrame) -> Iterator[Finding]:
        facts = self.verdicts
        for kind in Concern.CURVED, Concern.UNPROVEN:
            if columns := verdicts.loc[verdicts["verdict"] == kind.value, "column"].tolist():
                yield _of_columns(kind, columns)
        if facts.get("distinct_sets", 0) > 1 and (facts["kept_again"] or 1) < UNSTEADY:
            figures = {name: facts[name] for name in ("resamples", "distinct_sets")}
            yield Finding.of(Concern.UNSTABLE, **figures)
        for reversal in facts["reversals"]:
            yield Finding.of(Concern.REVERSAL, **reversal)
        if not self.main["proven"]:
            yield Finding.of(Concern.SEARCH_CUT_SHORT)

    def _errors(self, scores: Facts, baselines: Facts, on_test: bool) -> Iterator[Finding]:
        """Of the score that the reader is told to go by."""
        if scores["score"] > 1 - 1e-9:
            return
        if scores["impossible"]:
            counts = {"count": scores["impossible"], "among": scores["rows"]}
            yield Finding.of(Concern.IMPOSSIBLE, on_test=on_test, **counts)
        if wild := scores["without_wild"]:
            yield Finding.of(
                Concern.FEW_ROWS_MAKE_SCORE,
                rows=wild["rows"],
                count=len(wild["rows"]),
                whole=scores["score"],
                without=wild["score"],
                on_test=on_test,
            )
            return  # whatever else is amiss is their doing
        yield from self._rival(Concern.BOOSTING_BETTER, baselines.get("boosting"), scores)
        worst = dict(scores["worst_rows"][0])
        if worst["share_of_error"] > max(DOMINANT_SHARE, 15 / scores["rows"]):
            yield Finding.of(Concern.DOMINANT_ROW, rows=[worst.pop("row")], **worst)
        if not self.main["columns"]:
            return
        if scores["score"] <= 0:
            yield Finding.of(Concern.NO_BETTER_THAN_MEAN, on_test=on_test)
        band = max(scores["bands"], key=lambda band: abs(band["bias"]))
        chance = 4 / band["rows"] ** 0.5  # generous, since one band may hold most of the error
        if abs(band["bias"]) > max(CLEAR_BIAS, chance) * scores["rmse"]:
            yield Finding.of(Concern.BIAS, predicted=band["predicted"], bias=band["bias"])

    def _ridge(self, baselines: Facts, ours: Facts, on_test: bool) -> Iterator[Finding]:
        return self._rival(Concern.RIDGE_BETTER, baselines.get("ridge"), ours, on_test=on_test)

    def _rival(
        self, kind: Concern, theirs: Facts | None, ours: Facts, **figures: Any
    ) -> Iterator[Finding]:
        # Where groups straddle the split, a rival can win by learning them by heart.
        is_unfair = ours["without_wild"] or (self.columns["groups"] and not self.settings.split.by)
        if is_unfair or not theirs or None in (theirs["score_low"], ours["score_low"]):
            return
        error = (ours["score_high"] - ours["score_low"]) / 4
        if theirs["score_low"] > 0 and theirs["score"] > ours["score"] + max(CLEAR_LEAD, error):
            yield Finding.of(kind, theirs=theirs["score"], ours=ours["score"], **figures)


def of_remarks(
    remarks: Iterable[Facts], test_rows: Container[int], on_test: bool
) -> Iterator[Finding]:
    """The reader's remarks on test rows, or else the others."""
    for remark in remarks:
        column, rows = remark["column"] or "", remark["rows"]
        # A row that is no column's was left out, and its number has passed to the next.
        if on_test == bool(column and any(row in test_rows for row in rows)):
            figures = {name: remark[name] for name in ("count", "cells", "became")}
            yield Finding.of(Concern(remark["kind"]), column, rows, **figures)


def _of_columns(kind: Concern, columns: Sequence[str], **figures: Any) -> Finding:
    named = list(columns[:MOST_NAMED])
    return Finding.of(kind, names.join(named), named=named, count=len(columns), **figures)
