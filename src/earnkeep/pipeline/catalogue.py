"""Which studies and figures a dataset gets, and the files behind each.

A mapping of inputs has keys such as `facts/junk`, which `Job.read_all` turns into nested dicts.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from earnkeep.config import Dataset

PACKAGE = Path(__file__).resolve().parents[1]
TEMPLATES = sorted((PACKAGE / "report/templates").glob("*.*"))


class Study(NamedTuple):
    tables: str
    needs: str | None = None  # the setting without which it is not run


class Figure(NamedTuple):
    study: str
    module: str  # in earnkeep.report.figures; its function has the figure's name
    caption: str
    files: tuple[str, ...] = ()  # by default, its study's tables and facts
    needs_test_rows: bool = False


STUDIES = {
    "columns": Study("splits columns"),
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
    "k_curve": Figure("k_curve", "k_curve", "Validation R² of the model of each size."),
    "k_chosen": Figure("k_curve", "k_chosen", "The best size, by the number of fit rows."),
    "noise_cost": Figure("noise_cost", "noise_cost", "What noise columns cost, by fit rows."),
    "leak": Figure("leak", "leak", "Validation R² when selection precedes the split."),
    "offers": Figure("offers", "offers", "What each offered block adds on held-out rows."),
    "verdicts": Figure("verdicts", "verdicts", "What each column adds, against the noise bar."),
    "shortlist": Figure("shortlist", "shortlist", "Cross-validated R² of the first kept columns."),
    "test_scores": Figure(
        "decisions",
        "scores_on_test",
        "Each decision and baseline on the test rows, with 95% intervals.",
        ("decisions_test.csv", "decisions/main/test.json"),
        needs_test_rows=True,
    ),
    "test_predictions": Figure(
        "decisions",
        "predictions_on_test",
        "The main model's predictions for the test rows.",
        ("decisions/main/test_predictions.csv", "decisions/main/test.json"),
        needs_test_rows=True,
    ),
}
DECISION_FILES = ("choice.json", "candidates.csv", "model.json", "weights.csv", "examples.csv")
TEST_FILES = ("test.json", "test_predictions.csv")


def everything(name: str, dataset: Dataset) -> list[str]:
    top = [
        "noise.parquet",
        "ridge.json",
        "metrics.json",
        "provenance.json",
        "report.html",
        "work/test_summary.txt",
    ]
    studies = [path for study in STUDIES for path in study_files(study, name, dataset)]
    return [*studies, *(f"results/{name}/{file}" for file in top)]


def study_files(study: str, name: str, dataset: Dataset) -> list[str]:
    if study not in _studies(dataset):
        return []
    results = [f"{table}.csv" for table in STUDIES[study].tables.split()]
    if study == "decisions":
        each = DECISION_FILES + (TEST_FILES if dataset.split.test else ())
        results += [
            f"decisions/{decision}/{file}" for decision in dataset.decisions for file in each
        ]
    return [f"results/{name}/{file}" for file in results] + [
        f"figures/{name}/{figure}{_suffix(theme)}.{format}"
        for figure in _figures(dataset)
        if FIGURES[figure].study == study
        for theme in dataset.figures.themes
        for format in ("png", "svg")
    ]


def figure_files(wildcards: Any) -> dict[str, str]:
    figure, folder = FIGURES[wildcards.figure], f"results/{wildcards.dataset}"
    if figure.files:
        return {Path(file).stem: f"{folder}/{file}" for file in figure.files}
    tables = {table: f"{folder}/{table}.csv" for table in STUDIES[figure.study].tables.split()}
    return tables | {"facts": f"{folder}/work/facts/{figure.study}.json"}


def decision_files(name: str, dataset: Dataset) -> dict[str, str]:
    found = {}
    for decision in dataset.decisions:
        found[f"{decision}/model"] = f"results/{name}/work/facts/decisions/{decision}.json"
        found[f"{decision}/choice"] = f"results/{name}/decisions/{decision}/choice.json"
        if dataset.split.test:
            found[f"{decision}/test"] = f"results/{name}/decisions/{decision}/test.json"
    return found


def fact_files(name: str, dataset: Dataset) -> dict[str, str]:
    studies = [
        "split",
        *(study for study in _studies(dataset) if study != "decisions"),
        "baselines",
    ]
    facts = {study: f"results/{name}/work/facts/{study}.json" for study in studies}
    return facts | {f"decisions/{key}": path for key, path in decision_files(name, dataset).items()}


def report_files(name: str, dataset: Dataset) -> dict[str, str]:
    folder, theme = f"results/{name}", _suffix(max(dataset.figures.themes))  # light, if there is
    shown = (
        "columns",
        "verdicts",
        "advice",
        "twins",
        "twin_pairs",
        "offers",
        "ladder",
        "decisions_test",
    )
    tables = {table for study in _studies(dataset) for table in STUDIES[study].tables.split()}
    return (
        {file: f"{folder}/{file}.json" for file in ("metrics", "provenance")}
        | {f"tables/{t}": f"{folder}/{t}.csv" for t in shown if t in tables}
        | {"tables/weights": f"{folder}/decisions/main/weights.csv"}
        | {f"examples/{d}": f"{folder}/decisions/{d}/examples.csv" for d in dataset.decisions}
        | {f"figures/{f}": f"figures/{name}/{f}{theme}.svg" for f in _figures(dataset)}
    )


def captions(name: str) -> dict[str, Any]:
    return {"captions": {figure: entry.caption for figure, entry in FIGURES.items()}}


def _studies(dataset: Dataset) -> list[str]:
    return [
        name for name, study in STUDIES.items() if not study.needs or getattr(dataset, study.needs)
    ]


def _figures(dataset: Dataset) -> Iterator[str]:
    studies = _studies(dataset)
    for name, figure in FIGURES.items():
        if figure.study in studies and (dataset.split.test or not figure.needs_test_rows):
            yield name


def _suffix(theme: str) -> str:
    return "" if theme == "light" else f"_{theme}"
