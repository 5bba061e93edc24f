"""An `Analysis` that loads what earlier jobs have saved, and saves its own results."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

lazy import pandas as pd

from earnkeep.analysis import Analysis
from earnkeep.catalogue import Part, Shard
from earnkeep.config import Dataset
from earnkeep.pipeline import files, paths
from earnkeep.pipeline.paths import Key
from earnkeep.study import Study
lazy from earnkeep.data.sample import Line, Sample
lazy from earnkeep.data.schema import Schema
lazy from earnkeep.data.target import Target
lazy from earnkeep.pipeline import store
lazy from earnkeep.pipeline.factor_files import read_blocks, write_blocks
lazy from earnkeep.selection.factors import Block

TALLEST = ("training",)
LAYOUTS = {"training": "layout", "test_sample": "test_layout"}  # of each sample


class Stored(Mapping[str, Any]):
    """The parts of a saved result, as items or fields. Each is read when it is first asked for."""

    def __init__(self, parts: dict[str, str]) -> None:
        self._paths, self._read = parts, dict[str, Any]()

    def __getitem__(self, part: str) -> Any:
        if part not in self._read:
            self._read[part] = files.read(self._paths[part])
        return self._read[part]

    __getattr__ = __getitem__

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


class SavedAnalysis(Analysis):
    """Loads the results in `reads`, and computes no saved result but those in `makes`."""

    def __init__(
        self, source: Path, settings: Dataset, name: str, reads: list[Key], makes: list[Key]
    ) -> None:
        super().__init__(source, settings, name)
        self._reads, self._makes = dict.fromkeys(reads), makes

    def _obtain[T](self, key: tuple[Any, ...], compute: Callable[[], T]) -> T:
        key = tuple(map(str, key))
        return compute() if key in self._makes or not paths.of(self.name, key) else self._load(key)

    def _files(self, *key: str) -> dict[str, str]:
        if key not in self._reads:
            raise LookupError(f"this step does not list {key} among the results that it reads")
        return paths.of(self.name, key)

    def _file(self, *key: str) -> str:
        (path,) = self._files(*key).values()
        return path

    def noise(self, layout: pd.DataFrame) -> Sequence[Line]:
        return store.map_noise(self._file("noise"), layout["noise_row"].to_numpy())

    def factored(self, with_noise: bool, shard: Shard) -> list[Block]:
        saved = [self._file(*key) for key in self._reads if key[0] == "shard"]
        if not saved:
            return super().factored(with_noise, shard)
        return [block for path in saved for block in read_blocks(path)]

    def _load(self, key: Key) -> Any:
        parts = self._files(*key)
        match key[0]:
            case "target":
                return Target(**files.read(self._file(*key)))
            case "schema":
                return Schema.from_json(files.read(self._file(*key)))
            case "layout" | "test_layout":
                return store.map_layout(self._file(*key))
            case "training" | "test_sample":
                layout = getattr(self, LAYOUTS[key[0]])
                lines = store.map_lines(self._file(*key), len(layout))
                return Sample.of_lines(lines, self.schema, layout)
            case name if name.endswith("_part"):
                return _read_part(self._file(*key))
            case name if name.endswith("_study"):
                facts = files.read(parts.pop("facts"))
                return Study(Stored(parts), facts)
        return Stored(parts) if len(parts) > 1 else files.read(self._file(*key))

    def save(self) -> None:
        """A tall table's training rows take as long as all the rest, so they get a thread."""
        with ThreadPoolExecutor(1) as beside:
            apart = [beside.submit(self._save, key) for key in self._makes if key == TALLEST]
            for key in self._makes:
                if key != TALLEST:
                    self._save(key)
            for saving in apart:
                saving.result()

    def _save(self, key: Key) -> None:
        (name, *arguments), parts = key, paths.of(self.name, key)
        path, *others = parts.values()
        if name in ("noise", *LAYOUTS, *LAYOUTS.values()):
            return self._save_rows(name, path)
        if name == "shard":
            kind, shard = arguments
            return write_blocks(
                path, self.factored(kind == paths.NOISE_FACTORS, Shard.named(shard))
            )
        if name.endswith("_part"):
            return _write_part(path, getattr(self, name)(Part.named(*arguments)))
        found = getattr(self, name)(*arguments) if arguments else getattr(self, name)
        if not others:
            return files.write(path, asdict(found) if is_dataclass(found) else found)  # type: ignore[arg-type]
        if isinstance(found, Study):
            found = {**found.tables, "facts": found.facts}
        for part, path in parts.items():
            files.write(path, found[part] if isinstance(found, dict) else getattr(found, part))
        return None

    def _save_rows(self, name: str, path: str) -> None:
        """These are as tall as the table, so none is held whole."""
        if name == "noise":
            store.write_noise(path, self.noise_blocks())
        elif name in LAYOUTS:
            store.write_lines(path, self.encoded(getattr(self, LAYOUTS[name])))
        else:
            store.write_layout(path, getattr(self, name))


def _write_part(path: str, studies: dict[str, Study]) -> None:
    """As Python's JSON, which keeps every float, the infinite ones too."""
    saved = {
        name: [{key: table.to_dict("list") for key, table in tables.items()}, facts]
        for name, (tables, facts) in studies.items()
    }
    files.write(path, json.dumps(saved, default=lambda value: value.tolist()))


def _read_part(path: str) -> dict[str, Study]:
    return {
        name: Study({key: pd.DataFrame(table) for key, table in tables.items()}, facts)
        for name, (tables, facts) in files.read(path).items()
    }
