"""The `earnkeep` command."""

import argparse
import gc
import hashlib
import json
import os
import runpy
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from earnkeep.errors import InputError
from earnkeep.pipeline import ORDERS, workflow_root
lazy from earnkeep import names
lazy from earnkeep.model.fitted import Model
lazy from earnkeep.pipeline import config_file, files
lazy from earnkeep.pipeline.folders import name_for
lazy from earnkeep.pipeline.predict import write_predictions
lazy from earnkeep.pipeline.resolve import name_of, read_settings
lazy from earnkeep.starter import starter_config

COUNTED = {
    "gap": "a gap",
    "rare_level": "a rare level, predicted at or near the average level",
    "unseen_level": "an unseen level, predicted as the average level",
    "far_out": "a value far outside the fitted range",
    "impossible": "a prediction below zero",
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = _parser()
    options, flags = parser.parse_known_args(argv)
    if flags and options.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(flags)}")
    try:
        if options.command == "run":
            _run(options, flags)
        elif options.command == "init":
            _init(options)
        elif options.command == "formula":
            _formula(options)
        else:
            _predict(options)
    except InputError as error:
        how = " Give such a setting as --read KEY=VALUE." if "`read." in str(error) else ""
        sys.exit(f"earnkeep: {error}{how}")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os._exit(0)
    except OSError as error:
        sys.exit(f"earnkeep: cannot use {error.filename or 'this folder'}: {error.strerror}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="earnkeep", description="Which columns of a table earn their keep in a linear model."
    )
    parser.add_argument("--version", action="version", version=version("earnkeep"))
    commands = parser.add_subparsers(dest="command", required=True)

    run = commands.add_parser(
        "run",
        allow_abbrev=False,
        usage="earnkeep run (TABLE --target COLUMN | --configfile FILE) [Snakemake's flags]",
        help="analyse a table, writing results/ and figures/ into this folder",
        description="Any other flag goes to Snakemake: -n, -j4, --unlock, --profile slurm, ...",
    )
    run.add_argument("--target", metavar="COLUMN", help="the column to predict")
    run.add_argument("--name", help="of the result folders; by default the file's name")
    run.add_argument("--weight", metavar="COLUMN", help="sampling or importance weights")
    run.add_argument("--exposure", metavar="COLUMN", help="what a count is proportional to")
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    run.add_argument("--config", "-C", metavar="KEY=VALUE", **many)
    run.add_argument("--configfile", "--configfiles", type=Path, metavar="FILE", **many)
    run.add_argument("--directory", "-d", type=Path, help="write there, and not into this folder")
    run.add_argument("--report", nargs="?", const="report.html", help=argparse.SUPPRESS)
    run.add_argument("--profile", help="a Snakemake profile; `slurm` is the bundled one")

    init = commands.add_parser("init", help="print a config to refine, with the inferred kinds")
    init.add_argument("table", type=Path)
    init.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")

    predict = commands.add_parser("predict", help="print the table with predictions, as CSV")
    formula = commands.add_parser("formula", help="print a whole model, for a person or as SQL")
    for command in (predict, formula):
        command.add_argument("model", type=Path, help="a decision's model.json")
    predict.add_argument("table", type=Path)
    predict.add_argument("--explain", action="store_true", help="add each column's part")
    formula.add_argument("--sql", action="store_true", help="one expression for `prediction`")
    for command in (run, init, predict):
        command.add_argument(
            "--read",
            action="append",
            default=[],
            metavar="KEY=VALUE",
            help="a `read` setting, such as day_first=true",
        )
    return parser


def _run(options: argparse.Namespace, flags: list[str]) -> None:
    """The user's text travels in a file, since a cluster's shell would act on a command line."""
    root, folder = workflow_root(), options.directory or Path()
    text = json.dumps(_settings(options, flags, folder))
    config = folder / ORDERS / f"config-{hashlib.sha256(text.encode()).hexdigest()[:20]}.json"
    files.write(config, text)

    command = ["--snakefile", root / "Snakefile", "--configfile", config, "--directory", folder]
    # Named outright, so that a folder called `default` or `profiles` here is not taken for it.
    command += ["--workflow-profile", root / "profiles/default"]
    if options.profile:
        bundled = root / "profiles" / options.profile
        is_bundled = bundled.is_dir() and not Path(options.profile).exists()
        command += ["--profile", bundled if is_bundled else options.profile]
    elif not _mentions(flags, "-j", "-c", "--jobs", "--cores"):
        command += ["--cores", "all"]
    if options.report:
        command += ["--report", Path(options.report).absolute()]
    gc.set_threshold(200_000)  # imports make many objects, and no garbage
    sys.argv[1:] = [*map(str, command), *flags]
    runpy.run_module("snakemake", run_name="__main__")


def _settings(options: argparse.Namespace, flags: list[str], folder: Path) -> dict[str, Any]:
    table = _take_table(flags, options)
    if table is None and not options.config and not options.configfile:
        if "--unlock" not in flags:
            raise InputError("give a table and --target, or --configfile FILE")
        return {"run": []}
    if table and options.directory and not Path(table).expanduser().is_absolute():
        table = os.path.relpath(Path(table).resolve(), folder.resolve())
    named = {key: getattr(options, key) for key in ("target", "name", "weight", "exposure")}
    if options.read:
        named["read"] = read_settings({}, options.read).model_dump(exclude_unset=True)
    given = config_file.load(*options.configfile)
    given = config_file.merge(given, config_file.from_pairs(options.config))
    named = {key: value for key, value in (named | {"data": table}).items() if value is not None}
    return config_file.merge(given, named)


def _take_table(flags: list[str], options: argparse.Namespace) -> str | None:
    """The table is the first word, or else the first that is a file: others are Snakemake's."""
    is_first = bool(flags) and not flags[0].startswith("-")
    if options.target is None:
        if is_first and Path(flags[0]).is_file() and not options.configfile:
            raise InputError("name the column to predict: earnkeep run TABLE --target COLUMN")
        return None
    files = [at for at, word in enumerate(flags) if Path(word).is_file()]
    if not is_first and not files:
        if options.configfile:
            raise InputError("--target goes with a table. In a config file, set `target` there.")
        raise InputError("name the table: earnkeep run TABLE --target COLUMN")
    return flags.pop(0 if is_first else files[0])


def _mentions(flags: list[str], *options: str) -> bool:
    return any(flag.startswith(options) for flag in flags)


def _init(options: argparse.Namespace) -> None:
    read = read_settings({}, options.read)
    name = name_for(name_of(str(options.table)), options.table, options.target)
    print(starter_config(name, options.table, options.target, read))


def _formula(options: argparse.Namespace) -> None:
    model = Model.load(options.model)
    sys.stdout.buffer.write((model.sql() if options.sql else model.formula()).encode())


def _predict(options: argparse.Namespace) -> None:
    model = Model.load(options.model)
    read = read_settings(model.read, options.read)
    total, counts = write_predictions(
        model, options.table, read, sys.stdout.buffer, explain=options.explain
    )
    what = repr(model.target)
    if model.outcomes:
        what = f"the probability that {what} is {model.outcomes[1]!r}"
    print(f"Predicted {what} for {names.count(total, 'row')}", file=sys.stderr)
    for kind, rows in counts.items():
        print(f"{names.count(rows, 'row')} with {COUNTED[kind]}", file=sys.stderr)
