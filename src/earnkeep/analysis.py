"""One table, one target, one set of settings, and every result that follows from them.

This is the only place where the analysis is wired. The imports are lazy, so that a job of the
workflow loads only what its results call, and is run again only when that code changes.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial, wraps
from os import PathLike
from pathlib import Path
from typing import Any

lazy import numpy as np
lazy import pandas as pd

from earnkeep import catalogue
from earnkeep.catalogue import Part, Shard
from earnkeep.config import Dataset, validated
from earnkeep.errors import InputError
from earnkeep.study import Study, plain
lazy from earnkeep.answer.advice import advice
lazy from earnkeep.answer.baselines import Baselines, baseline_scores, baselines
lazy from earnkeep.answer.columns import columns
lazy from earnkeep.answer.decision import Decided, Outcome
lazy from earnkeep.answer.decisions import decisions
lazy from earnkeep.answer.findings import Finding
lazy from earnkeep.answer.offers import offers, offers_part
lazy from earnkeep.answer.score import Scored, score
lazy from earnkeep.answer.shortlist import shortlist
lazy from earnkeep.answer.verdicts import verdicts
lazy from earnkeep.answer.warnings import Checks, of_remarks
lazy from earnkeep.data.intake import Intake, take_in
lazy from earnkeep.data.listings import listings
lazy from earnkeep.data.noise import noise_blocks, noise_lines
lazy from earnkeep.data.sample import Line, Sample, encoded
lazy from earnkeep.data.schema import Schema
lazy from earnkeep.data.studied import studied
lazy from earnkeep.data.target import Target
lazy from earnkeep.lessons.base import base
lazy from earnkeep.lessons.junk import junk
lazy from earnkeep.lessons.k_curve import k_curve
lazy from earnkeep.lessons.ladder import ladder
lazy from earnkeep.lessons.leak import leak
lazy from earnkeep.lessons.noise_bar import noise_bar
lazy from earnkeep.lessons.noise_cost import noise_cost
lazy from earnkeep.lessons.scores import scores
lazy from earnkeep.lessons.subsets import subsets
lazy from earnkeep.lessons.sweeps import row_sets, sweep_part
lazy from earnkeep.lessons.twins import twins
lazy from earnkeep.linear.threads import one_thread
lazy from earnkeep.model.fitted import Model
lazy from earnkeep.model.saved import from_json
lazy from earnkeep.provenance import provenance, sha256
lazy from earnkeep.report.answer import Answer
lazy from earnkeep.report.figures import draw
lazy from earnkeep.report.page import first_screen, page
lazy from earnkeep.report.subject import Subject
lazy from earnkeep.report.summary import summary
lazy from earnkeep.report.warnings import warnings
lazy from earnkeep.scratch import Scratch
lazy from earnkeep.selection.factors import NO_FACTORS, Block, Factors, factored, is_worth_factoring
lazy from earnkeep.selection.prepared import Prepared


def analyze(table: Any, target: str, **settings: Any) -> Analysis:
    """Which columns of `table` earn their keep in predicting `target`.

    `table` is the path of a file, or a table of pandas, polars or Arrow. The settings are those
    of a dataset in the config. Nothing is computed until a result is asked for.
    """
    is_file = isinstance(table, str | PathLike)
    source = Path(table).expanduser() if is_file else table
    given = settings | {"target": target, "path": str(table) if is_file else ""}
    return Analysis(source, validated(Dataset, given), source.stem if is_file else "table")


def once[T](method: Callable[..., T]) -> Callable[..., T]:
    """A result that is obtained once for each of its arguments."""

    @wraps(method)
    def recall(self: Analysis, *arguments: Any) -> T:
        if (key := (method.__name__, *arguments)) not in self._known:
            self._known[key] = self._obtain(key, partial(method, self, *arguments))
        return self._known[key]

    return recall


def result[T](method: Callable[[Any], T]) -> cached_property[T]:
    return cached_property(once(method))


class Analysis:
    """What `analyze` returns. Tables are DataFrames, as the workflow's files of those names."""

    def __init__(self, source: Any, settings: Dataset, name: str) -> None:
        self.source, self.settings, self.name = source, settings, name
        self._known: dict[tuple[Any, ...], Any] = {}

    def _obtain[T](self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        """The workflow replaces this, to load what an earlier job has saved."""
        with one_thread():
            return compute()

    # The answer

    @property
    def verdicts(self) -> pd.DataFrame:
        return self.verdicts_study.tables["verdicts"]

    @property
    def shortlist(self) -> pd.DataFrame:
        return self.shortlist_study.tables["shortlist"]

    @property
    def advice(self) -> pd.DataFrame:
        return self.advice_study.tables["advice"]

    @property
    def offers(self) -> pd.DataFrame:
        return self.offers_study.tables["offers"]

    @property
    def effects(self) -> pd.DataFrame:
        return self.decision("main").effects

    @property
    def warnings(self) -> pd.DataFrame:
        """As warnings.csv. Those that rest on the test rows are in `test_warnings`."""
        return self.warnings_study.tables["warnings"]

    @property
    def test_warnings(self) -> pd.DataFrame:
        return self.test_warnings_study.tables["test_warnings"]

    @property
    def kept(self) -> list[str]:
        return self.decision("main").facts["columns"]

    @result
    def model(self) -> Model:
        return from_json(self.decision("main").model)

    @property
    def score(self) -> dict[str, Any]:
        return plain(self.scored("main").test)

    def study(self, name: str) -> Study:
        """The tables and facts of one of `catalogue.STUDIES`, such as "twins"."""
        return getattr(self, f"{name}_study")

    def report(self, path: str | PathLike[str]) -> None:
        """Write report.html. This runs every study."""
        Path(path).write_text(self.page, encoding="utf-8")

    def _repr_html_(self) -> str:
        return first_screen(self.answer)

    # The rows

    @result
    def synthetic(self) -> pd.DataFrame:
        return listings(**self.settings.model_dump(include={"synthetic"})["synthetic"])

    @result
    def intake(self) -> Intake:
        return take_in(self.source, self.settings)

    @result
    def split_study(self) -> Study:
        return Study({"splits": self.intake.parts.table()}, self.intake.parts.counts())

    @result
    def habits(self) -> dict[str, Any]:
        return self.intake.habits

    @result
    def remarks(self) -> list[Any]:
        return plain(self.intake.remarks)

    @result
    def target(self) -> Target:
        return self.intake.parts.target

    @result
    def layout(self) -> pd.DataFrame:
        return self.intake.parts.training

    @result
    def test_layout(self) -> pd.DataFrame:
        return self.intake.parts.test

    @result
    def frame(self) -> pd.DataFrame:
        """The training rows, as they were read."""
        return self.intake.table.loc[self.layout.index]

    @result
    def test(self) -> pd.DataFrame:
        """The test rows, as they were read."""
        return self.intake.table.loc[self.test_layout.index]

    @result
    def _columns(self) -> tuple[Schema, pd.DataFrame, dict[str, Any]]:
        return columns(self.intake.rows(self.layout), self.target, self.settings, self.layout)

    @result
    def schema(self) -> Schema:
        return self._columns[0]

    @result
    def columns_study(self) -> Study:
        return Study({"columns": self._columns[1]}, self._columns[2])

    @result
    def training(self) -> Sample:
        return self._sample(self.layout)

    @result
    def test_sample(self) -> Sample:
        """Only the scores may ask for this."""
        return self._sample(self.test_layout)

    def encoded(self, layout: pd.DataFrame) -> Iterable[np.ndarray]:
        return encoded(self.intake.rows(layout), self.schema)

    def _sample(self, layout: pd.DataFrame) -> Sample:
        return Sample.of_lines(map(Scratch().keep, self.encoded(layout)), self.schema, layout)

    def noise_blocks(self) -> Iterable[np.ndarray]:
        noise = self.settings.noise
        return noise_blocks(self.split_study.facts["rows"], noise.columns, noise.seed)

    def noise(self, layout: pd.DataFrame) -> Sequence[Line]:
        """Each noise column, for the rows of `layout`."""
        rows = layout["noise_row"].to_numpy()
        return noise_lines(self.noise_blocks(), self.settings.noise.columns, rows)

    @result
    def with_noise(self) -> Sample:
        return self.training.with_noise(self.noise(self.layout))

    def factored(self, with_noise: bool, shard: Shard) -> list[Block]:
        """A share of the one pass over a tall table: for the sweeps, or else for the others."""
        if not is_worth_factoring(rows := self.with_noise if with_noise else self.training):
            return []
        sets = (
            self._swept_rows()
            if with_noise
            else {"fit": rows.fit_rows(), "distinct": rows.distinct()}
        )
        return list(factored(rows, sets, shard, self.settings))

    def _swept_rows(self) -> dict[str, Sample]:
        return row_sets(self.training, self.settings)

    @once
    def factors(self, with_noise: bool) -> Factors:
        return Factors(self.factored(with_noise, Shard()))

    # Choosing models, and judging them

    @once
    def decided(self, name: str) -> Decided:
        if (chosen := self.settings.decisions.get(name)) is None:
            if name != catalogue.SHORTLIST:
                raise InputError(f"there is no decision {name!r}")
            main = self.decided("main")
            return main.up_to(len(self.shortlist_study.facts.get("columns", main.choice.columns)))
        training = self.with_noise if chosen.noise else self.training
        return Decided.of(training, chosen, self.settings, is_main=name == "main")

    @once
    def lines(self, with_noise: bool) -> Prepared:
        """The candidates as straight lines and levels, on at most `study_rows` rows."""
        rows = self.with_noise if with_noise else self.training
        return Prepared.of(studied(rows.distinct(), self.settings), self.settings)

    @once
    def decision(self, name: str) -> Outcome:
        decided = self.decided(name)
        lines = partial(self.lines, decided.decision.noise)
        return decided.outcome(lines, self.habits, is_main=name == "main")

    @result
    def baselines(self) -> Baselines:
        return baselines(self.training, self.settings, self.habits, self.factors(False))

    @result
    def baseline_scores(self) -> dict[str, Any]:
        return baseline_scores(
            self.baselines.models, self.training, self.test_sample, self.settings
        )

    @once
    def scored(self, name: str) -> Scored:
        if not self.settings.split.test:
            raise InputError("there is no test score, since `split.test` is 0")
        rows, model = self.test_sample, from_json(self.decision(name).model)
        if self.decision(name).facts["noise_kept"]:
            rows = rows.with_noise(self.noise(self.test_layout))
        return score(model, rows, self.baseline_scores, self.settings.score)

    @result
    def decisions_study(self) -> Study:
        facts = {name: self._about(name) for name in catalogue.decisions(self.settings)}
        return Study({"decisions_test": decisions(facts)}, facts)

    def _about(self, name: str) -> dict[str, Any]:
        facts = {"model": self.decision(name).facts, "choice": self.decision(name).choice}
        return plain(facts | ({"test": self.scored(name).test} if self.settings.split.test else {}))

    @result
    def verdicts_study(self) -> Study:
        return verdicts(self.decided("main"), self.lines(False))

    @result
    def shortlist_study(self) -> Study:
        return shortlist(self.decided("main"), self.settings.thresholds.shortlist)

    @result
    def advice_study(self) -> Study:
        return advice(self.decided("main"))

    @once
    def offers_part(self, part: Part) -> dict[str, Study]:
        if beyond := self._beyond(part):
            return {"offers": beyond}
        return {"offers": offers_part(self.training, part, self.settings)}

    @result
    def offers_study(self) -> Study:
        return offers(self._parts(self.offers_part, "offers") if self.settings.offers else [])

    # The lessons

    @result
    def ladder_study(self) -> Study:
        return ladder(self.training, self.settings)

    @result
    def junk_study(self) -> Study:
        return junk(self.training, self.settings)

    @result
    def noise_bar_study(self) -> Study:
        return noise_bar(self.training, self.settings)

    @result
    def subsets_study(self) -> Study:
        return subsets(self.training, self.settings)

    @result
    def scores_study(self) -> Study:
        return scores(self.training, self.settings, self.factors(False))

    @result
    def twins_study(self) -> Study:
        return twins(self.training, self.settings)

    @result
    def base(self) -> list[str]:
        return base(self.training, self.settings)

    @once
    def sweep_part(self, part: Part) -> dict[str, Study]:
        if beyond := self._beyond(part):
            return dict.fromkeys(["k_curve", "noise_cost", "leak"], beyond)
        factors = NO_FACTORS if part.rows else self.factors(True)
        found = sweep_part(self.with_noise, part, self.base, self.settings, factors)
        found["noise_cost"].facts["base"] = self.base
        return found

    @result
    def k_curve_study(self) -> Study:
        return k_curve(self._parts(self.sweep_part, "k_curve"))

    @result
    def noise_cost_study(self) -> Study:
        parts = self._parts(self.sweep_part, "noise_cost")
        chosen = max((part.facts.get("base", []) for part in parts), key=len)
        return noise_cost(parts, chosen, self.settings.noise.tolerable_cost)

    @result
    def leak_study(self) -> Study:
        return leak(self._parts(self.sweep_part, "leak"))

    def _beyond(self, part: Part) -> Study | None:
        """Most row counts are above a small table's, and to say so takes no imports."""
        if part.rows and part.rows > (rows := self.split_study.facts["fit"]):
            return Study({}, {"left_out": f"row counts above the {rows:,} fit rows that there are"})
        return None

    def _parts(self, sweep: Callable[[Part], dict[str, Study]], name: str) -> list[Study]:
        return [sweep(part)[name] for part in catalogue.parts(self.settings)]

    # Showing the results

    @result
    def subject(self) -> Subject:
        settings = self.settings
        return Subject.of(self.name, self.target, settings.transform, bool(settings.synthetic))

    @result
    def checks(self) -> Checks:
        studies = self.split_study, self.columns_study, self.verdicts_study
        facts = [*(study.facts for study in studies), self.baselines.facts]
        return Checks(self.settings, *plain([*facts, self.decision("main").facts]))

    @result
    def warnings_study(self) -> Study:
        return self._warned("warnings", self.checks.on_training(self.verdicts, self.advice))

    @result
    def test_warnings_study(self) -> Study:
        test = self.decisions_study.facts["main"].get("test", {})
        return self._warned("test_warnings", self.checks.on_test(test))

    def _warned(self, name: str, findings: Iterable[Finding]) -> Study:
        remarks = of_remarks(self.remarks, self.test_layout.index, name == "test_warnings")
        return warnings(name, [*findings, *remarks], self.subject)

    @once
    def figure(self, name: str, theme: str) -> dict[str, bytes]:
        """One of `catalogue.FIGURES`, as "png" and "svg"."""
        return draw(catalogue.FIGURES[name].module, name, self.subject, self.behind(name), theme)

    def behind(self, figure: str) -> dict[str, Any]:
        """What a figure is drawn from."""
        entry = catalogue.FIGURES[figure]
        study = self.study(entry.study)
        results = {**study.tables, "facts": plain(study.facts)}
        if entry.needs_test_rows:
            predictions = self.scored("main").test_shown
            return results | {"test": self.score, "test_predictions": predictions}
        if entry.needs_effects:
            return results | {"effects": self.effects, "shortlist": self.shortlist}
        return results

    @result
    def metrics(self) -> dict[str, Any]:
        facts = self.settings.model_dump(include={"target", "transform", "synthetic"})
        facts |= {name: self.study(name).facts for name in catalogue.studies(self.settings)}
        return plain(facts | {"baselines": self.baselines.facts})

    @result
    def provenance(self) -> dict[str, Any]:
        table = self.source if isinstance(self.source, Path) else None
        return provenance(self.settings, table, self.checksum if table else None)

    @result
    def checksum(self) -> str:
        return sha256(self.source)

    @result
    def answer(self) -> Answer:
        """The first screen, which needs none of the lessons."""
        studies = catalogue.ANSWER.intersection(catalogue.studies(self.settings))
        facts = {name: self.study(name).facts for name in studies}
        facts = plain(facts | {"baselines": self.baselines.facts})
        gains = self.offers.to_dict("records") if self.settings.offers else []
        return Answer.of(self.subject, self.settings, facts, [*self.shortlist["column"]], gains)

    @result
    def summary(self) -> str:
        return summary(self.answer)

    @result
    def page(self) -> str:
        settings = self.settings
        theme = max(settings.figures.themes)  # light, if there is
        tables = (self.study(name).tables for name in catalogue.studies(settings))
        return page(
            self.answer,
            metrics=self.metrics,
            provenance=self.provenance,
            tables={name: of[name] for of in tables for name in of if name in catalogue.SHOWN},
            examples={name: self.decision(name).examples for name in settings.decisions},
            figures={name: self.figure(name, theme)["svg"] for name in catalogue.figures(settings)},
            formula=self.decision("main").formula,
        )
