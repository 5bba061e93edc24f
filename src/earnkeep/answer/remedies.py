"""Changes of config that might improve a model. `advice` measures which do."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from earnkeep.data.column import Kind
from earnkeep.data.derived import quote
from earnkeep.data.sample import Sample

FEW_VALUES = 4  # below this many, a curve is the same as levels


class Remedy(NamedTuple):
    finding: str
    column: str
    text: str
    patch: dict[str, Any]  # settings, whose lists and mappings add to the present ones
    formula: str = ""  # of the one new column, where there is one

    @property
    def has_levels(self) -> bool:
        return "nominal" in self.patch


def for_columns(sample: Sample, columns: list[str], max_levels: int) -> Iterator[Remedy]:
    for column in sample.only(columns).columns:
        name, quoted = column.name, quote(column.name)
        if column.kind not in (Kind.DATE, Kind.NUMERIC) or "`" in name:
            continue
        if column.kind is Kind.DATE:
            for part in ("weekday", "month"):
                text = f"Add the {part} of {name}"
                yield _adding(part, name, text, f"{name}_{part}", f"{part}({quoted})", levels=True)
            continue
        values = _present(sample, name)
        distinct = np.unique(values)
        if 3 <= len(distinct) <= min(max_levels, len(values) / 3) and (distinct % 1 == 0).all():
            yield Remedy("levels", name, f"Treat {name} as levels", {"nominal": [name]}, quoted)
        if len(distinct) >= FEW_VALUES:
            for label, what, formula in _curves(quoted, values):
                text = f"Add a curve in {name}: {what}"
                yield _adding("curve", name, text, f"{name}_{label}", formula)


def for_target(sample: Sample, kept: list[str]) -> Iterator[Remedy]:
    """A log target, alone and with the logarithms of the skewed columns in their place."""
    target = sample.schema.target
    if sample.schema.transform or sample.y.min() <= 0:
        return
    text = f"Model the logarithm of {target}"
    yield Remedy("log_target", target, text, {"transform": "log"})
    skewed = [
        column.name
        for column in sample.only(kept).columns
        if column.kind is Kind.NUMERIC and column.name not in sample.schema.keep
        if "`" not in column.name and _gains_from_log(_present(sample, column.name))
    ]
    if skewed:
        logs = {f"{name}_log": f"log({quote(name)})" for name in skewed}
        # On offer, not kept: forcing in what all the rows chose would flatter the folds.
        patch = {"transform": "log", "derived": logs, "columns": list(logs), "drop": skewed}
        yield Remedy("log_target", target, f"{text} on that of {', '.join(skewed)}", patch)


def _adding(
    finding: str, column: str, text: str, name: str, formula: str, levels: bool = False
) -> Remedy:
    patch: dict[str, Any] = {"derived": {name: formula}, "keep": [name]}
    return Remedy(finding, column, text, patch | ({"nominal": [name]} if levels else {}), formula)


def _curves(quoted: str, values: np.ndarray) -> Iterator[tuple[str, str, str]]:
    if values.min() > 0:
        yield "log", "its logarithm", f"log({quoted})"
    elif values.min() == 0:
        yield "root", "its square root", f"sqrt({quoted})"
    # Enough digits to place the centre within a hundredth of the spread.
    middle = round(float(np.median(values)), 2 - int(np.floor(np.log10(values.std()))))
    yield (
        "squared",
        "its square",
        f"({quoted} {'+' if middle < 0 else '-'} {abs(middle):.15g}) ** 2",
    )
    yield "bent", "a bend at its median", f"max({quoted}, {middle:.15g})"


def _gains_from_log(values: np.ndarray) -> bool:
    return bool(values.min() > 0 and values.mean() > np.median(values) + 0.1 * values.std())


def _present(sample: Sample, name: str) -> np.ndarray:
    values = sample.values([name])[0]
    return values[~np.isnan(values)]
