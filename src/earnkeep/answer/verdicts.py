"""A verdict on every column, with its reason in one sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from earnkeep import names
from earnkeep.answer.decision import Decided
from earnkeep.answer.evidence import Alone, Evidence, Gain
from earnkeep.answer.likeness import EXACT, Likeness, likenesses
from earnkeep.answer.signs import Reversal, reversals
from earnkeep.answer.stability import Stability
from earnkeep.config import Thresholds
from earnkeep.data.column import USABLE, Column
from earnkeep.model.fitted import Model
from earnkeep.selection.prepared import Prepared
from earnkeep.selection.screened.shaped import Shaped
from earnkeep.study import Study, study
from earnkeep.words import amount, percent, r2

VERDICTS = ["keep", "curved", "unproven", "twin", "covered", "noise", "unused"]
SLIGHT = 0.05  # a column that could add more than this is never said to add nothing


@dataclass(frozen=True)
class Known:
    """All that is known of one column."""

    gain: Gain
    likeness: Likeness
    alone: Alone
    stands_in: bool  # for `likeness.nearest`
    reversal: Reversal | None
    swaps: list[str]
    is_clock: bool  # the order of the rows, which is known beforehand


@study(
    verdicts="column verdict reason twin_of gain gain_high noise_bar r2_alone selected_share"
    " sign_share vif flags swaps_with note shape pairs_with"
)
def verdicts(main: Decided, lines: Prepared) -> Study:
    """`lines` are the candidates as straight lines and levels, on at most `study_rows` rows."""
    settings, model, schema = main.settings, main.model, main.sample.schema
    stability = Stability.of(lines, model, main.decision, settings) if lines.columns else None
    known = _gather(main, lines, stability) if stability else {}
    words = Words(model.family.score_name, settings.thresholds, "curves" in _shapes(main))
    rows, offered = list[dict[str, Any]](), set(schema.candidates)
    for column in schema.columns:
        name = column.name
        if name not in known or not stability:
            if name in offered or name not in schema.derived:
                reason = _why_unused(column, main)
                rows.append({"column": name, "verdict": "unused", "reason": reason})
            continue
        found, is_kept = known[name], name in model.columns
        verdict, reason = (
            words.kept(found, name in schema.keep) if is_kept else words.left_out(found)
        )
        flags = dict(words.flags(found, is_kept, len(lines.sample)))
        rows.append(
            {
                **vars(found.gain),
                **_form(model, name),
                "column": name,
                "verdict": verdict,
                "reason": reason,
                "twin_of": names.join(found.likeness.twins),
                "r2_alone": found.alone.score,
                "selected_share": stability.selected_share(name),
                "sign_share": stability.sign_share.get(name),
                "vif": found.likeness.vif,
                "swaps_with": names.join(found.swaps),
                "flags": names.join(flags),
                "note": " ".join(flags.values()),
                "flagged": list(flags),
            }
        )
    rows.sort(key=lambda row: (VERDICTS.index(row["verdict"]), -round(row.get("gain", 0), 12)))
    facts = {
        **(stability.facts() if stability else {}),
        "counts": {name: sum(row["verdict"] == name for row in rows) for name in VERDICTS},
        "leaks": [row["column"] for row in rows if "possible_leak" in row.get("flagged", ())],
        "reversals": [found.reversal._asdict() for found in known.values() if found.reversal],
    }
    return Study({"verdicts": rows}, facts)


def _shapes(main: Decided) -> list[str]:
    return list(main.choice.search.shapes) if isinstance(main.choice, Shaped) else []


def _gather(main: Decided, lines: Prepared, stability: Stability) -> dict[str, Known]:
    found, kept = _as_shaped(main), main.choice.columns
    evidence, alike = Evidence(found), likenesses(lines, kept, main.settings.thresholds.twin)
    alone = evidence.alone()
    useful = {name for name, found in alone.items() if found.is_of_use}
    reversed_signs = {r.column: r for r in reversals(main.model, evidence.rows, useful)}
    known = {}
    for name, gain in evidence.gains().items():
        likeness = alike.get(name, Likeness())
        if twins := [
            twin for twin in evidence.survey.twins(name) if twin in kept and name not in kept
        ]:
            likeness = likeness._replace(twins=likeness.twins or tuple(twins))
        is_open = likeness.nearest in evidence.without and not likeness.twins
        known[name] = Known(
            gain,
            likeness,
            alone[name],
            is_open and evidence.stands_in(name, str(likeness.nearest)),
            reversed_signs.get(name),
            stability.swaps.get(name, []),
            evidence.survey.runs_with_time(name),
        )
    return known


def _as_shaped(main: Decided) -> Shaped:
    """A plain model is judged as the unshrunk lines and levels of its columns."""
    if isinstance(main.choice, Shaped):
        return main.choice
    schema = main.sample.schema
    schema = replace(schema, keep=main.choice.columns, transform=schema.transform or "none")
    straight = main.settings.model_copy(update={"shapes": []})
    return Shaped.start(replace(main.sample, schema=schema), straight).grown([], schema.keep)


def _form(model: Model, name: str) -> dict[str, str]:
    own = [effect for effect in model.effects if name in effect.columns]
    shapes = [effect.shape for effect in own if effect.shape != "pair"]
    partners = [other for effect in own for other in effect.columns if other != name]
    return {
        "shape": names.join(shapes or ["pair"] * bool(own)),
        "pairs_with": names.join(dict.fromkeys(partners)),
    }


@dataclass(frozen=True)
class Words:
    score: str
    thresholds: Thresholds
    has_curves: bool

    def kept(self, found: Known, is_forced: bool) -> tuple[str, str]:
        adds = f"adds {r2(found.gain.gain)} of {self.score} beside the other kept columns"
        return "keep", f"It is listed in `keep`, and {adds}." if is_forced else f"It {adds}."

    def left_out(self, found: Known) -> tuple[str, str]:
        gain, likeness, score = found.gain, found.likeness, self.score
        twins, most = names.in_words(likeness.twins), r2(gain.gain_high)
        if likeness.is_copy:
            return "twin", f"It is a copy of {twins}, which won the tie."
        if twins and likeness.explained >= EXACT:
            return "twin", f"It follows exactly from {twins}."
        if twins:
            return "twin", f"It is {percent(likeness.explained)} explained by {twins}."
        if gain.curve_gain > self.thresholds.negligible and not self.has_curves:
            curve = r2(gain.curve_gain)
            return (
                "curved",
                f"A straight line in it adds little, but a curve adds {curve} of {score}.",
            )
        is_negligible = gain.gain_high < self.thresholds.negligible
        if gain.clears_bar and not is_negligible:
            return (
                "unproven",
                f"The decision left it out, but it could add up to {most} of {score}.",
            )
        if found.alone.is_of_use and (
            is_negligible or gain.gain_high < min(found.alone.score / 2, SLIGHT)
        ):
            alone = r2(found.alone.score)
            return (
                "covered",
                f"Alone it gives {score} {alone}; to the kept columns it adds at most {most}.",
            )
        if found.stands_in and gain.gain_high < SLIGHT:
            return (
                "covered",
                f"It could stand in for {likeness.nearest}, and adds at most {most} to it.",
            )
        if is_negligible:
            return "noise", f"It adds at most {most} of {score}, which is negligible."
        return (
            "unproven",
            f"These rows cannot tell: it could add up to {most} of {score}, or nothing.",
        )

    def flags(self, found: Known, is_kept: bool, rows: int) -> Iterator[tuple[str, str]]:
        alone = f"{self.score} {r2(found.alone.score)}"
        if (
            found.alone.score >= self.thresholds.leak
            and found.alone.is_of_use
            and not found.is_clock
        ):
            yield "possible_leak", f"Alone it gives {alone}, so it may leak the target."
        elif found.alone.separates:
            yield "possible_leak", "It sorts many rows by their target without an error: a leak?"
        if not is_kept:
            if found.gain.is_fragile:
                yield (
                    "fragile",
                    "Its gain rests on a few extreme rows, or on rows that move together.",
                )
            return
        # A correlation is uncertain by 1 / √rows.
        if (
            not found.alone.is_of_use
            and found.gain.gain**0.5 > found.alone.score**0.5 + 2 / rows**0.5
        ):
            yield (
                "helps_only_beside_others",
                f"It helps only beside others: alone it gives {alone}.",
            )
        if reversal := found.reversal:
            beside, single = amount(reversal.beside, sign=True), amount(reversal.alone, sign=True)
            unit = "a unit" if reversal.level is None else f"for {reversal.column}={reversal.level}"
            slopes = f"{beside} {unit} in the model, and {single} alone"
            yield "sign_reverses", f"Its sign reverses beside the others: {slopes}."
        if found.swaps:
            yield "swaps", f"Resamples often take {names.in_words(found.swaps)} in its place."


def _why_unused(column: Column, main: Decided) -> str:
    schema, settings = main.sample.schema, main.settings
    if column.kind not in USABLE:
        return f"Set aside: {schema.notes[column.name]}."
    if column.name not in schema.candidates:
        return "It is not listed in `columns`."
    if len(main.sample) > settings.study_rows:
        return f"Set aside: too few of the {settings.study_rows:,} `study_rows` differ in it."
    return f"Set aside: any weight would rest on fewer than {settings.min_level_rows} rows."
