"""The steps of the workflow: which results of an `Analysis` each makes, and from what.

A step is a rule. Most take less time than their imports, so results share a step unless they
should be cached apart. A step that reads a result or a setting which it does not list here fails,
so nothing can change unnoticed.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from earnkeep import catalogue
from earnkeep.catalogue import Part, Shard
from earnkeep.config import Columns, Dataset, Method
from earnkeep.pipeline.paths import FACTORS, NOISE_FACTORS, PART, Key

COLUMNS, METHOD = tuple(Columns.model_fields), tuple(Method.model_fields)
PREPARATION = ("min_level_rows", "max_levels", "whole_columns", "subset_nodes")
SAMPLING = ("study_rows", "sample_seed", *PREPARATION)
DECIDING = ("read", "examples", "score", "thresholds", *METHOD)
SWEEPING = ("sweep_validation_rows", "split", *SAMPLING)
PARTS = ("rows", "repeats", "repeats_per_job")

TRAINING = ("split_study", "layout", "schema", "training")  # and nothing of the test rows
LADDER = ("ladder", "junk", "noise_bar", "subsets")
SWEEPS = ("k_curve", "noise_cost", "leak")
# The studies whose figures are drawn together. All others are those of the answer.
LESSON_FIGURES = {"ladder": LADDER, "sweep": SWEEPS}


class Step(NamedTuple):
    name: str
    makes: list[Key]
    reads: list[Key]
    settings: Sequence[str]
    is_local: bool = False  # too short to be worth a place in a cluster's queue
    threads: int = 1
    priority: int = 0

    @property
    def in_parts(self) -> bool:
        return PART in self.makes[0]


def steps(dataset: Dataset, table_bytes: float = 0) -> list[Step]:
    """Each comes after those whose results it reads."""
    count = math.ceil(table_bytes / 1e6 / dataset.megabytes_per_job)
    # A pass that is not cut is made by the job that needs it.
    shards = [Shard(number, count) for number in range(1, count + 1) if count > 1]
    computing = [*_table(dataset), *_answer(dataset, shards), *_lessons(dataset, shards)]
    return [*computing, *_figures(dataset), _report(dataset)]


def _table(dataset: Dataset) -> Iterator[Step]:
    source = _keys("synthetic") if dataset.synthetic else []
    if source:
        yield Step("synthetic", source, [], ["synthetic"], is_local=True)
    rows = _keys("habits", "remarks", "target", "test_layout", "test_sample", "columns_study")
    reading = ["target", "read", *COLUMNS]
    yield Step("table", _keys(*TRAINING) + rows, source, reading, threads=2, priority=5)
    yield Step("checksum", _keys("checksum"), source, [], is_local=True, priority=2)
    noise = ["noise.columns", "noise.seed"]
    yield Step("noise", _keys("noise"), _keys("split_study"), noise, priority=3)


def _factoring(kind: str, shards: list[Shard], reads: list[Key]) -> list[Step]:
    return [
        Step(
            f"{kind}_{s.number}",
            [("shard", kind, str(s))],
            reads,
            ["split", *PREPARATION],
            priority=3,
        )
        for s in shards
    ]


def _answer(dataset: Dataset, shards: list[Shard]) -> Iterator[Step]:
    decisions = catalogue.decisions(dataset)
    others = [name for name in dataset.decisions if name != "main"]
    noise = {name: _keys("noise") if d.noise else [] for name, d in dataset.decisions.items()}
    # These share the choice of `main` and its folds, which are not saved.
    of_main: list[Key] = [("decision", name) for name in decisions if name not in others]
    yield Step(
        "answer",
        of_main + _studies("verdicts", "shortlist", "advice"),
        _keys(*TRAINING, "habits") + noise["main"],
        ["decisions.main", "resamples", *DECIDING],
        priority=4,
    )
    for name in others:
        reads = _keys(*TRAINING, "habits") + noise[name]
        yield Step(f"decide_{name}", [("decision", name)], reads, [f"decisions.{name}", *DECIDING])
    yield from (factoring := _factoring(FACTORS, shards, _keys(*TRAINING)))
    yield Step(
        "studies",
        _keys("baselines") + _studies("scores", "twins"),
        _keys(*TRAINING, "habits") + [step.makes[0] for step in factoring],
        ["read", "score", "twins", "halves", "thresholds.twin", *METHOD],
        priority=4,  # `score` waits for it
    )
    scored: list[Key] = [("scored", name) for name in decisions if dataset.split.test]
    reads = _keys(*TRAINING, "test_sample", "test_layout", "baselines") + max(noise.values())
    yield Step(
        "score",
        scored + _studies("decisions"),
        reads + [("decision", name) for name in decisions],
        ["decisions", "score", *METHOD],
        priority=4,
    )
    if dataset.offers:
        offering = ["offers", "decisions.main", "noise.seed", *SWEEPING, *METHOD]
        yield Step("offers_part", [("offers_part", PART)], _keys(*TRAINING), offering)
        parts = _keys("split_study") + _parts("offers_part", dataset)
        yield Step("offers", _studies("offers"), parts, ["offers", *PARTS], is_local=True)


def _lessons(dataset: Dataset, shards: list[Shard]) -> Iterator[Step]:
    if dataset.ladder:
        settings = ["ladder", "junk", "noise_bar", *SAMPLING]
        yield Step("ladder", _studies(*LADDER), _keys(*TRAINING), settings)
    sweeping = ["selectors", "curve_terms", "base", "noise.counts", "leak", *SWEEPING]
    reads = _keys(*TRAINING, "noise")
    yield Step("sweep_part", [("sweep_part", PART)], reads, sweeping, priority=3)
    if shards and "all" in dataset.rows:  # Snakemake prefers the rule without wildcards
        yield from (factoring := _factoring(NOISE_FACTORS, shards, reads))
        whole, factors = ("sweep_part", str(Part(None, range(1)))), [s.makes[0] for s in factoring]
        yield Step("sweep_all", [whole], reads + factors, sweeping, priority=3)
    parts = _keys("noise") + _parts("sweep_part", dataset)
    gathering = ["noise.tolerable_cost", *PARTS]
    yield Step("sweeps", _studies(*SWEEPS), parts, gathering, is_local=True, priority=3)


def _figures(dataset: Dataset) -> Iterator[Step]:
    group_of = {study: group for group, studies in LESSON_FIGURES.items() for study in studies}
    groups: dict[str, dict[str, catalogue.Figure]] = {}
    for name in catalogue.figures(dataset):
        figure = catalogue.FIGURES[name]
        groups.setdefault(group_of.get(figure.study, "answer"), {})[name] = figure
    for group, figures in groups.items():
        reads = _keys("target") + _studies(*dict.fromkeys(f.study for f in figures.values()))
        if any(figure.needs_test_rows for figure in figures.values()):
            reads.append(("scored", "main"))
        if any(figure.needs_effects for figure in figures.values()):
            reads.append(("decision", "main"))
        makes: list[Key] = [("figure", f, t) for f in figures for t in dataset.figures.themes]
        labels = ["transform", "synthetic"]
        yield Step(f"{group}_figures", makes, reads, labels, is_local=True, priority=2)


def _report(dataset: Dataset) -> Step:
    studies = [name for name in catalogue.studies(dataset) if name not in catalogue.WARNINGS]
    reads = _keys("baselines", "checksum", "remarks", "target", "test_layout") + _studies(*studies)
    reads += [("decision", name) for name in catalogue.decisions(dataset)]
    reads += [("figure", f, t) for f in catalogue.figures(dataset) for t in dataset.figures.themes]
    makes = _studies(*catalogue.WARNINGS) + _keys("metrics", "summary", "provenance", "page")
    return Step("report", makes, reads, list(Dataset.model_fields), is_local=True)


def _keys(*names: str) -> list[Key]:
    return [(name,) for name in names]


def _studies(*names: str) -> list[Key]:
    return [(f"{name}_study",) for name in names]


def _parts(name: str, dataset: Dataset) -> list[Key]:
    return [(name, str(part)) for part in catalogue.parts(dataset)]
