"""Findings in words, each with its remedy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from earnkeep import names
from earnkeep.answer.findings import HANDLED, Concern, Finding, by_harm
from earnkeep.report.subject import Subject
from earnkeep.study import Study
from earnkeep.words import amount, capital, exact, first_of, interval, percent, r2, score


class Notice(NamedTuple):
    kind: Concern
    text: str
    config: str  # lines that apply the remedy
    is_handled: bool


def notice(finding: Finding, subject: Subject) -> Notice:
    figures = dict(finding.figures)
    config = figures.pop("config", "")
    wording = Wording(finding.column, finding.rows, subject.target, subject.score)
    text = getattr(wording, finding.kind)(**figures)
    return Notice(finding.kind, text, config, finding.kind in HANDLED)


def warnings(name: str, findings: Iterable[Finding], subject: Subject) -> Study:
    """The table `name`, with the findings behind it as facts."""
    found, rows = by_harm(findings), []
    for finding in found:
        _, text, config, _ = notice(finding, subject)
        text += f" Config: {'; '.join(config.splitlines())}" * bool(config)
        rows.append((finding.kind.value, finding.column, " ".join(map(str, finding.rows)), text))
    table = pd.DataFrame(rows, columns=["kind", "column", "rows", "text"], dtype="str")
    return Study({name: table}, {"findings": [finding.to_json() for finding in found]})


@dataclass(frozen=True)
class Wording:
    """A method for each `Concern`, which takes the figures of such a finding."""

    column: str
    rows: list[int]
    target: str
    measure: str  # the name of the score

    def leak(self, named: list[str], count: int) -> str:
        return (
            f"{first_of(named, count)} alone {'predicts' if count == 1 else 'each predict'}"
            f" {self.target} almost perfectly, or sorts its rows without an error, and may leak it."
            " Drop what is not known beforehand."
        )

    def nearly_exact(self) -> str:
        return (
            f"The kept columns give {self.target} all but exactly, so it may be computed from"
            " them. Drop what is not known beforehand."
        )

    def no_better_than_mean(self, on_test: bool) -> str:
        return f"On {_held_out(on_test)} the model does no better than the mean alone."

    def advice(self, advice: str, gain: float) -> str:
        return f"{advice} That changes the {self.measure} by {r2(gain, sign=True)}."

    def drift(self, advice: str, gain: float) -> str:
        """Where the target varies more in those rows, the score can rise with the errors."""
        if round(gain, 3) < 0:
            return self.advice(advice, gain)
        return f"{advice} From earlier rows alone, it makes larger errors there."

    def groups(
        self,
        count: int,
        is_named: bool,
        known: float | None = None,
        new: float | None = None,
        without_wild: bool = False,
    ) -> str:
        by = f"by {self.column}" if is_named else f"told apart by {self.column}"
        start = f"The rows come in {count:,} groups, {by}."
        if known is None or new is None:
            return f"{start} What varies only between groups is judged on the groups."
        return (
            f"{start} {'Without wild rows, the' if without_wild else 'The'} cross-validated"
            f" {self.measure} is {score(known)} for new rows of known groups, and {score(new)} for"
            " new groups."
        )

    def known_groups(self, **figures: Any) -> str:
        return f"{self.groups(**figures)} To predict new groups, split by them."

    def few_rows_make_score(self, count: int, whole: float, without: float, on_test: bool) -> str:
        sway, them = ("sways", "it") if count == 1 else ("sway", "them")
        return (
            f"{capital(self._rows(count))} {sway} the score: on {_held_out(on_test)} the"
            f" {self.measure} is {score(whole)} with {them} and {score(without)} without."
            f" Check {them} for typing errors."
        )

    def dominant_row(
        self, share_of_error: float, predicted: float, actual: float, caution: str = ""
    ) -> str:
        return (
            f"{capital(self._rows(1))} makes {percent(share_of_error)} of the error: predicted"
            f" {amount(predicted)}, actual {amount(actual)}{f' ({caution})' * bool(caution)}."
            " Check it for a typing error."
        )

    def copies(self, repeats: int, differ_in: list[str]) -> str:
        original, copy = (row + 1 for row in self.rows)
        but = f" in all but {names.in_words(differ_in, 3)}" * bool(differ_in)
        return (
            f"{repeats:,} rows repeat another{but}, as data row {copy} does row {original}."
            " Copies stay in one part and one fold, and count once."
        )

    def gap_code(self, value: float, count: int) -> str:
        rows = names.count(count, "training row")
        return f"{exact(value)} in {self.column} is taken for a gap ({rows}), in new rows too."

    def wild_values(self, count: int, values: list[float], usual: list[float]) -> str:
        return (
            f"{self.column} is wild in {self._rows(count)}:"
            f" {names.in_words(map(exact, values), 4)}, where the rest run from"
            f" {amount(usual[0])} to {amount(usual[1])}. Such values are pulled in for the fit."
        )

    def ranges_too_narrow(self, held: float, promised: float) -> str:
        return (
            f"The {percent(promised)} ranges hold only {percent(held)} of the test rows, which"
            " may differ from the training rows. Expect larger errors than `low` and `high` say."
        )

    def impossible(self, count: int, among: int, on_test: bool) -> str:
        return (
            f"Impossible predictions: {count:,} of {among:,} {_held_out(on_test)} get a negative"
            f" {self.target}. `earnkeep predict` flags such rows; treat them as near zero."
        )

    def bias(self, predicted: float, bias: float) -> str:
        side = "high" if bias > 0 else "low"
        return (
            f"Predictions near {amount(predicted)} run {amount(abs(bias))} too {side} on average."
        )

    def curved(self, named: list[str], count: int) -> str:
        return f"Of use only as a curve, which this model may not have: {first_of(named, count)}."

    def boosting_better(self, theirs: float, ours: float) -> str:
        return (
            f"Gradient boosting predicts better: {self.measure} {score(theirs)} against"
            f" {score(ours)}. The columns hold more than this model's effects can show."
        )

    def ridge_better(self, theirs: float, ours: float, on_test: bool) -> str:
        return (
            f"Ridge on every column predicts better: {'test' if on_test else 'cross-validated'}"
            f" {self.measure} {score(theirs)} against {score(ours)}. If every column is free,"
            " predict with ridge.json."
        ) + " The search saw only a sample of the rows: try a larger `study_rows`." * on_test

    def few_test_rows(self, count: int, scores: dict[str, Any]) -> str:
        return (
            f"With only {names.count(count, 'test row')}, the test {self.measure} of"
            f" {score(scores['score'])}{interval(scores)} is no firm guide, so the"
            " cross-validated score leads."
        )

    def unstable(self, resamples: int, distinct_sets: int) -> str:
        return (
            f"The choice is unstable: {resamples} resamples gave {distinct_sets} different sets of"
            " columns. Take these as one good set of many."
        )

    def reversal(self, beside: float, alone: float, level: str | None) -> str:
        unit = "a unit" if level is None else f"for {self.column}={level}"
        return (
            f"The sign of {self.column} reverses beside the others: {amount(beside, sign=True)}"
            f" {unit} in the model, and {amount(alone, sign=True)} alone. Read it only as the"
            " effect with the other columns held fixed."
        )

    def unproven(self, named: list[str], count: int) -> str:
        return f"Left out but unproven, which is not the same as noise: {first_of(named, count)}."

    def search_cut_short(self) -> str:
        return "The exact search ran out of budget. Raise `subset_nodes`, or set `max_k`."

    def no_target(self, count: int) -> str:
        return f"Left out for want of {self.target}: {names.count(count, 'row')}."

    def no_weight(self, count: int) -> str:
        return f"Left out for a weight or an exposure of 0: {names.count(count, 'row')}."

    def odd_cells(self, count: int, cells: list[str], became: str) -> str:
        found = f"{names.count(count, 'cell')} of {self.column}"
        return f"Read as {became}: {found} ({_quoted(cells)}), in {self._rows(count)}."

    limits = flags = short_years = gap_marks = odd_cells

    def summary_rows(self, count: int, cells: list[str], became: str) -> str:
        return f"Read as {became}: {self._rows(count)} ({_quoted(cells)})."

    def repeated_header(self, count: int, cells: list[str], became: str) -> str:
        return f"Read as {became}: {names.count(count, 'line')}."

    def row_names(self, count: int, cells: list[str], became: str) -> str:
        return f"Read as {became}: the first cell of each line ({_quoted(cells)})."

    def encoding(self, count: int, cells: list[str], became: str) -> str:
        return (
            f"The file was read as {became}, which is a guess. If {_quoted(cells)} look wrong, set"
            " `read.encoding`, as in `--read encoding=cp1251` (Cyrillic), cp1250 (Central"
            " European) or cp950 (Traditional Chinese)."
        )

    def _rows(self, count: int) -> str:
        """People count from 1, where splits.csv counts from 0."""
        numbers = [str(row + 1) for row in self.rows]
        return f"data row{'s' * (count > 1)} {first_of(numbers, count, most=6)}"


def _held_out(on_test: bool) -> str:
    return "test rows" if on_test else "held-out training rows"


def _quoted(cells: list[str]) -> str:
    return ", ".join(f"“{cell}”" for cell in cells)
