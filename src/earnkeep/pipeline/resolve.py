"""From config.yaml and what the user gave on top of it, to the datasets of this run."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from earnkeep import names
from earnkeep.config import Dataset, FolderName, Read, Settings, validated
from earnkeep.errors import InputError
from earnkeep.pipeline import config_file

RUN_KEYS = ("run", "datasets", "data", "target", "name")
TABLE_SUFFIXES = re.compile(r"(\.(csv|tsv|txt|gz|xlsx|xlsm|xls|ods|parquet))+$", re.IGNORECASE)


class Request(NamedTuple):
    datasets: dict[str, Dataset]
    files: dict[str, Path]  # of those that are not synthetic
    absent: dict[str, Dataset]  # skipped, since nobody asked for their download
    named_after_file: bool


def resolve(root: Path, given: Mapping[str, Any]) -> Request:
    """`given` holds what --configfile and --config set."""
    bundled = config_file.load(root / "config.yaml")
    given = _without_nulls(dict(given))
    top = _merge(bundled, given)
    run, entries, data, target, name = (top.pop(key, None) for key in RUN_KEYS)
    validated(Settings, top, also=RUN_KEYS)
    own = "datasets" in given
    entries = _entries(given["datasets"] if own else entries)
    if data is not None:
        entries, run = _one_table(str(data), target, name), None
    elif target is not None or name is not None:
        raise InputError("config: `target` and `name` go with `data=FILE`, or inside a dataset")

    # What the user sets at the top outranks a bundled dataset's own settings, but not their own.
    overrides = {} if own else {key: value for key, value in given.items() if key not in RUN_KEYS}
    datasets = {
        name: validated(Dataset, _merge(_merge(top, entry), overrides), ["datasets", name])
        for name, entry in entries.items()
    }
    if run is not None:
        datasets = {name: datasets[name] for name in _known(run, datasets)}

    files, absent = {}, {}
    for name, dataset in list(datasets.items()):
        if dataset.path is not None:
            files[name] = _locate(dataset.path, None if own or data is not None else root)
            if files[name].exists() or (dataset.url and run is not None):
                continue
            if not dataset.url:
                raise InputError(f"{name}: there is no file {dataset.path!r}")
            absent[name] = datasets.pop(name)
    return Request(datasets, files, absent, data is not None and "name" not in given)


def name_of(path: str) -> str:
    """A folder name for the table at `path`."""
    stem = TABLE_SUFFIXES.sub("", Path(path).name)
    return re.sub(r"[^\w.-]+", "_", stem).strip("_.-")[:80] or "table"


def read_settings(saved: Mapping[str, Any], pairs: list[str]) -> Read:
    """`saved`, changed by command-line pairs such as `day_first=true` or `missing=[-,?]`."""
    given = {
        key: value.strip("[]").split(",") if key == "missing" else value
        for key, _, value in (pair.partition("=") for pair in pairs)
    }
    return validated(Read, {**saved, **given}, ["read"])


def _without_nulls(given: dict[str, Any]) -> dict[str, Any]:
    """`--config key=null` arrives as text."""
    return {k: None if v == "null" and k not in ("data", "target") else v for k, v in given.items()}


def _merge(base: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge and anything else replaces, as in Snakemake."""
    merged = dict(base)
    for key, value in more.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merge(base[key], value) if both else value
    return merged


def _entries(entries: Any) -> dict[str, Any]:
    if not isinstance(entries, Mapping) or not entries:
        raise InputError("config: `datasets` should map each name to its settings")
    for name, entry in entries.items():
        if not isinstance(entry, Mapping):
            raise InputError(f"config: datasets.{name} should hold at least `path` and `target`")
    return {_folder_name(name): entry for name, entry in entries.items()}


def _one_table(path: str, target: Any, name: Any) -> dict[str, Any]:
    if target is None:
        raise InputError("config: name the column to predict, as in `target=price`")
    return {name_of(path) if name is None else _folder_name(name): {"path": path, "target": target}}


def _folder_name(name: Any) -> str:
    try:
        return TypeAdapter(FolderName).validate_python(str(name))
    except ValidationError:
        raise InputError(
            f"config: {name!r} names a folder, so use only letters, digits, _ . and -"
        ) from None


def _known(run: Any, datasets: Mapping[str, Dataset]) -> list[str]:
    listed = [str(name) for name in (run if isinstance(run, list) else [run])]
    for name in listed:
        if name not in datasets:
            raise InputError(f"run: there is no dataset {name!r}.{names.suggest(name, datasets)}")
    return listed


def _locate(path: str, root: Path | None) -> Path:
    """Bundled tables lie beside the Snakefile, and all others in the working directory."""
    given = Path(path).expanduser()
    return root / given if root and not given.exists() and (root / given).exists() else given
