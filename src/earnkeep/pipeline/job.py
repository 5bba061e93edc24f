"""One job: carry out an order, and leave a receipt. Failures go to the rule's log."""

import errno
import logging
import os
import tempfile
from pathlib import Path
from typing import Any

from earnkeep.config import Dataset
from earnkeep.errors import InputError
from earnkeep.pipeline import REFUSED, files, folders, paths
from earnkeep.pipeline.saved import SavedAnalysis

NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


def run(order_file: str, receipt: str, log: str, part: str = "") -> bool:
    """Whether it has succeeded. `part` is the job's share of a sweep."""
    logging.basicConfig(filename=log, filemode="w", format="%(message)s", encoding="utf-8")
    logging.getLogger("earnkeep").setLevel(logging.INFO)
    logging.captureWarnings(True)
    order = files.read(order_file)
    try:
        _carry_out(order, part)
        files.write(receipt, Path(order_file).read_bytes())
    except InputError as error:
        logging.error("%s%s: %s", REFUSED, order["dataset"], error)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            logging.error("%sthere is no room to write in results/%s.", REFUSED, order["dataset"])
        else:
            logging.exception("The job failed.")
    else:
        return True
    return False


def _carry_out(order: dict[str, Any], part: str) -> None:
    name, table, settings = order["dataset"], Path(order.get("table", "")), _settings(order)
    reads, makes = (
        [tuple(part if word == paths.PART else word for word in key) for key in order[side]]
        for side in ("reads", "makes")
    )
    tempfile.tempdir = os.fspath(folders.work(name))  # the system's may lie in memory
    analysis, reads_table = SavedAnalysis(table, settings, name, reads, makes), ("schema",) in makes
    if reads_table:
        analysis.schema.roster.check(files.read(folders.named_columns(name)))
    analysis.save()
    if reads_table:
        files.write(folders.roster(name), analysis.schema.roster._asdict())


def _settings(order: dict[str, Any]) -> Dataset:
    """Only what the step lists. Reading any other is an error, not a stale result."""
    listed = order["settings"]
    placeholders = {"target": "", "path": None if listed.get("synthetic") else ""}
    return _restricted(Dataset.model_validate(placeholders | listed), listed)


def _restricted(settings: Any, listed: dict[str, Any]) -> Any:
    fields = settings if isinstance(settings, dict) else vars(settings)
    for name, value in list(fields.items()):
        if name not in listed:
            del fields[name]
        elif name == "decisions" or hasattr(value, "model_fields_set"):
            _restricted(value, listed[name])
    return settings
