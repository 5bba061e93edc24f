"""Every setting, with its type and default. Imports stay light: each cluster job loads this."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from earnkeep import names
from earnkeep.errors import InputError

SUBSET_NODES = 10_000_000


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    # YAML reads 1e5 as text, and Snakemake hands over the items of a list as text.
    return float(value) if isinstance(value, str) and value[:1].isdigit() else value


def folder_name(text: str, most_bytes: int) -> str:
    """What is safe of `text` in any path or command: the letters and digits of any script."""
    safe = "".join(c if _is_safe(c) else " " for c in text)
    return "_".join(safe.split()).encode()[:most_bytes].decode(errors="ignore").strip("_.-")


def _is_safe(character: str) -> bool:
    return character in "_.-" or unicodedata.category(character)[0] in "LMN"


def _names_a_folder(name: str) -> str:
    if not all(map(_is_safe, name)) or name[:1] in ".-" or len(name.encode()) > 230:
        raise ValueError("names a folder, so use only letters, digits, _ . and -")
    return name


Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Count = Annotated[Whole, Field(ge=1)]
Natural = Annotated[Whole, Field(ge=0)]
Seed = Annotated[Whole, Field(ge=0, le=2**31)]
Share = Annotated[float, Field(gt=0, lt=1)]
Names = Annotated[list[str], BeforeValidator(_listed)]
FolderName = Annotated[str, AfterValidator(_names_a_folder)]
SelectorName = Literal[
    "kbest", "rfe", "rfe_standardized", "lasso", "forward", "backward", "best_subset"
]
Selectors = Annotated[list[SelectorName], BeforeValidator(_listed), Field(min_length=1)]
Shapes = Annotated[list[Literal["curves", "pairs"]], BeforeValidator(_listed)]
RuleName = Literal["screened", "noise", "best", "one_se", "aic", "bic"]


class Strict(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )


class Read(Strict):
    """How to read the file. Whatever is left unset is worked out from the file."""

    separator: Annotated[str, StringConstraints(pattern=r"^([\t !#-~]|spaces)$")] | None = None
    quotes: bool | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: Natural | None = None
    skip_rows: Natural = 0
    day_first: bool | None = None
    missing: Names = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A"]

    @field_validator("separator", mode="before")
    @classmethod
    def _tab_by_name(cls, value: Any) -> Any:
        return "\t" if value in ("tab", r"\t") else value


class Split(Strict):
    test: Annotated[float, Field(ge=0, lt=1)] = 0.2
    validation: Share = 0.25
    seed: Seed = 42
    by: Names | None = None
    order: str | None = None
    independent: bool = False

    @model_validator(mode="after")
    def _groups_or_order(self) -> Self:
        if self.by and self.order:
            raise ValueError("give `by` or `order`, not both")
        return self


class Noise(Strict):
    columns: Annotated[Natural, Field(le=5000)] = 100
    counts: list[Natural] = [0, 10, 25, 50, 100]
    seed: Seed = 42
    tolerable_cost: Share = 0.05


class Junk(Strict):
    draws: Count = 200
    columns: Count = 15
    seed: Seed = 3


class NoiseBar(Strict):
    draws: Count = 500
    seed: Seed = 11


class Halves(Strict):
    splits: Count = 10
    seed: Seed = 0


class Leak(Strict):
    k: Count = 20


class CrossValidation(Strict):
    folds: Annotated[Whole, Field(ge=2)] = 5
    repeats: Count = 5
    enough_rows: Count = 2000
    seed: Seed = 5


class Resamples(Strict):
    count: Count = 20
    share: Share = 0.75
    seed: Seed = 13


class Thresholds(Strict):
    twin: Share = 0.8
    negligible: Share = 0.005
    leak: Share = 0.95
    shortlist: Share = 0.98


class Score(Strict):
    draws: Count = 1000
    seed: Seed = 17
    enough_test_rows: Natural = 100


class Figures(Strict):
    themes: Annotated[
        list[Literal["light", "dark"]], BeforeValidator(_listed), Field(min_length=1)
    ] = ["light"]


class Synthetic(Strict):
    rows: Annotated[Count, Field(le=20_000_000)]
    seed: Seed


class Decision(Strict):
    """A way to choose a model. With nothing set, it is the recommended one."""

    selectors: Selectors = ["forward"]
    rule: RuleName = "screened"
    k: Annotated[list[Natural], BeforeValidator(_listed), Field(min_length=1)] | None = None
    max_k: Natural | None = None
    rows: Count | None = None
    noise: bool = False
    noise_q: Share | None = None
    whole_columns: bool | None = None
    shapes: Shapes | None = None

    @model_validator(mode="after")
    def _some_k_fits(self) -> Self:
        if self.k and self.max_k is not None and min(self.k) > self.max_k:
            raise ValueError("every `k` is above `max_k`")
        return self


class Shared(Strict):
    """The settings that bear both on the columns and on the method."""

    split: Split = Split()
    max_levels: Annotated[Whole, Field(ge=2)] = 100


class Columns(Shared):
    """The settings that say which columns are on offer, and as what."""

    family: Literal["normal", "binary", "count"] | None = None
    positive: str | None = None
    weight: str | None = None
    exposure: str | None = None
    transform: Literal["log", "none"] | None = None
    columns: Names | None = None
    drop: Names = []
    keep: Names = []
    numeric: Names = []
    nominal: Names = []
    ordinal: dict[str, Annotated[list[str], Field(min_length=2)]] = {}
    derived: dict[str, str] = {}
    match_case: bool = False


class Method(Shared):
    """The settings that bear on which model a decision arrives at."""

    sample_seed: Seed = 42
    study_rows: Annotated[Whole, Field(ge=20)] = 20000
    min_level_rows: Count = 5
    whole_columns: bool = True
    noise_q: Share = 0.05
    shapes: Shapes = ["curves", "pairs"]
    min_gain: Annotated[float, Field(ge=0, lt=1)] = 0.001
    subset_nodes: Count = SUBSET_NODES
    cross_validation: CrossValidation = CrossValidation()


class Settings(Columns, Method):
    """What the top of the config sets for every dataset, and a dataset may set again."""

    rows: Annotated[list[Count | Literal["all"]], BeforeValidator(_listed), Field(min_length=1)] = [
        200,
        400,
        800,
        1200,
        1600,
        "all",
    ]
    repeats: Count = 10
    repeats_per_job: Count = 100
    megabytes_per_job: Count = 1000
    sweep_validation_rows: Annotated[Whole, Field(ge=20)] = 20000
    selectors: Selectors = ["kbest", "forward"]
    curve_terms: Count | None = None
    noise: Noise = Noise()
    junk: Junk = Junk()
    noise_bar: NoiseBar = NoiseBar()
    halves: Halves = Halves()
    leak: Leak = Leak()
    resamples: Resamples = Resamples()
    thresholds: Thresholds = Thresholds()
    score: Score = Score()
    figures: Figures = Figures()
    decisions: dict[FolderName, Decision] = {"main": Decision()}

    read: Read = Read()
    base: Names | None = None
    ladder: Annotated[Names, Field(min_length=1)] | None = None
    twins: dict[str, Annotated[Names, Field(min_length=1)]] | None = None
    offers: dict[str, Annotated[Names, Field(min_length=1)]] = {}
    examples: list[dict[str, Any]] = []

    @field_validator("decisions")
    @classmethod
    def _with_main(cls, decisions: dict[str, Decision]) -> dict[str, Decision]:
        return {"main": Decision()} | decisions


class Dataset(Settings):
    target: str
    path: str | None = None
    synthetic: Synthetic | None = None
    url: Annotated[str, StringConstraints(pattern=r"^https?://")] | None = None
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$")] | None = None
    download_seconds: Annotated[float, Field(gt=0)] = 60

    def demands(self) -> dict[str, Any]:
        """How strictly each column must be read, as the reader's `Demands`."""
        strict = [self.target, *filter(None, [self.weight, self.exposure])]
        needed = [*self.keep, *filter(None, [self.split.order])]
        return {
            "as_text": [*self.nominal, *self.ordinal],
            "as_values": self.numeric,
            "strict": strict,
            "wanted": None if self.columns is None else [*self.columns, *needed],
            "unwanted": self.drop,
        }

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.synthetic is None):
            raise ValueError("give either `path` or `synthetic`")
        return self


