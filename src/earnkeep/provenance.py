"""What a dataset's results were made from."""

import hashlib
import platform
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from earnkeep.config import Dataset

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


def provenance(settings: Dataset, table: Path | None) -> dict[str, Any]:
    distributions = sorted({"earnkeep", "snakemake", *LIBRARIES.values()})
    return {
        "config": settings.model_dump(),
        "inputs": {settings.path or str(table): {"sha256": sha256(table)}} if table else {},
        "versions": {"python": platform.python_version()} | {d: version(d) for d in distributions},
    }


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not installed"
