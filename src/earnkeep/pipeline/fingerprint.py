"""Digests of the code and the data that a job depends on, which Snakemake does not track."""

import hashlib
import re
from functools import cache
from importlib import metadata
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A pattern, since parsing every module would double the time of a run with nothing to do.
IMPORT = re.compile(rb"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)
# The libraries whose version can change a result, by the name that imports them.
LIBRARIES = {
    "chardet": "chardet",
    "clevercsv": "clevercsv",
    "jinja2": "jinja2",
    "matplotlib": "matplotlib",
    "numba": "numba",
    "numpy": "numpy",
    "pandas": "pandas",
    "pyarrow": "pyarrow",
    "python_calamine": "python-calamine",
    "scipy": "scipy",
    "simpleeval": "simpleeval",
    "sklearn": "scikit-learn",
}
HASH_UP_TO = 2**25


def code(*sources: Path) -> dict[str, str]:
    """A digest of `sources` and every module that they import, and their libraries' versions."""
    files, libraries, waiting = set[Path](), set[str](), list(sources)
    while waiting:
        if (source := waiting.pop()) not in files:
            files.add(source)
            modules, outside = _imports(source)
            waiting += modules
            libraries |= outside
    digest = hashlib.sha256(b"".join(sorted(_digest(file) for file in files))).hexdigest()
    return {"source": digest} | {name: version(name) for name in sorted(libraries)}


def table(path: Path) -> str | None:
    """Its content if it is small; else what changes whenever it is written or replaced."""
    if not path.is_file():
        return None
    status = path.stat()
    if status.st_size <= HASH_UP_TO:
        return sha256(path)
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:  # under --sdm conda, only the jobs have it
        return "not installed"


@cache
def _digest(source: Path) -> bytes:
    return hashlib.sha256(source.read_bytes()).digest()


@cache
def _imports(source: Path) -> tuple[list[Path], set[str]]:
    modules, libraries = [], set()
    for origin, members, plain in IMPORT.findall(source.read_bytes()):
        top, *inner = (origin or plain).decode().split(".")
        if top in LIBRARIES:
            libraries.add(LIBRARIES[top])
        elif top == "earnkeep":
            home = PACKAGE.joinpath(*inner)
            modules += [home.with_suffix(".py"), home / "__init__.py"] if inner else []
            modules += [home / f"{member}.py" for member in re.findall(r"\w+", members.decode())]
    return [module for module in modules if _exists(module)], libraries


@cache
def _exists(path: Path) -> bool:
    return path.is_file()
