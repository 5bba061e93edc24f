"""The `earnkeep` command."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from earnkeep.errors import InputError
from earnkeep.pipeline import workflow_root

COUNTED = {
    "gap": "a gap",
    "rare_level": "a rare level, predicted as the average level",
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
        else:
            _predict(options)
    except InputError as error:
        how = " Give such a setting as --read KEY=VALUE." if "`read." in str(error) else ""
        sys.exit(f"earnkeep: {error}{how}")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os._exit(0)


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
    run.add_argument("--config", "-C", nargs="+", action="extend", default=[], metavar="KEY=VALUE")
    run.add_argument("--profile", help="a Snakemake profile; `slurm` is the bundled one")

    init = commands.add_parser("init", help="print a config to refine, with the inferred kinds")
    init.add_argument("table", type=Path)
    init.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")

    predict = commands.add_parser("predict", help="print the table with predictions, as CSV")
    predict.add_argument("model", type=Path, help="a decision's model.json")
    predict.add_argument("table", type=Path)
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
    root, config = workflow_root(), list(options.config)
    table = _take_table(flags, options.target)
    if table is None and not config and not _mentions(flags, "--configfile"):
        if "--unlock" not in flags:
            raise InputError("give a table and --target, or --configfile FILE")
        config = ["run=[]"]  # or the bundled datasets would get folders here
    named = {"data": table, "target": options.target, "name": options.name}
    config += [f"{key}={_as_text(value)}" for key, value in named.items() if value is not None]
    if options.read:
        from earnkeep.pipeline.resolve import read_settings

        config.append(f"read={read_settings({}, options.read).model_dump_json(exclude_unset=True)}")

    # -P: a module in the user's folder must not shadow one of ours.
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(root / "Snakefile")]
    # Named outright, so that a folder called `default` or `profiles` here is not taken for it.
    command += ["--workflow-profile", str(root / "profiles/default")]
    if options.profile:
        bundled = root / "profiles" / options.profile
        is_bundled = bundled.is_dir() and not Path(options.profile).exists()
        command += ["--profile", str(bundled) if is_bundled else options.profile]
    elif not _mentions(flags, "-j", "-c", "--jobs", "--cores"):
        command += ["--cores", "all"]
    os.execv(sys.executable, [*command, *flags, *(["--config", *config] if config else [])])


def _take_table(flags: list[str], target: str | None) -> str | None:
    """The table is the first word, or else the first that is a file: others are Snakemake's."""
    is_first = bool(flags) and not flags[0].startswith("-")
    if target is None:
        if is_first and Path(flags[0]).is_file() and not _mentions(flags, "--configfile"):
            raise InputError("name the column to predict: earnkeep run TABLE --target COLUMN")
        return None
    files = [
        at
        for at, word in enumerate(flags)
        if Path(word).is_file() and flags[at - 1 : at] != ["--configfile"]
    ]
    if not is_first and not files:
        if _mentions(flags, "--configfile"):
            raise InputError("--target goes with a table. In a config file, set `target` there.")
        raise InputError("name the table: earnkeep run TABLE --target COLUMN")
    return flags.pop(0 if is_first else files[0])


def _as_text(value: str) -> str:
    """Snakemake strips outer quotes and reads the rest as YAML, which would change `007`."""
    return f"!!str {json.dumps(value, ensure_ascii=False)} #"


def _mentions(flags: list[str], *options: str) -> bool:
    return any(flag.startswith(options) for flag in flags)


def _init(options: argparse.Namespace) -> None:
    from earnkeep.pipeline.folders import name_for
    from earnkeep.pipeline.resolve import name_of, read_settings
    from earnkeep.starter import starter_config

    read = read_settings({}, options.read)
    name = name_for(name_of(str(options.table)), options.table)
    print(starter_config(name, options.table, options.target, read))


def _predict(options: argparse.Namespace) -> None:
    from earnkeep import names
    from earnkeep.model.fitted import Model, beside
    from earnkeep.pipeline.resolve import read_settings
    from earnkeep.pipeline.spreadsheet import write_csv
    from earnkeep.reading.cells import dialect_of
    from earnkeep.reading.read import read_cells

    model = Model.load(options.model)
    read = read_settings(model.read, options.read)
    cells = read_cells(options.table, read)
    predicted = model.predict(cells, read)
    write_csv(beside(cells, predicted), sys.stdout.buffer, *dialect_of(cells, read))
    for kind, rows in predicted.attrs["counts"].items():
        print(f"{names.count(rows, 'row')} with {COUNTED[kind]}", file=sys.stderr)
