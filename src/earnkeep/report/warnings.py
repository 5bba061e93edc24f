"""What a good R² can hide, gravest first, each with its remedy."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from earnkeep import names
from earnkeep.model.ranges import COVERAGE
from earnkeep.words import amount, config_lines, interval, percent, r2

Results = dict[str, Any]
NEARLY_EXACT = 0.999
DOMINANT_SHARE = 0.25  # of the squared error, in one row
CLEAR_BIAS = 0.5  # of the root mean squared error, in one band
RIDGE_MARGIN = 0.01
UNSTEADY = 0.6  # the share of resamples that keep the average kept column
MANY_IDENTICAL = 0.01
MOST_OF_A_KIND = 3


class Beware(NamedTuple):
    text: str
    config: str = ""  # lines that apply the remedy


def warnings(results: Results, lead: dict[str, Any], on_test_rows: bool) -> Iterator[Beware]:
    metrics = results["metrics"]
    rows = "test rows" if on_test_rows else "held-out training rows"
    yield from _leaks(results, lead)
    yield from _advice(results, lead, rows)
    yield from _errors(metrics, lead, rows)
    yield from _ranges(metrics["decisions"]["main"].get("test", {}))
    yield from _thin_evidence(results, on_test_rows)
    yield from _steadiness(metrics)
    for reversal in metrics["verdicts"]["reversals"][:MOST_OF_A_KIND]:
        yield Beware(
            f"The sign of {reversal['column']} reverses beside the others."
            " Read it only as the effect with the other columns held fixed."
        )
    identical, split = (
        metrics["columns"]["identical_rows"],
        results["provenance"]["config"]["split"],
    )
    if identical >= max(MANY_IDENTICAL * metrics["split"]["fit"], 10) and not (
        split["by"] or split["order"]
    ):
        yield Beware(
            f"{identical:,} training rows repeat another exactly. If they are copies, they flatter"
            " the score: list the columns under `split.by` to keep copies together."
        )
    if not metrics["decisions"]["main"]["model"]["proven"]:
        yield Beware("The exact search ran out of budget. Raise `subset_nodes`, or set `max_k`.")


def _leaks(results: Results, lead: dict[str, Any]) -> Iterator[Beware]:
    if leaks := results["metrics"]["verdicts"]["leaks"]:
        yield Beware(
            f"{names.in_words(leaks)} alone {'predicts' if len(leaks) == 1 else 'each predict'} the"
            " target almost perfectly, and may leak it. Drop what is not known beforehand.",
            config_lines({"drop": [*results["provenance"]["config"]["drop"], *leaks[:10]]}),
        )
    elif lead and lead["r2"] > NEARLY_EXACT:
        yield Beware(
            f"The kept columns give {results['metrics']['target']} all but exactly, so it may be"
            " computed from them. Drop what is not known beforehand."
        )


def _advice(results: Results, lead: dict[str, Any], rows: str) -> Iterator[Beware]:
    advice = results["tables"]["advice"].to_dict("records")
    if lead.get("impossible"):
        log = next((piece for piece in advice if piece["finding"] == "log_target"), None)
        text = (
            f"Impossible predictions: {lead['impossible']:,} of {lead['rows']:,} {rows}"
            f" get a negative {results['metrics']['target']}."
        )
        if log:
            advice.remove(log)
            yield Beware(f"{text} {_piece(log)}", log["config"])
        else:
            yield Beware(f"{text} `earnkeep predict` flags such rows; treat them as near zero.")
    for piece in advice[: MOST_OF_A_KIND + 1]:
        yield Beware(_piece(piece), piece["config"])


def _piece(piece: dict[str, Any]) -> str:
    return f"{piece['advice'][:-1]} (R² {r2(piece['gain'], sign=True)})."


def _errors(metrics: Results, lead: dict[str, Any], rows: str) -> Iterator[Beware]:
    if not lead or lead["r2"] > 1 - 1e-9:
        return
    keeps_any = bool(metrics["decisions"]["main"]["model"]["columns"])
    if keeps_any and lead["r2"] <= 0:
        yield Beware(f"On {rows} the model does no better than the mean alone.")
    worst = lead["worst_rows"][0]
    if worst["share_of_error"] > max(DOMINANT_SHARE, 15 / lead["rows"]):
        caution = f" ({worst['caution']})" if worst.get("caution") else ""
        yield Beware(
            f"Data row {worst['row'] + 1:,} makes {percent(worst['share_of_error'])} of the squared"
            f" error: predicted {amount(worst['predicted'])}, actual {amount(worst['actual'])}"
            f"{caution}. Check it for a typing error."
        )
    band = max(lead["bands"], key=lambda band: abs(band["bias"]))
    if keeps_any and abs(band["bias"]) > max(CLEAR_BIAS, 3 / band["rows"] ** 0.5) * lead["rmse"]:
        yield Beware(
            f"Predictions near {amount(band['predicted'])} run {amount(abs(band['bias']))}"
            f" too {'high' if band['bias'] > 0 else 'low'} on average."
        )


def _ranges(test: dict[str, Any]) -> Iterator[Beware]:
    if (held := test.get("coverage")) is None:
        return
    error = (COVERAGE * (1 - COVERAGE) / test["rows"]) ** 0.5
    if held < COVERAGE - max(0.05, 3 * error):
        yield Beware(
            f"The 90% ranges hold only {percent(held)} of the test rows, which differ from the"
            " training rows. Expect larger errors than `low` and `high` suggest."
        )


def _thin_evidence(results: Results, on_test_rows: bool) -> Iterator[Beware]:
    test = results["metrics"]["decisions"]["main"].get("test")
    if test and not on_test_rows and test["r2"] is not None and test["r2"] <= NEARLY_EXACT:
        yield Beware(
            f"With only {names.count(test['rows'], 'test row')}, the test R² of {r2(test['r2'])}"
            f"{interval(test)} is no firm guide. Go by the cross-validated score."
        )
    verdicts = results["tables"]["verdicts"]
    for verdict, text in {
        "unproven": "Left out but unproven, which is not the same as noise: {}.",
        "curved": "Of use only as a curve: {}. Add one under `derived`.",
    }.items():
        if columns := verdicts.loc[verdicts["verdict"] == verdict, "column"].tolist():
            yield Beware(text.format(names.in_words(columns, most=4)))


def _steadiness(metrics: Results) -> Iterator[Beware]:
    facts, ours = metrics["verdicts"], metrics["decisions"]["main"]["model"]["cross_validation"]
    if facts.get("distinct_sets", 0) > 1 and (facts["kept_again"] or 1) < UNSTEADY:
        yield Beware(
            f"The choice is unstable: {facts['resamples']} resamples gave {facts['distinct_sets']}"
            " different sets of columns. Take these as one good set of many."
        )
    ridge = metrics["baselines"].get("ridge", {}).get("r2")
    if not any(n for verdict, n in facts["counts"].items() if verdict not in ("keep", "unused")):
        return
    if (
        ridge is not None
        and ours.get("r2") is not None
        and ridge > max(ours["r2"], 0) + RIDGE_MARGIN
    ):
        yield Beware(
            f"Ridge on every column predicts better: cross-validated R² {r2(ridge)} against"
            f" {r2(ours['r2'])}. If every column is free, predict with ridge.json."
        )
