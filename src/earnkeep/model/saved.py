"""model.json: its present format, checked whole on loading, and the way up from earlier ones."""

import json
import re
from dataclasses import asdict, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from earnkeep.config import Read
from earnkeep.data.column import CATEGORIES, NUMBERS, USABLE, Column, Kind
from earnkeep.errors import InputError
from earnkeep.model.axes import PARTS, WEEKDAYS, Axis, Knots, Levels
from earnkeep.model.cautions import Input
from earnkeep.model.effect import Effect
from earnkeep.model.families import FAMILIES
from earnkeep.model.features import Shape
from earnkeep.model.fitted import Model
from earnkeep.model.links import IDENTITY, LINKS, LOG
from earnkeep.model.plain import plain_parts
from earnkeep.model.prepare import Preparation, Term
from earnkeep.model.ranges import Ranges
from earnkeep.reading.habit import Habit
from earnkeep.reading.spelling import PLAIN_NUMBER

FORMAT = 2
Table = list[float] | list[list[float]]
Size = Annotated[float, Field(ge=0)]


class _Checked(BaseModel):
    """A field has no default, or one that was lost would take it in silence."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


def _require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


class _Ranges(_Checked):
    coverage: float = Field(gt=0, lt=1)
    edges: list[float]
    below: list[Annotated[float, Field(le=0)]]
    above: list[Size]

    @model_validator(mode="after")
    def _one_a_band(self) -> Self:
        _require(
            len(self.below) == len(self.above) == len(self.edges) + 1, "a band lacks its offsets"
        )
        _require(self.edges == sorted(self.edges), "the edges should rise")
        return self


class _Column1(_Checked):
    name: str
    kind: Kind
    levels: tuple[str, ...]
    match_case: bool

    def opened(self) -> Column:
        is_whole = self.kind in USABLE and bool(self.levels) == (self.kind not in NUMBERS)
        is_whole &= all(self.levels) and len(set(self.levels)) == len(self.levels)
        _require(is_whole, f"the kind and the levels of {self.name!r} do not fit")
        return Column(**dict(self))


class _Column(_Column1):
    gap_codes: tuple[float, ...]


class _Source(_Checked):
    column: _Column
    knows_gaps: bool
    extent: tuple[float, float] | None
    common: tuple[int, ...]

    def opened(self) -> Input:
        return Input(self.column.opened(), self.knows_gaps, self.extent, self.common)


class _Knots(_Checked):
    column: str
    part: Literal["", "season", "hour"]
    knots: list[float] = Field(min_length=2)
    goes_on: bool

    def opened(self, column: Column) -> Axis:
        _require(column.kind not in CATEGORIES, f"{self.column!r} has levels, not knots")
        return Knots(self.column, np.array(self.knots), self.part, self.goes_on)


class _Levels(_Checked):
    column: str
    part: Literal["", "code", "weekday"]
    levels: list[float] = Field(min_length=1)

    def opened(self, column: Column) -> Axis:
        known = range(len(WEEKDAYS if self.part == "weekday" else column.levels))
        is_known = self.part == "code" or set(known).issuperset(self.levels)
        _require(is_known, f"{self.column!r} lacks a level")
        return Levels(self.column, np.array(self.levels), self.part)


def _axis_to_json(axis: Axis) -> dict[str, Any]:
    place = {"column": axis.column, "part": axis.part}
    if isinstance(axis, Knots):
        return place | {"knots": axis.points.tolist(), "goes_on": axis.goes_on}
    return place | {"levels": axis.points.tolist()}


class _Effect(_Checked):
    shape: Shape
    axes: list[_Knots | _Levels] = Field(min_length=1, max_length=2)
    values: Table
    errors: list[Size] | list[list[Size]] | None

    def opened(self, columns: dict[str, Column]) -> Effect:
        axes = tuple(axis.opened(columns[axis.column]) for axis in self.axes)
        for axis in axes:
            is_date = columns[axis.column].kind is Kind.DATE
            _require(is_date or axis.part not in PARTS, f"{axis.column!r} has no {axis.part}")
            _require((np.diff(axis.points) > 0).all(), f"the points of {axis.column!r} should rise")
        tables = [table for table in (self.values, self.errors) if table is not None]
        shapes = {np.array(table, dtype=object).shape for table in tables}
        is_whole = shapes == {tuple(axis.slots for axis in axes)}
        _require(is_whole, f"the values of {axes[0].column!r} are cut")
        return Effect(self.shape, axes, *map(np.array, tables))


class _Shared(_Checked):
    """What every format holds."""

    target: str
    transform: Literal["log"] | None
    derived: list[tuple[str, str]]  # pairs, since their order matters
    intercept: float
    never_negative: bool
    dates: list[str]
    ranges: _Ranges | None
    read: dict[str, Any]
    habits: dict[str, dict[str, Any]]

    def shared(self) -> dict[str, Any]:
        Read.model_validate(self.read)
        TypeAdapter(dict[str, Habit]).validate_json(json.dumps(self.habits), strict=True)
        _require(len(dict(self.derived)) == len(self.derived), "a formula is given twice")
        own = {field.name for field in fields(Model)}.intersection(_Shared.model_fields)
        ranges = self.ranges and Ranges(**dict(self.ranges))
        return {name: getattr(self, name) for name in own} | {
            "formulas": dict(self.derived),
            "ranges": ranges,
        }


class _Format2(_Shared):
    format: Literal[2]
    family: Literal["normal", "binary", "count"]
    link: Literal["identity", "root", "log", "logit"]
    outcomes: tuple[str, str] | None
    exposure: str | None = Field(min_length=1)
    lift: float
    floored: bool
    gap_codes: dict[str, tuple[float, ...]]
    ceiling: Size | None
    intercept_error: Size | None
    sources: list[_Source]
    effects: list[_Effect]

    def opened(self) -> Model:
        family, link = FAMILIES[self.family], LINKS[self.link]
        _require(link in family.links, f"the family {self.family} has no link {self.link}")
        _require(self.transform is None or link is LOG, "the transform contradicts the link")
        _require(bool(self.outcomes) != family.has_ranges, "the outcomes contradict the family")
        _require(family.has_ranges or not self.ranges, f"the family {self.family} has no ranges")
        has_errors = all(effect.errors for effect in self.effects)
        _require(has_errors or self.intercept_error is None, "an effect lacks its errors")
        sources = [source.opened() for source in self.sources]
        columns = {source.column.name: source.column for source in sources}
        used = {axis.column for effect in self.effects for axis in effect.axes}
        is_matched = used == columns.keys() and len(columns) == len(sources)
        _require(is_matched, "the effects and their sources differ")
        return Model(
            family=family,
            link=link,
            effects=[effect.opened(columns) for effect in self.effects],
            sources=sources,
            lift=self.lift,
            floored=self.floored,
            gap_codes=self.gap_codes,
            ceiling=self.ceiling,
            outcomes=self.outcomes and list(self.outcomes),
            exposure=self.exposure,
            intercept_error=self.intercept_error,
            **self.shared(),
        )


class _Term(_Checked):
    name: str
    column: str
    role: Literal["value", "missing", "level"]
    rows: int
    fill: float
    centre: float
    scale: float = Field(gt=0)
    slot: int | None
    low: float | None
    high: float | None


class _Preparation(_Checked):
    columns: list[_Column1]
    terms: list[_Term]
    weighted: dict[str, list[int]]


class _Format1(_Shared):
    """Straight lines and levels, as a weight for each prepared term."""

    format: Literal[1]
    preparation: _Preparation
    weights: list[float]

    def opened(self) -> Model:
        terms = [Term(**dict(term)) for term in self.preparation.terms]
        weighted = self.preparation.weighted
        columns = {column.name: column.opened() for column in self.preparation.columns}
        _require(len(self.weights) == len(terms), "the weights and the terms differ in number")
        _require(
            {term.column for term in terms} == columns.keys(), "the terms and the columns differ"
        )
        for term in terms:
            column, slots = columns[term.column], weighted.get(term.column, [])
            is_level = term.slot in slots and 0 <= min(slots) < max(slots) <= len(column.levels)
            is_level &= term.role == "level" and len(set(slots)) == len(slots)
            is_whole = is_level if column.kind in CATEGORIES else term.role != "level"
            _require(is_whole, f"the term {term.name!r} is faulty")
        sources, effects = plain_parts(
            Preparation(columns, terms, weighted), np.array(self.weights)
        )
        link = LOG if self.transform else IDENTITY
        return Model(
            family=FAMILIES["normal"], link=link, effects=effects, sources=sources, **self.shared()
        )


def _tried(model: Model) -> Model:
    """The last check is to use it: on a row of gaps, which any model can predict."""
    for name, source in model.source_of.items():
        is_date = source.column.kind is Kind.DATE
        is_listed = name in model.dates
        _require(source.column.levels or is_date == is_listed, f"`dates` is wrong on {name!r}")
        is_numbered = all(map(PLAIN_NUMBER.fullmatch, source.column.levels))
        _require(is_numbered or name not in model.formulas, f"{name!r} has words for levels")
    _require(not model.exposure or model.exposure in model.inputs, "the exposure is derived")
    row = {name: [1.0 if name == model.exposure else np.nan] for name in model.inputs}
    prediction = model.predict_typed(pd.DataFrame(row, index=[0]))["prediction"]
    _require(np.isfinite(prediction).all(), "it gives no number")
    return model


def load(path: Path) -> Model:
    try:
        saved = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}") from None
    except ValueError, RecursionError:
        saved = None
    return from_json(saved, str(path))


def from_json(saved: Any, source: str = "this") -> Model:
    version = saved.get("format") if isinstance(saved, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{source} is not a model.json that earnkeep wrote")
    if version > FORMAT:
        raise InputError(f"this model has format {version}: upgrade earnkeep to use it")
    try:
        checked = (_Format1, _Format2)[version - 1].model_validate_json(
            json.dumps(saved), strict=True
        )
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            return _tried(checked.opened())
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = ".".join(str(step) for step in error["loc"] if not re.search(r"\[|^_", str(step)))
        problem = f"{place}: {error['msg'].removeprefix('Value error, ')}"
    except (ValueError, FloatingPointError) as error:
        problem = str(error)
    raise InputError(f"{source} is damaged, and cannot be used as a model ({problem})")


def to_json(model: Model) -> dict[str, Any]:
    apart = {"format", "family", "link", "derived", "sources", "effects", "ranges"}
    return {
        "format": FORMAT,
        "family": model.family.name,
        "link": model.link.name,
        **{name: getattr(model, name) for name in _Format2.model_fields if name not in apart},
        "derived": list(model.formulas.items()),
        "sources": [asdict(source) for source in model.sources],
        "effects": [
            {
                "shape": effect.shape,
                "axes": [_axis_to_json(axis) for axis in effect.axes],
                "values": effect.values.tolist(),
                "errors": None if effect.errors is None else effect.errors.tolist(),
            }
            for effect in model.effects
        ],
        "ranges": model.ranges and model.ranges._asdict(),
    }


def dumps(model: Model) -> str:
    return json.dumps(to_json(model), indent=1, ensure_ascii=False, allow_nan=False) + "\n"
