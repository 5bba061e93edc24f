"""model.json: its present format, checked whole on loading, and the way up from earlier ones."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from earnkeep.config import Read
from earnkeep.data import derived
from earnkeep.data.column import CATEGORIES, USABLE, Column
from earnkeep.errors import InputError
from earnkeep.model.axes import Axis, Knots, Levels, Part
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

FORMAT = 2
Table = list[float] | list[list[float]]


class _Checked(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


def _require(condition: Any, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


class _Ranges(_Checked):
    coverage: float = Field(gt=0, lt=1)
    edges: list[float]
    below: list[float]
    above: list[float]

    @model_validator(mode="after")
    def _one_a_band(self) -> Self:
        _require(
            len(self.below) == len(self.above) == len(self.edges) + 1, "a band lacks its offsets"
        )
        _require(self.edges == sorted(self.edges), "the edges should rise")
        return self


class _Axis(_Checked):
    column: str
    part: Part
    knots: list[float] | None = Field(None, min_length=2)
    levels: list[float] | None = Field(None, min_length=1)
    goes_on: bool = False

    @model_validator(mode="after")
    def _rises(self) -> Self:
        _require((self.knots is None) != (self.levels is None), "give `knots` or `levels`")
        _require((np.diff(self.knots or self.levels or []) > 0).all(), "the points should rise")
        return self

    @classmethod
    def of(cls, axis: Axis) -> dict[str, Any]:
        place = {"column": axis.column, "part": axis.part}
        if isinstance(axis, Knots):
            return place | {"knots": axis.points.tolist(), "goes_on": axis.goes_on}
        return place | {"levels": axis.points.tolist()}

    def opened(self) -> Axis:
        if self.knots:
            return Knots(self.column, np.array(self.knots), self.part, self.goes_on)
        return Levels(self.column, np.array(self.levels), self.part)


class _Effect(_Checked):
    shape: Shape
    axes: list[_Axis] = Field(min_length=1, max_length=2)
    values: Table
    errors: Table | None

    def opened(self) -> Effect:
        axes = tuple(axis.opened() for axis in self.axes)
        tables = [np.array(table) for table in (self.values, self.errors) if table is not None]
        slots = tuple(axis.slots for axis in axes)
        _require(all(t.shape == slots for t in tables), f"the values of {axes[0].column!r} are cut")
        return Effect(self.shape, axes, *tables)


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
        for habit in self.habits.values():
            TypeAdapter(Habit).validate_python(habit)
        for formula in self.derived:
            derived.inputs(*formula)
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
    exposure: str | None
    lift: float
    floored: bool
    gap_codes: dict[str, tuple[float, ...]]
    ceiling: float | None
    intercept_error: float | None
    sources: list[Input]
    effects: list[_Effect]

    def opened(self) -> Model:
        family, link = FAMILIES[self.family], LINKS[self.link]
        _require(link in family.links, f"the family {self.family} has no link {self.link}")
        _require(self.transform is None or link is LOG, "the transform contradicts the link")
        columns = {source.column.name: source.column for source in self.sources}
        used = {axis.column for effect in self.effects for axis in effect.axes}
        _require(used == columns.keys(), "the effects and their sources differ")
        for axis in (axis for effect in self.effects for axis in effect.axes):
            column = columns[axis.column]
            _require(column.kind in USABLE, f"{axis.column!r} is of no usable kind")
            known = set(range(len(column.levels))).issuperset(axis.levels or [-1])
            _require(known or column.kind not in CATEGORIES, f"{axis.column!r} lacks a level")
        return Model(
            family=family,
            link=link,
            effects=[effect.opened() for effect in self.effects],
            sources=self.sources,
            lift=self.lift,
            floored=self.floored,
            gap_codes=self.gap_codes,
            ceiling=self.ceiling,
            outcomes=self.outcomes and list(self.outcomes),
            exposure=self.exposure,
            intercept_error=self.intercept_error,
            **self.shared(),
        )


class _Preparation(_Checked):
    columns: list[Column]
    terms: list[Term]
    weighted: dict[str, list[int]]


class _Format1(_Shared):
    """Straight lines and levels, as a weight for each prepared term."""

    format: Literal[1]
    preparation: _Preparation
    weights: list[float]

    def opened(self) -> Model:
        terms, weighted = self.preparation.terms, self.preparation.weighted
        columns = {column.name: column for column in self.preparation.columns}
        _require(len(self.weights) == len(terms), "the weights and the terms differ in number")
        _require(
            {term.column for term in terms} == columns.keys(), "the terms and the columns differ"
        )
        for term in terms:
            column, slots = columns[term.column], weighted.get(term.column, [])
            is_level = term.slot in slots and 0 <= min(slots) < max(slots) <= len(column.levels)
            is_whole = is_level if column.kind in CATEGORIES else term.role != "level"
            _require(
                is_whole and column.kind in USABLE and term.scale > 0,
                f"the term {term.name!r} is faulty",
            )
        sources, effects = plain_parts(
            Preparation(columns, terms, weighted), np.array(self.weights)
        )
        link = LOG if self.transform else IDENTITY
        return Model(
            family=FAMILIES["normal"], link=link, effects=effects, sources=sources, **self.shared()
        )


def load(path: Path) -> Model:
    try:
        saved = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}") from None
    except (ValueError, RecursionError):
        saved = None
    return from_json(saved, str(path))


def from_json(saved: Any, source: str = "this") -> Model:
    version = saved.get("format") if isinstance(saved, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{source} is not a model.json that earnkeep wrote")
    if version > FORMAT:
        raise InputError(f"this model has format {version}: upgrade earnkeep to use it")
    try:
        return (_Format1, _Format2)[version - 1].model_validate(saved).opened()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = ".".join(str(step) for step in error["loc"] if "[" not in str(step))
        problem = f"{place}: {error['msg'].removeprefix('Value error, ')}"
    except ValueError as error:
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
                "axes": [_Axis.of(axis) for axis in effect.axes],
                "values": effect.values.tolist(),
                "errors": None if effect.errors is None else effect.errors.tolist(),
            }
            for effect in model.effects
        ],
        "ranges": model.ranges and model.ranges._asdict(),
    }


def dumps(model: Model) -> str:
    return json.dumps(to_json(model), indent=1, ensure_ascii=False, allow_nan=False) + "\n"
