"""What the Snakefile knows about a run: its datasets, their settings files and their targets.

A job's settings, with a digest of its code, are an input file that is rewritten only when it
changes. So Snakemake's plain rule, to rebuild what is older than its inputs, does the rest,
with or without the records in `.snakemake/`.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from earnkeep.config import Columns, Dataset, Method
from earnkeep.data.roster import NAMING, Roster
from earnkeep.errors import InputError
from earnkeep.pipeline import catalogue, files, fingerprint, folders
from earnkeep.pipeline.resolve import resolve

SPLIT = ("split.validation", "split.seed")
PREPARATION = ("min_level_rows", "max_levels", "whole_columns", "subset_nodes")
METHOD = tuple(Method.model_fields)
COLUMNS = tuple(Columns.model_fields)
READING = (
    *("split", "transform", "family", "positive", "weight", "exposure", "match_case"),
    *("columns", "keep", "drop", "nominal", "ordinal", "derived"),
)
SAMPLING = ("study_rows", "sample_seed")
SWEEP = ("sample_seed", "sweep_validation_rows", *PREPARATION)

Extra = Callable[[str], Mapping[str, Any]]
Listing = Callable[[str, Dataset], dict[str, str]]
InputFunction = Callable[[Any], Mapping[str, Any]]


class Plan:
    def __init__(self, root: Path, given: Mapping[str, Any], *, in_charge: bool) -> None:
        """Only the process `in_charge` writes; a cluster job parses the Snakefile too."""
        self.root, self._in_charge = root, in_charge
        self.datasets, self.tables, self.absent, named_after_file = resolve(root, given)
        if named_after_file:
            ((name, dataset),) = self.datasets.items()
            free = folders.name_for(name, self.tables[name])
            self.datasets, self.tables = {free: dataset}, {free: self.tables[name]}
        self._dumps = {name: dataset.model_dump() for name, dataset in self.datasets.items()}
        self._writers: list[Callable[[], None]] = []
        for name in self.datasets if in_charge else ():
            folders.claim(name, self.tables.get(name))

    def settings(
        self,
        rule: str,
        *keys: str,
        extra: Extra | None = None,
        variant: str = "",
        code: Iterable[Path] = (),
    ) -> str:
        """The pattern of a rule's settings files, which hold `keys` and any `extra` values."""
        pattern = str(folders.STATE / "{dataset}" / rule / variant) + ".json"

        def write() -> None:
            digest = fingerprint.code(self.root / "workflow/scripts" / f"{rule}.py", *code)
            for name, dump in self._dumps.items():
                content = {"settings": _pick(dump, keys), "code": digest}
                _write_if_changed(
                    pattern.format(dataset=name), content | dict(extra(name) if extra else {})
                )

        if self._in_charge:
            write()
            self._writers.append(write)
        return pattern

    def decision_settings(self, rule: str, *keys: str) -> str:
        """As `settings`, with a file for each decision, so that changing one spares the rest."""
        for name in dict.fromkeys(
            n for dataset in self.datasets.values() for n in dataset.decisions
        ):
            self.settings(rule, *keys, extra=self.decision(name), variant=name)
        return str(folders.STATE / "{dataset}" / rule / "{decision}.json")

    def figure_settings(self) -> str:
        """A file for each figure, so that editing one plot module redraws only its figures."""
        for name, figure in catalogue.FIGURES.items():
            module = fingerprint.PACKAGE / "report/figures" / f"{figure.module}.py"
            self.settings("figure", extra=partial(self._figure, name), variant=name, code=[module])
        return str(folders.STATE / "{dataset}" / "figure" / "{figure}.json")

    def _figure(self, figure: str, name: str) -> dict[str, Any]:
        dataset, module = self.datasets[name], catalogue.FIGURES[figure].module
        source = f"{name} (synthetic)" if dataset.synthetic else name
        about = {"source": source, "target": dataset.target, "transform": dataset.transform}
        return {"figure": {"module": module, "name": figure, **about}}

    def decision(self, name: str) -> Extra:
        return lambda dataset: {"decision": self._dumps[dataset]["decisions"].get(name)}

    def source(self, name: str) -> dict[str, Any]:
        """A table is tracked by its digest, since a file's date can go backwards."""
        if name not in self.tables:
            return {"table": f"results/{name}/synthetic.csv", "digest": None}
        path = self.tables[name]
        return {"table": os.fspath(path), "digest": fingerprint.table(path)}

    def origins(self, name: str) -> dict[str, Any]:
        return self.source(name) | {"config": self._dumps[name]}

    def listing(self, files_of: Listing) -> Extra:
        """For a rule that gathers files, which must run again when one leaves the list."""
        return lambda name: {"files": files_of(name, self.datasets[name])}

    def inputs(self, files_of: Listing) -> InputFunction:
        return lambda wildcards: files_of(wildcards.dataset, self.datasets[wildcards.dataset])

    def parts(self, study: str) -> InputFunction:
        def paths(wildcards: Any) -> dict[str, list[str]]:
            folder = f"results/{wildcards.dataset}/work/{study}"
            shares = [f"{folder}/{share}" for share in _shares(self.datasets[wildcards.dataset])]
            return {
                "parts": [f"{share}.parquet" for share in shares],
                "part_facts": [f"{share}.json" for share in shares],
            }

        return paths

    def generated_table(self, wildcards: Any) -> dict[str, str]:
        is_generated = wildcards.dataset not in self.tables
        return {"table": self.source(wildcards.dataset)["table"]} if is_generated else {}

    def noise_if_asked(self, pattern: str) -> InputFunction:
        def path(wildcards: Any) -> dict[str, str]:
            decision = self.datasets[wildcards.dataset].decisions[wildcards.decision]
            return {"noise": pattern.format(dataset=wildcards.dataset)} if decision.noise else {}

        return path

    def named(self, wildcards: Any) -> dict[str, Any]:
        return _pick(self._dumps[wildcards.dataset], NAMING)

    def check_names(self, name: str) -> None:
        """Refuse a wrong column name before any job starts, where `columns` will not run to do so.

        This is no rule of its own, since every study would then run again whenever it did.
        """
        try:
            if (roster := Path("results", name, "work/roster.json")).is_file():
                Roster(**files.read(roster)).check(self._dumps[name])
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    def fetch_missing(self) -> None:
        """Not a rule's work: Snakemake deletes outputs, and a user's table is never deleted."""
        from earnkeep.reading.download import download

        for name, dataset in self.datasets.items():
            if dataset.url and name in self.tables and not (path := self.tables[name]).exists():
                files.write(
                    path, download(dataset.url, str(path), dataset.sha256, dataset.download_seconds)
                )
                for write in self._writers:
                    write()


def _shares(dataset: Dataset) -> Iterator[str]:
    for rows in dict.fromkeys(dataset.rows):
        repeats = 1 if rows == "all" else dataset.repeats
        for first in range(0, repeats, dataset.repeats_per_job):
            yield f"{rows}/{first}-{min(first + dataset.repeats_per_job, repeats) - 1}"


def _pick(dump: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    picked: dict[str, Any] = {}
    for key in keys:
        section, _, inner = key.partition(".")
        picked[section] = (
            picked.get(section, {}) | {inner: dump[section][inner]} if inner else dump[key]
        )
    return picked


def _write_if_changed(path: str, content: dict[str, Any]) -> None:
    text = files.to_json(content).encode()
    if not Path(path).is_file() or Path(path).read_bytes() != text:
        files.write(path, text)
