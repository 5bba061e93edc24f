"""The commented config that `earnkeep init` prints."""

import textwrap
from pathlib import Path

from earnkeep.config import Dataset, Read
from earnkeep.data.column import CATEGORIES, USABLE, Kind
from earnkeep.data.infer import infer
from earnkeep.data.intake import take_in
from earnkeep.words import config_lines, flow


def starter_config(name: str, path: Path, target: str, read: Read) -> str:
    """Run as it is, it gives the same results as no config at all."""
    defaults = Dataset(path=str(path), target=target, read=read)
    intake = take_in(path, defaults)
    layout = intake.parts.training
    schema = infer(intake.rows(layout), intake.parts.target, defaults, layout)

    settings = {"path": str(path), "target": schema.target}
    given = read.model_dump(exclude_defaults=True)
    lines = [config_lines(settings | ({"read": given} if given else {}))]
    lines.append("columns:  # the candidates, each with its inferred kind")
    for column in schema.columns:
        note = " ".join(schema.notes[column.name].split())
        entry = f"- {flow(column.name)}  # {column.kind}: {note}"
        lines.append(f"  {entry}" if column.kind in USABLE else f"  # {entry}")

    usable = [column for column in schema.columns if column.kind in USABLE]
    number = next((c.name for c in usable if c.kind is Kind.NUMERIC), "COLUMN")
    date = next((c.name for c in usable if c.kind is Kind.DATE), "COLUMN")
    graded = next((c for c in usable if c.kind in CATEGORIES and 2 < len(c.levels) < 8), None)
    suggestions: list[tuple[dict[str, object], str]] = [
        ({"nominal": [number]}, "numbers that are really codes"),
        ({"ordinal": {graded.name: [*graded.levels]} if graded else {}}, "grades, lowest first"),
        ({"keep": [number]}, "in every model"),
        ({"transform": "log"}, "model the logarithm of the target"),
        ({"split": {"by": "COLUMN"}}, "no group in two parts"),
        ({"split": {"order": date}}, "test on the latest rows"),
        ({"decisions": {"main": {"max_k": 5}}}, "at most five columns"),
        ({"offers": {"vendor": ["vendor_*"]}}, "is this block worth buying?"),
    ]
    lines += [f"# {config_lines(setting)}  # {why}" for setting, why in suggestions]
    body = textwrap.indent("\n".join(lines), "    ")
    return (
        f"# Save this, and run: earnkeep run --configfile FILE\ndatasets:\n  {flow(name)}:\n{body}"
    )
