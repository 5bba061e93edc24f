"""What a dataset's results were made from."""

import platform
from pathlib import Path
from typing import Any

from earnkeep.pipeline import fingerprint


def provenance(params: dict[str, Any]) -> dict[str, Any]:
    config = params["config"]
    checksum = fingerprint.sha256(Path(params["table"]))
    distributions = sorted({"earnkeep", "snakemake", *fingerprint.LIBRARIES.values()})
    versions = {name: fingerprint.version(name) for name in distributions}
    return {
        "config": config,
        "inputs": {config["path"] or params["table"]: {"sha256": checksum}},
        "versions": {"python": platform.python_version()} | versions,
    }
