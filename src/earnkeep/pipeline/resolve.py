"""From config.yaml and what the user gave on top of it, to the datasets of this run."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from earnkeep import names
from earnkeep.config import Dataset, FolderName, Read, Settings, folder_name, validated
from earnkeep.errors import InputError
from earnkeep.pipeline import config_file, folders
from earnkeep.pipeline.config_file import merge

RUN_KEYS = ("run", "datasets", "data", "target", "name", "custom")
TABLE_SUFFIXES = re.compile(
    r"(\.(csv|tsv|txt|gz|xlsx|xlsm|xls|ods|parquet|dta|sav|zsav|sas7bdat|xpt))+$", re.IGNORECASE
)


class Request(NamedTuple):
    datasets: dict[str, Dataset]
    files: dict[str, Path]  # of those that are not synthetic
    absent: list[str]  # skipped, since nobody asked for their download
    config: dict[str, Any]  # every setting, for a rule of the user's


def resolve(root: Path, given: Mapping[str, Any]) -> Request:
    """`given` holds what --configfile and --config set."""
    bundled = config_file.load(root / "config.yaml")
    top = merge(bundled, given)
    run, entries, data, target, name, custom = (top.pop(key, None) for key in RUN_KEYS)
    defaults = validated(Settings, top, also=RUN_KEYS)
    own = "datasets" in given
    entries = _entries(given["datasets"] if own else entries)
    if data is not None:
        entries, run = _one_table(str(data), target, name), None
    elif target is not None or name is not None:
        raise InputError("config: `target` and `name` go with `data=FILE`, or inside a dataset")

    # What the user sets at the top outranks a bundled dataset's own settings, but not their own.
    overrides = {} if own else {key: value for key, value in given.items() if key not in RUN_KEYS}
    datasets = {
        name: validated(Dataset, merge(merge(top, entry), overrides), ["datasets", name])
        for name, entry in entries.items()
    }
    if run is not None:
        datasets = {name: datasets[name] for name in _known(run, datasets)}

    files, absent = {}, []
    for name, dataset in list(datasets.items()):
        if dataset.path is not None:
            files[name] = _locate(dataset.path, None if own or data is not None else root)
            if files[name].exists() or (dataset.url and run is not None):
                continue
            if dataset.url:
                absent.append(name)
            elif own or data is not None or run is not None:
                raise InputError(f"{name}: there is no file {dataset.path!r}")
            del datasets[name], files[name]  # a bundled table need not be in the package
    dumps = {name: dataset.model_dump() for name, dataset in datasets.items()}
    config = defaults.model_dump() | {"datasets": dumps, "custom": custom or {}}
    return Request(datasets, files, absent, config)


def name_of(path: str) -> str:
    """A folder name for the table at `path`."""
    return folder_name(TABLE_SUFFIXES.sub("", Path(path).name), 160) or "table"


def read_settings(saved: Mapping[str, Any], pairs: list[str]) -> Read:
    """`saved`, changed by command-line pairs such as `day_first=true` or `missing=[-,?]`."""
    given = {
        key: value.strip("[]").split(",") if key == "missing" else value
        for key, _, value in (pair.partition("=") for pair in pairs)
    }
    return validated(Read, {**saved, **given}, ["read"])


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
    if name is None:
        name = folders.name_for(name_of(path), Path(path).expanduser(), str(target))
    return {_folder_name(name): {"path": path, "target": target}}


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
