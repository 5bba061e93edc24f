"""Making sure that a run writes only into folders that are its own."""

import hashlib
import os
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from earnkeep.errors import InputError
from earnkeep.pipeline import files

STATE = Path(".earnkeep")
TOPS = (Path("results"), Path("figures"))
MARK = ".earnkeep"  # in each dataset's folder; it holds the path of the table


def name_for(name: str, table: Path) -> str:
    """`name`, unless its results belong to another table that still exists."""
    suffixed = f"{name}-{hashlib.sha256(os.fsencode(_source(table))).hexdigest()[:6]}"
    if (TOPS[0] / suffixed / MARK).is_file():
        return suffixed
    mark = TOPS[0] / name / MARK
    owner = Path(os.fsdecode(mark.read_bytes())) if mark.is_file() else table
    return suffixed if owner.is_file() and owner.resolve() != table.resolve() else name


def claim(name: str, table: Path | None) -> None:
    """Mark the dataset's folders as ours, and lock them until this process ends."""
    for folder in (top / name for top in TOPS):
        if table and table.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{table} lies in {folder}, where the results go. Move it first.")
        if folder.is_file() or (_has_files(folder) and not (folder / MARK).is_file()):
            raise InputError(
                f"{folder} holds files that earnkeep did not write."
                " Move them, or give the dataset another name (`--config name=NAME`)."
            )
    _lock((STATE / name / "lock").absolute())
    for top in TOPS:
        (top / name).mkdir(parents=True, exist_ok=True)
        # Written in place: a half-written mark still marks, and a partial file would not.
        source, mark = os.fsencode(_source(table) if table else ""), top / name / MARK
        if not mark.is_file() or mark.read_bytes() != source:
            mark.write_bytes(source)


def drop_outdated(name: str, current: list[str]) -> None:
    """Delete what the last whole run made and this one does not, such as a dropped decision."""
    record = STATE / name / "made.json"
    for path in map(Path, set(files.read(record) if record.is_file() else []) - set(current)):
        if any(path.resolve().is_relative_to((top / name).resolve()) for top in TOPS):
            path.unlink(missing_ok=True)
            if path.parent.is_dir() and not any(path.parent.iterdir()):
                path.parent.rmdir()
    files.write(record, current)


def _has_files(folder: Path) -> bool:
    return folder.is_dir() and any(path.is_file() for path in folder.rglob("*"))


def _source(table: Path) -> str:
    return os.path.relpath(table.resolve())


@cache
def _lock(path: Path) -> FileLock:
    """Snakemake locks only after planning, and planning already writes the settings files."""
    lock = FileLock(path, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another run is building {path.parent.name} in this folder. Wait for it to end."
        ) from None
    return lock
