"""Carry out a named decision on the training rows, and describe the model that results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import pandas as pd

from earnkeep import names
from earnkeep.answer.bands import with_robust_errors
from earnkeep.answer.effects import effects
from earnkeep.answer.validation import Validation, other_groups, scores_of, with_ranges
from earnkeep.answer.weights import plain_weights, shaped_weights
from earnkeep.answer.wild import wild_values
from earnkeep.config import Decision, Settings
from earnkeep.data.column import CATEGORIES, Kind
from earnkeep.data.sample import Sample
from earnkeep.errors import InputError, LeftOut
from earnkeep.model.fitted import PREDICTED, Model
from earnkeep.model.saved import to_json
from earnkeep.selection.alone import alone
from earnkeep.selection.decide import Choice, check_kept, decide
from earnkeep.selection.plain import Plain
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.screened.shaped import Shaped


class Outcome(NamedTuple):
    """The files of a decision."""

    choice: dict[str, Any]
    candidates: pd.DataFrame
    model: dict[str, Any]
    weights: pd.DataFrame
    effects: pd.DataFrame
    formula: str
    examples: pd.DataFrame
    facts: dict[str, Any]


@dataclass(frozen=True)
class Decided:
    """A decision that is made, and cross-validated when that is asked for."""

    decision: Decision
    settings: Settings
    sample: Sample
    fit_rows: int
    choice: Choice
    validation: Validation | str  # or why there is none

    @classmethod
    def of(cls, training: Sample, decision: Decision, settings: Settings, is_main: bool) -> Self:
        """`training` comes with the noise columns if the decision asks for them."""
        fit = training.fit_rows()
        rows = decision.rows if decision.rows and decision.rows <= len(fit) else None
        parts = fit.draw(rows, settings.sample_seed), training.validation_rows()
        sample = parts[0].joined(parts[1]) if rows else training
        choice = decide(sample, decision, settings, parts)
        check_kept(choice, sample, settings)
        is_shaped = isinstance(choice, Shaped)
        try:
            validation = Validation.of(
                sample, decision, settings, choice.tames, is_main or is_shaped
            )
        except LeftOut as reason:
            return cls(decision, settings, sample, len(parts[0]), choice, str(reason))
        decided = cls(decision, settings, sample, len(parts[0]), choice, validation)
        size = validation.clearly_better_size if is_shaped else None
        return decided if size is None else decided.up_to(size)

    def up_to(self, k: int) -> Self:
        """With at most k columns: those that would be missed most."""
        choice, shorter = self.choice, self.choice.shorter()
        while len(choice.columns) > k and (less := next(shorter, None)):
            choice = less
        validation = (
            self.validation if isinstance(self.validation, str) else self.validation.up_to(k)
        )
        budget = self.decision.model_copy(update={"max_k": max(k, len(self.sample.schema.keep))})
        return replace(self, decision=budget, choice=choice, validation=validation)

    @cached_property
    def model(self) -> Model:
        model, settings = self.choice.model, self.settings
        if isinstance(self.choice, Shaped):
            rows = self.choice.sample.at_most(settings.study_rows, settings.sample_seed)
            model = with_robust_errors(model, self.choice.with_sane_trends(rows))
        return (
            model if isinstance(self.validation, str) else with_ranges(model, self.validation.whole)
        )

    def outcome(
        self, lines: Callable[[], Prepared], habits: Mapping[str, Any], is_main: bool
    ) -> Outcome:
        """`lines` gives the terms that the candidates of a shaped model are listed by."""
        settings, choice = self.settings, self.choice
        model = self.model.spelled(settings.read, habits)
        if isinstance(choice, Plain):
            first = choice.before_refit or choice
            candidates, weights = alone(first.prepared), plain_weights(choice)
            candidates["kept"] = candidates.index.isin(first.pick.terms)
            chosen, facts = _of_plain(first) | first.pick.score, _of_plain(choice)
        else:
            candidates, weights = alone(lines()), shaped_weights(model, self.sample.distinct())
            candidates["kept"] = candidates["column"].isin(choice.columns)
            facts = _of_shaped(model)
            chosen = facts | {"measure": "evidence", "score": None}
        if isinstance(self.validation, str):
            scores: dict[str, Any] = {"left_out": self.validation}
        else:
            scores = scores_of(self.validation.whole, model, settings)
        facts |= {
            "rule": self.decision.rule,
            "rows": len(self.sample),
            "fit_rows": self.fit_rows,
            "link": model.link.name,
            "intercept": model.intercept,
            "wild": [wild._asdict() for wild in wild_values(self.sample, model, choice.tames)]
            if isinstance(choice, Shaped)
            else [],
            "priced_alike": _priced_alike(choice),
            "cross_validation": scores,
            "other_groups": other_groups(self.sample, self.decision, settings) if is_main else None,
        }
        return Outcome(
            {"rule": self.decision.rule} | chosen,
            candidates.sort_values("rank"),
            to_json(model),
            weights,
            effects(model, self.sample.distinct()),
            model.formula(),
            _examples(model, settings.examples),
            facts,
        )


def _of_plain(choice: Plain) -> dict[str, Any]:
    pick, preparation = choice.pick, choice.preparation
    return {
        "selector": pick.selector,
        "k": len(pick.blocks),
        "columns": choice.columns,
        "terms": [term.name for term in preparation.terms],
        "noise_kept": sum(column.kind is Kind.NOISE for column in preparation.columns.values()),
        "proven": pick.proven,
    }


def _of_shaped(model: Model) -> dict[str, Any]:
    return {
        "selector": "forward",
        "k": len(model.columns),
        "columns": model.columns,
        "terms": [effect.name for effect in model.effects],
        "noise_kept": sum(source.column.kind is Kind.NOISE for source in model.sources),
        "proven": True,
    }


def _priced_alike(choice: Choice) -> dict[str, dict[str, list[str]]]:
    """For each nominal column: the levels whose term was not kept, and those too rare for one."""
    if not isinstance(choice, Plain):
        return {}
    preparation, found = choice.preparation, {}
    for name, column in preparation.columns.items():
        if column.kind in CATEGORIES:
            own = {term.slot for term in preparation.terms if term.column == name}
            weighted = preparation.weighted[name]
            levels = dict(enumerate(column.levels))
            found[name] = {
                "no_term": [levels.get(slot, "missing") for slot in weighted if slot not in own],
                "rare": [level for slot, level in levels.items() if slot not in weighted],
            }
    return {name: levels for name, levels in found.items() if any(levels.values())}


def _examples(model: Model, examples: list[dict[str, Any]]) -> pd.DataFrame:
    """A column that an example leaves out counts as a gap, and an exposure as 1."""
    given = pd.DataFrame(examples, dtype=object)
    absent = {
        name: 1.0 if name == model.exposure else None
        for name in model.inputs
        if not names.find(name, given.columns)
    }
    try:
        priced = model.predict(given.assign(**absent)) if examples else pd.DataFrame()
    except InputError as error:
        raise InputError(f"examples: {error}") from None
    priced = priced.reindex(columns=PREDICTED)
    given = given.rename(columns={name: f"given_{name}" for name in ["example", *priced]})
    return pd.concat([given, priced], axis=1).rename_axis("example").reset_index()
