"""Settings as the user typed them.

Plain YAML would read the level `010` as 8 and `no` as false, and of a key given twice would keep
the last. Here whatever is not plainly a number stays text, which each setting reads by its type.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from earnkeep.errors import InputError

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
NAMES = ("data", "target", "name")  # on the command line, these are never YAML


class AsTyped(LOADER):  # type: ignore[misc, valid-type]
    def construct_sequence(self, node: yaml.SequenceNode, deep: bool = False) -> list[Any]:
        """In a list, `null` is a word too: a level or a missing marker."""
        items = zip(super().construct_sequence(node, deep), node.value, strict=True)
        return [typed.value if item is None else item for item, typed in items]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[str, Any]:
        seen: dict[str, int] = {}
        for key, _ in node.value:
            line = key.start_mark.line + 1
            if key.value != "<<" and isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise InputError(
                        f"{key.value!r} is set twice, in lines {seen[key.value]} and {line}."
                        " Merge them into one."
                    )
                seen[key.value], key.tag = line, "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)

    def as_typed(self, node: yaml.ScalarNode) -> Any:
        for number in (int, float):
            with suppress(ValueError):
                if str(value := number(node.value)) == node.value:
                    return value
        return node.value


for kind in ("bool", "int", "float", "timestamp", "value"):
    AsTyped.add_constructor(f"tag:yaml.org,2002:{kind}", AsTyped.as_typed)


def load(*paths: Path) -> dict[str, Any]:
    """Each file on top of those before it."""
    return reduce(merge, map(_load, paths), {})


def from_pairs(pairs: Iterable[str]) -> dict[str, Any]:
    """The KEY=VALUE words of `--config`."""
    given: dict[str, Any] = {}
    for key, sign, value in (pair.partition("=") for pair in pairs):
        if not sign:
            raise InputError(f"--config takes KEY=VALUE, not {key!r}. Put targets before it.")
        given = merge(given, {key: value if key in NAMES else _parse(value, f"--config {key}")})
    return given


def with_nulls(given: Mapping[str, Any]) -> dict[str, Any]:
    """Snakemake's own `--config` hands over `null` as text."""
    nested = {k: with_nulls(v) if isinstance(v, Mapping) else v for k, v in given.items()}
    return {k: None if v == "null" and k not in NAMES else v for k, v in nested.items()}


def merge(base: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge and anything else replaces, as in Snakemake."""
    merged = dict(base)
    for key, value in more.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge(base[key], value) if both else value
    return merged


def _load(path: Path) -> dict[str, Any]:
    content, settings = path.read_bytes(), None
    with suppress(ValueError):  # as in Snakemake, JSON comes first
        settings = json.loads(content)
    settings = _parse(content, path.name) if settings is None else settings
    if not isinstance(settings, dict):
        raise InputError(f"{path.name} should hold settings, each as `key: value`")
    return settings


def _parse(text: str | bytes, where: str) -> Any:
    try:
        return yaml.load(text, AsTyped)
    except yaml.YAMLError as error:
        raise InputError(f"{where} is not valid YAML: {error}") from None
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