def validated[Section: Strict](
    model: type[Section], values: Any, where: Sequence[str] = (), also: Sequence[str] = ()
) -> Section:
    """Refuses a mistake in plain words. `values` lie at `where`, beside the keys `also`."""
    try:
        return model.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    # A union adds the name of each branch to the location.
    place = [str(step) for step in error["loc"] if not re.search(r"\[|^constrained-", str(step))]
    key = ".".join([*where, *place])
    if error["type"] == "extra_forbidden":
        known = [*_keys_at(model, place[:-1]), *(() if place[1:] else also)]
        raise InputError(f"config: unknown key {key!r}.{names.suggest(place[-1], known)}")
    if error["type"] == "missing":
        raise InputError(f"config: {key} is required")
    problem = re.sub(r"^(Value error, |Input |String )", "", error["msg"])
    shown = "" if isinstance(error["input"], dict) else f", not {error['input']!r}"
    raise InputError(f"config: {key}: {problem}{shown}")


def _keys_at(model: Any, place: list[str]) -> list[str]:
    for step in place:
        if step in model.model_fields:  # any other step is a decision's name
            annotation = model.model_fields[step].annotation
            options = (annotation, *get_args(annotation))
            model = next(o for o in options if isinstance(o, type) and issubclass(o, BaseModel))
    return list(model.model_fields)
