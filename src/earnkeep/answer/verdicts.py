"""A verdict on every column, with its reason in one sentence."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from earnkeep import names
from earnkeep.answer.evidence import EXACT, effects, evidence, spline_gains
from earnkeep.answer.stability import stability
from earnkeep.config import Decision, Settings, Thresholds
from earnkeep.data.column import USABLE, Column
from earnkeep.data.sample import Sample
from earnkeep.selection.prepared import Prepared
from earnkeep.study import Study, study
from earnkeep.words import amount, percent, r2

VERDICTS = ["keep", "curved", "unproven", "twin", "covered", "noise", "unused"]
SLIGHT = 0.05  # a column that could add more than this is never said to add nothing


@study(
    verdicts="column verdict reason twin_of gain gain_high noise_bar r2_alone selected_share"
    " sign_share vif flags swaps_with note"
)
def verdicts(training: Sample, kept: list[str], main: Decision, settings: Settings) -> Study:
    """`kept` are the columns in the model of the decision `main`."""
    table, facts = _gather(training, kept, main, settings)
    offered, rows = set(training.schema.candidates), list[dict[str, Any]]()
    for column in training.schema.columns:
        if column.name not in table.index:
            if column.name in offered or column.name not in training.schema.derived:
                reason = _why_unused(column, training, settings)
                rows.append({"column": column.name, "verdict": "unused", "reason": reason})
            continue
        found = table.loc[column.name].to_dict()
        if column.name in kept:
            verdict, reason = "keep", _why_kept(found, column.name in training.schema.keep)
        else:
            verdict, reason = _judge(found, settings.thresholds)
        callouts = dict(_callouts(found, column.name in kept, len(training), settings.thresholds))
        rows.append(
            found
            | {
                "column": column.name,
                "verdict": verdict,
                "reason": reason,
                "twin_of": names.join(found["twins"]),
                "swaps_with": names.join(found["swaps"]),
                "flags": names.join(callouts),
                "note": " ".join(callouts.values()),
                "callouts": callouts,
            }
        )
    rows.sort(key=lambda row: (VERDICTS.index(row["verdict"]), -round(row.get("gain", 0), 12)))
    facts["counts"] = {name: sum(row["verdict"] == name for row in rows) for name in VERDICTS}
    facts["callouts"] = [
        {"column": row["column"], "flag": flag, "text": text}
        for row in rows
        for flag, text in row.get("callouts", {}).items()
    ]
    return Study({"verdicts": rows}, facts)


def _gather(
    training: Sample, kept: list[str], main: Decision, settings: Settings
) -> tuple[pd.DataFrame, dict[str, Any]]:
    def blocks_of(prepared: Prepared, columns: Any) -> list[int]:
        return np.flatnonzero(np.isin(prepared.columns, list(columns))).tolist()

    whole = Prepared.of(training, settings)
    if not whole.columns:
        return pd.DataFrame(), {}
    few = training.at_most(settings.study_rows, settings.sample_seed)
    part = whole if few is training else Prepared.of(few, settings)
    table = evidence(whole, blocks_of(whole, kept), settings)
    steadiness, facts = stability(part, blocks_of(part, kept), main, settings)
    doubtful = table.index[~table["clears_bar"] & (table["explained"] < settings.thresholds.twin)]
    curves = spline_gains(part, blocks_of(part, kept), blocks_of(part, doubtful), settings.noise_q)
    table = table.join([steadiness, effects(whole, blocks_of(whole, kept))])
    table["swaps"] = [swaps if isinstance(swaps, list) else [] for swaps in table["swaps"]]
    return table.assign(spline_gain=pd.Series(curves, dtype=float)), facts


def _why_kept(found: dict[str, Any], forced: bool) -> str:
    adds = f"adds {r2(found['gain'])} of R² beside the other kept columns"
    return f"It is listed in `keep`, and {adds}." if forced else f"It {adds}."


def _judge(found: dict[str, Any], thresholds: Thresholds) -> tuple[str, str]:
    twins, most = names.in_words(found["twins"]), r2(found["gain_high"])
    if found["is_copy"]:
        return "twin", f"It is a copy of {twins}, which won the tie."
    if twins and found["explained"] >= EXACT:
        return "twin", f"It follows exactly from {twins}."
    if twins:
        return "twin", f"It is {percent(found['explained'])} explained by {twins}."
    if found["spline_gain"] > (thresholds.negligible if found["of_use_alone"] else 0):
        gain = r2(found["spline_gain"])
        return "curved", f"A straight line in it adds little, but a curve adds {gain} of R²."
    negligible = found["gain_high"] < thresholds.negligible
    left_out = f"The decision left it out, but it could add up to {most} of R²."
    slight = found["gain_high"] < min(found["r2_alone"] / 2, SLIGHT)
    if found["of_use_alone"] and (negligible or slight):
        if found["clears_bar"] and not negligible:
            return "unproven", left_out
        alone = r2(found["r2_alone"])
        return "covered", f"Alone it gives R² {alone}; to the kept columns it adds at most {most}."
    if negligible:
        return "noise", f"It adds at most {most} of R², which is negligible."
    if found["clears_bar"]:
        return "unproven", left_out
    return "unproven", f"These rows cannot tell: it could add up to {most} of R², or nothing."


def _callouts(
    found: dict[str, Any], is_kept: bool, rows: int, thresholds: Thresholds
) -> Iterator[tuple[str, str]]:
    alone = r2(found["r2_alone"])
    if found["r2_alone"] >= thresholds.leak and found["of_use_alone"]:
        yield "possible_leak", f"Alone it gives R² {alone}, so it may leak the target."
    if not is_kept:
        if found["is_fragile"]:
            yield "fragile", "Its gain rests on a few extreme rows, or on rows that move together."
        return
    # A correlation is uncertain by 1 / √rows.
    if (
        not found["of_use_alone"]
        and found["gain"] ** 0.5 > found["r2_alone"] ** 0.5 + 2 / rows**0.5
    ):
        yield "helps_only_beside_others", f"It helps only beside others: alone it gives R² {alone}."
    if found["of_use_alone"] and found["against_target"]:
        text = "Its sign reverses beside the others"
        if found["unit"]:
            beside, single = (amount(found[key], sign=True) for key in ("effect", "effect_alone"))
            text += f": {beside} {found['unit']} in the model, and {single} alone"
        yield "sign_reverses", f"{text}."
    if found["swaps"]:
        yield "swaps", f"Resamples often take {names.in_words(found['swaps'])} in its place."


def _why_unused(column: Column, training: Sample, settings: Settings) -> str:
    if column.kind not in USABLE:
        return f"Set aside: {training.schema.notes[column.name]}."
    if column.name not in training.schema.candidates:
        return "It is not listed in `columns`."
    return f"Set aside: any weight would rest on fewer than {settings.min_level_rows} rows."
