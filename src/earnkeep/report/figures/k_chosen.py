"""The best size of model, by the number of fit rows."""

import numpy as np
import pandas as pd

from earnkeep.names import count, in_words
from earnkeep.report.figures import sweeps
from earnkeep.report.figures.scales import log_span, span
from earnkeep.report.figures.sheet import Results, Sheet
from earnkeep.report.figures.tile import Measure

DODGE = 0.016  # of the axis


def k_chosen(sheet: Sheet, results: Results) -> None:
    chosen = results["k_chosen"]
    if chosen["r2_validation"].isna().all():
        sheet.leave_out(sweeps.NO_SCORE)
        return
    one_count = chosen["rows"].nunique() == 1
    sheet.headline(
        _effect_of_noise(chosen) if one_count else _effect_of_rows(chosen),
        f"The best k is the smallest with the highest validation {sheet.score} for {sheet.fitted},",
        "to three decimals.",
        sweeps.K_MEANS,
        sweeps.about_repeats(chosen),
    )
    (_by_selector if one_count else _by_rows)(sheet, chosen)


def _by_rows(sheet: Sheet, chosen: pd.DataFrame) -> None:
    styles = sweeps.selector_styles(chosen["selector"], sheet.theme)
    sheet.key(styles)
    sizes = sweeps.with_band(chosen, "k")
    log = sweeps.needs_log(chosen["k_high"])
    cases = dict(list(chosen.groupby("noise_columns")))
    charts = sheet.charts(
        *(
            (f"Best k{' (log)' * log}, {sweeps.about_noise(noise)}", "Fit rows (log scale)")
            for noise in cases
        )
    )
    for chart, case in zip(charts, cases.values(), strict=True):
        chart.y_axis(log_span(1, sizes) if log else (0, span(0, sizes)[1]), log, whole=True)
        chart.x_counts(chosen["rows"], log=True)
        for selector, line in _dodged(case).groupby("selector", sort=False):
            sweeps.median_and_band(
                chart,
                line,
                "rows",
                "k",
                **styles[selector],
                markersize=4.5,
                opacity=sweeps.band_opacity(len(styles)),
            )


def _dodged(case: pd.DataFrame) -> pd.DataFrame:
    """Selectors often agree, so each is moved a little along the log axis to stay in sight."""
    order = pd.factorize(case["selector"])[0]
    reach = case["rows"].max() / case["rows"].min()
    return case.assign(rows=case["rows"] * reach ** (DODGE * (order - order.max() / 2)))


def _by_selector(sheet: Sheet, chosen: pd.DataFrame) -> None:
    [strip] = sheet.table(
        list(chosen["selector"]),
        Measure("Best k", [sweeps.median_k(k) for k in chosen["k"]]),
        groups=[sweeps.about_noise(noise).capitalize() for noise in chosen["noise_columns"]],
    )
    strip.x_axis(span(0, chosen["k_high"], pad=0.03), whole=True)
    strip.stems(0, chosen["k"], sheet.theme.grey)
    strip.intervals(chosen["k_low"], chosen["k_high"], sheet.theme.blue)
    strip.dots(chosen["k"], sheet.theme.blue)


def _effect_of_rows(chosen: pd.DataFrame) -> str:
    plain = chosen[chosen["noise_columns"] == chosen["noise_columns"].min()]
    start = f"From {plain['rows'].min():,} rows to {plain['rows'].max():,}"
    return f"{start}, the best k {_changes(plain.sort_values('rows', kind='stable'))}"


def _effect_of_noise(chosen: pd.DataFrame) -> str:
    rows, noise = count(chosen["rows"].iloc[0], "row"), chosen["noise_columns"].max()
    if chosen["noise_columns"].nunique() == 1:
        low, high = (sweeps.median_k(k) for k in (chosen["k"].min(), chosen["k"].max()))
        return f"On {rows}, the best k is {low if low == high else f'from {low} to {high}'}"
    ordered = chosen.sort_values("noise_columns", kind="stable")
    return f"On {rows}, {sweeps.about_noise(noise)} on offer, the best k {_changes(ordered)}"


def _changes(ordered: pd.DataFrame) -> str:
    """How k differs between each selector's first row and its last."""
    ends = ordered.groupby("selector", sort=False)["k"].agg(["first", "last"])
    verbs = np.sign(ends["last"] - ends["first"]).map(
        {1: "rises", 0: "stays the same", -1: "falls"}
    )
    if len(ends) > 1 and ends["first"].equals(ends["last"]):
        return "stays the same for every selector"
    if len(ends) > 2:
        tally = verbs.value_counts().items()
        return in_words(f"{verb} for {count(number, 'selector')}" for verb, number in tally)
    ends = ends.map(sweeps.median_k)
    return in_words(
        f"stays at {last} for {selector}"
        if first == last
        else f"{verbs[selector]} from {first} to {last} for {selector}"
        for selector, first, last in ends.itertuples()
    )
