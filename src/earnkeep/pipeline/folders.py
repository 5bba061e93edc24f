"""Making sure that a run writes only into folders that are its own."""

import hashlib
import os
import sys
from pathlib import Path

from earnkeep import names
from earnkeep.config import folder_name
from earnkeep.errors import InputError
from earnkeep.pipeline import ORDERS, files

STATE = Path(".earnkeep")
TOPS = (Path("results"), Path("figures"))
MARK = ".earnkeep"  # in each dataset's folder; it holds the path of the table


def name_for(name: str, table: Path, target: str) -> str:
    """`name` or, if that folder answers another question, `name` with a suffix."""
    source = _source(table)
    by_table, by_target = f"{name}-{_tag(source)}", f"{name}-{folder_name(target, 60)}"
    owner = _question(name)
    likely = by_target if owner and owner[0] == source else by_table
    options = [name, likely, f"{name}-{_tag(source, target)}"]
    own = (n for n in (*options, by_table, by_target) if _answers(n, source, target))
    return next(own, None) or next((n for n in options if not _question(n)), options[-1])


def check(name: str, table: Path | None) -> None:
    for folder in (top / name for top in TOPS):
        if table and table.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{table} lies in {folder}, where the results go. Move it first.")
        if folder.is_file() or not ((folder / MARK).is_file() or _is_empty(folder)):
            raise InputError(
                f"{folder} holds files that earnkeep did not write."
                " Move them, or give the dataset another name (`--config name=NAME`)."
            )


def claim(name: str, table: Path | None, target: str) -> None:
    """Mark the dataset's folders as ours. Only a name that the user chose can be in use."""
    source = _source(table) if table else ""
    if (owner := _question(name)) and not _answers(name, source, target):
        was = f"{owner[1]!r} in {owner[0] or 'a synthetic table'}"
        print(f"{TOPS[0] / name} is about {was}. This run replaces it.", file=sys.stderr)
    for top in TOPS:
        (top / name).mkdir(parents=True, exist_ok=True)
        # Written in place: a half-written mark still marks, and a partial file would not.
        mark = top / name / MARK
        if not mark.is_file() or mark.read_bytes() != os.fsencode(source):
            mark.write_bytes(os.fsencode(source))


def work(name: str) -> Path:
    return TOPS[0] / name / "work"


def roster(name: str) -> Path:
    """The target and the columns of the last table that was read into this folder."""
    return work(name) / "roster.json"


def named_columns(name: str) -> Path:
    """The settings that name columns for a study. They are checked, but no reason to run again."""
    return ORDERS / f"{name}.names.json"


def drop_outdated(name: str, current: list[str]) -> None:
    """Delete what the last whole run made and this one does not, such as a dropped decision."""
    record = STATE / name / "made.json"
    for path in map(Path, set(files.read(record) if record.is_file() else []) - set(current)):
        if any(path.resolve().is_relative_to((top / name).resolve()) for top in TOPS):
            path.unlink(missing_ok=True)
            if path.parent.is_dir() and not any(path.parent.iterdir()):
                path.parent.rmdir()
    files.write(record, current)


def _question(name: str) -> tuple[str, str] | None:
    """The table and the target that a folder has results for."""
    mark = TOPS[0] / name / MARK
    if not mark.is_file() or not roster(name).is_file():
        return None
    return os.fsdecode(mark.read_bytes()), files.read(roster(name))["target"]


def _answers(name: str, source: str, target: str) -> bool:
    if (owner := _question(name)) is None or owner[0] != source:
        return False
    return names.find(target, [owner[1], *files.read(roster(name))["columns"]]) == owner[1]


def _is_empty(folder: Path) -> bool:
    return not any(path.is_file() for path in folder.rglob("*"))


def _source(table: Path) -> str:
    return os.path.relpath(table.resolve())


def _tag(*words: str) -> str:
    return hashlib.sha256(os.fsencode("\n".join(words))).hexdigest()[:6]
