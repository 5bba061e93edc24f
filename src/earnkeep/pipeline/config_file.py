"""Config files. Of a key given twice YAML keeps the last, and a setting is lost without a word."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from earnkeep.errors import InputError

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load(path: Path) -> dict[str, Any]:
    refuse_repeated_keys(path)
    try:
        return yaml.load(path.read_bytes(), LOADER)
    except yaml.YAMLError as error:
        raise InputError(f"{path.name} is not valid YAML: {error}") from None


def refuse_repeated_keys(path: Path) -> None:
    def check(node: yaml.Node | None) -> None:
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                check(item)
        elif isinstance(node, yaml.MappingNode):
            seen: dict[str, int] = {}
            for key, value in node.value:
                line = key.start_mark.line + 1
                if key.value in seen:
                    raise InputError(
                        f"{path.name}: {key.value!r} is set twice, in lines {seen[key.value]}"
                        f" and {line}. Merge them into one."
                    )
                seen[key.value] = line
                check(value)

    with suppress(yaml.YAMLError):  # for the loader to judge, since Snakemake's takes JSON too
        check(yaml.compose(path.read_bytes(), LOADER))
