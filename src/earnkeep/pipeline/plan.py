"""What the Snakefile knows about a run: its datasets, their rules and their targets.

Snakemake sees neither the library's code nor a table whose date has gone backwards, and forgets
params with `.snakemake/`. So each job takes an order, a file with its settings and the digests
of its code and table, and leaves a copy as its receipt. An order is always newer than any
result, but is marked `ancient` where the receipt equals it.
"""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from snakemake.io import ancient, report
from snakemake.ioflags import update

from earnkeep import catalogue
from earnkeep.data.roster import NAMING, Roster
from earnkeep.errors import InputError
from earnkeep.pipeline import ORDERS, files, fingerprint, folders, paths, resources
from earnkeep.pipeline.paths import PART
from earnkeep.pipeline.resolve import Request
from earnkeep.pipeline.steps import Step, steps


class Rule:
    """One step for one dataset, in the terms of a Snakemake rule."""

    def __init__(self, plan: Plan, dataset: str, step: Step) -> None:
        self.dataset, self.step = dataset, step
        self.name = f"{step.name}_{dataset}" if len(plan.datasets) > 1 else step.name
        self._program = plan.program
        self.group = "sweep" if step.in_parts else None
        # A part has one receipt, whichever rule makes it.
        job = "/".join(first) if (first := step.makes[0])[0].endswith("_part") else step.name
        self.log = f"results/{dataset}/logs/{job}.log"
        self.receipt = (folders.STATE / dataset / f"{job}.json").as_posix()
        self.reads, self.makes = (paths.every(dataset, keys) for keys in (step.reads, step.makes))
        self.resources = resources.needs(
            dataset, plan.datasets[dataset], plan.guesses[dataset], step
        )
        self.wanted: set[Path] = set()  # the receipts of the jobs that this run's targets need
        self._text = files.to_json(plan.order(dataset, step)).encode()
        self._order = ORDERS / f"{hashlib.sha256(self._text).hexdigest()[:20]}.json"
        if plan.in_charge or not self._order.is_file():
            files.write(self._order, self._text)

    def order(self, wildcards: Any) -> str:
        self.wanted.add(receipt := Path(self.receipt.format_map(wildcards)))
        order = self._order.as_posix()
        return ancient(order) if self._matches(receipt) else order

    def command(self, wildcards: Any, input: Any) -> list[str]:
        """Snakemake tracks no param that is a function of `input`, so the library may move."""
        named = [self.receipt, self.log, *([PART] if self.step.in_parts else [])]
        return [*self._program, input.order, *(name.format_map(wildcards) for name in named)]

    def is_done(self) -> bool:
        return all(map(self._matches, self.wanted))

    def sign_touched(self) -> None:
        """`--touch` declares results up to date, but only renews the dates of their receipts."""
        for receipt in self.wanted:
            if not self._matches(receipt) and _times([receipt]) > _times([self._order]):
                files.write(receipt, self._text)

    def _matches(self, receipt: Path) -> bool:
        return receipt.is_file() and receipt.read_bytes() == self._text

    @property
    def outputs(self) -> Iterator[str]:
        for key in self.step.makes:
            for part, path in paths.of(self.dataset, key).items():
                if part == "png":
                    labels = {"figure": Path(path).stem, "shows": catalogue.FIGURES[key[1]].caption}
                    yield report(path, category=self.dataset, labels=labels)
                elif key == ("page",):
                    labels = {"figure": "report", "shows": "The whole answer, on one page."}
                    yield report(path, category=self.dataset, labels=labels)
                else:
                    yield update(path) if _is_kept(path) else path


