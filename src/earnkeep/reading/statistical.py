"""Stata, SPSS and SAS files, through ReadStat. Their missing codes come as gaps."""

import json
import re
from pathlib import Path

import pandas as pd
lazy import pyreadstat

from earnkeep.errors import InputError
from earnkeep.reading import layout, limits
from earnkeep.reading.spelling import as_cell, spell

# How each format's files start, by the name of its reader.
_STARTS = {
    "read_dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "read_sav": rb"\$FL[23]",
    "read_sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "read_xport": rb"HEADER RECORD\*{7}LIB",
}


def reader_for(start: bytes) -> str | None:
    return next((name for name, pattern in _STARTS.items() if re.match(pattern, start)), None)


def read_statistical(path: Path, reader: str, encoding: str | None) -> pd.DataFrame:
    """Labelled columns hold their codes, and `attrs["stored"]` the labels."""
    limits.WHOLE.check_bytes(path.stat().st_size)
    read = getattr(pyreadstat, reader)
    try:
        _, about = read(str(path), encoding=encoding, metadataonly=True)
        limits.WHOLE.check_shape(about.number_rows or 0, about.number_columns)
        table, about = read(str(path), encoding=encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"it is not a Stata, SPSS or SAS file that can be read ({error})."
            " If it is whole, set `read.encoding`."
        ) from error
    if table.empty:
        raise InputError(layout.NO_ROWS)
    labels = {
        name: {spell(as_cell(code)): as_cell(label) for code, label in labelled.items() if label}
        for name, labelled in about.variable_value_labels.items()
    }
    table.attrs["stored"] = json.dumps({"labels": labels})
    return table
