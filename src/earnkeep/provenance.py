"""What a dataset's results were made from."""

import hashlib
import os
import platform
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from earnkeep.config import Dataset
from earnkeep.table_files import files_of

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
    "pyreadstat": "pyreadstat",
    "python_calamine": "python-calamine",
    "scipy": "scipy",
    "simpleeval": "simpleeval",
    "sklearn": "scikit-learn",
}


def provenance(settings: Dataset, table: Path | None, checksum: str | None) -> dict[str, Any]:
    distributions = sorted({"earnkeep", "snakemake", *LIBRARIES.values()})
    return {
        "config": settings.model_dump(),
        "inputs": {settings.path or str(table): {"sha256": checksum}} if table else {},
        "versions": {"python": platform.python_version()} | {d: version(d) for d in distributions},
    }


def sha256(path: Path) -> str:
    """That of a folder is taken over each part's digest and name."""
    if path.is_dir():
        lines = (
            f"{sha256(part)}  {part.relative_to(path).as_posix()}\n" for part in files_of(path)
        )
        return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"