class Plan:
    def __init__(self, root: Path, request: Request, *, in_charge: bool, conda: bool) -> None:
        """A job on a cluster parses the Snakefile too, and is not `in_charge`."""
        self.root, self.in_charge, self._conda = root, in_charge, conda
        self.datasets, self.tables, self.absent = request.datasets, request.files, request.absent
        job = fingerprint.PACKAGE / "pipeline/__main__.py"
        # -P: a module beside that file, or in the user's folder, must not shadow a library.
        self.program = ["python" if conda else sys.executable, "-P", str(job)]
        self._dumps = {name: dataset.model_dump() for name, dataset in self.datasets.items()}
        self._digests = {name: fingerprint.table(path) for name, path in self.tables.items()}
        for name in self.datasets:
            folders.check(name, self.tables.get(name))
        self.guesses = {
            name: resources.guess(dataset, self.tables.get(name))
            for name, dataset in self.datasets.items()
        }
        self.rules = [
            Rule(self, name, step)
            for name, dataset in self.datasets.items()
            for step in steps(dataset, self.guesses[name].size)
        ]

    def order(self, name: str, step: Step) -> dict[str, Any]:
        source, libraries = fingerprint.step(step)
        environment = self.root / "envs/earnkeep.yaml" if self._conda else None
        order: dict[str, Any] = {
            "dataset": name,
            "makes": step.makes,
            "reads": step.reads,
            "settings": _pick(self._dumps[name], step.settings),
            "code": source,
            "libraries": fingerprint.versions(libraries, environment),
        }
        if step.name in ("table", "checksum", "report"):
            table = self.tables.get(name) or paths.of(name, ("synthetic",))["synthetic"]
            order |= {"table": os.fspath(table), "digest": self._digests.get(name)}
        return order

    def everything(self, name: str | None = None) -> list[str]:
        """Every published file. Those in `work/` are made when a step needs them."""
        made = (path for rule in self.rules if name in (None, rule.dataset) for path in rule.makes)
        return [path for path in made if path.split("/")[2] != "work" or path.endswith(".txt")]

    def only(self, study: str) -> Iterator[str]:
        """The files of one study, with its figures."""
        studies = ("split", "columns") if study == "columns" else (study,)
        for rule in self.rules:
            for key in rule.step.makes:
                if _study_of(key) in studies:
                    yield from paths.of(rule.dataset, key).values()

    def start(self) -> None:
        for rule in self.rules:
            if rule.step.name == "table" and rule.wanted:
                name = rule.dataset
                folders.claim(name, self.tables.get(name), self.datasets[name].target)
                files.write(folders.named_columns(name), _pick(self._dumps[name], NAMING))
                if rule.is_done():
                    self._check_names(name)

    def _check_names(self, name: str) -> None:
        """Refuse a wrong column name before any job starts, where `table` will not run to do so."""
        try:
            if (roster := folders.roster(name)).is_file():
                Roster(**files.read(roster)).check(self._dumps[name])
        except InputError as error:
            raise InputError(f"{name}: {error}") from None

    def drop_stale(self) -> None:
        """Delete what a partial run has left older than its inputs, so that a folder agrees."""
        dropped: set[str] = set()
        for rule in self.rules:
            if not rule.step.in_parts and (made := _times(rule.makes)):
                read = _times(path for path in rule.reads if not _is_kept(path))
                is_older = min(made) < max(read, default=0)
                if is_older or not dropped.isdisjoint(rule.reads):
                    dropped.update(rule.makes)
                    for path in [*rule.makes, rule.receipt]:
                        Path(path).unlink(missing_ok=True)

    def answered(self) -> list[str]:
        """The datasets whose report this run asked for, and has."""
        reports = (rule for rule in self.rules if rule.step.name == "report")
        return [rule.dataset for rule in reports if rule.wanted and rule.is_done()]


def _is_kept(path: str) -> bool:
    """Snakemake first deletes a job's outputs. These it restores, with a new date, on a refusal."""
    return path.endswith(("/splits.csv", "/columns.csv"))


def _study_of(key: paths.Key) -> str:
    if key[0] == "figure":
        return catalogue.FIGURES[key[1]].study
    return "decisions" if key[0] in ("decision", "scored") else key[0].removesuffix("_study")


def _times(names: Iterable[str | Path]) -> list[int]:
    return [path.stat().st_mtime_ns for path in map(Path, names) if path.is_file()]


def _pick(dump: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    picked: dict[str, Any] = {}
    for key in keys:
        section, _, inner = key.partition(".")
        picked[section] = (
            picked.get(section, {}) | {inner: dump[section][inner]} if inner else dump[key]
        )
    return picked
