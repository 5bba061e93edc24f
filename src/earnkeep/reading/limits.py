"""How large a table may be. Each limit is checked before the memory is spent."""

from earnkeep.errors import InputError

MAX_BYTES = 8 * 10**9
MAX_COLUMNS = 50_000
MAX_CELLS = 600_000_000
# A sheet is held as Python objects, at several times the cost of a number.
MAX_WORKBOOK_BYTES = 2 * 10**9
MAX_SHEET_CELLS = 50_000_000


def check_bytes(size: int, *, workbook: bool = False) -> None:
    most = MAX_WORKBOOK_BYTES if workbook else MAX_BYTES
    if size > most:
        raise InputError(
            f"it holds more than the limit of {most / 1e9:g} GB, uncompressed. "
            "Save fewer rows or columns."
        )


def check_shape(rows: int, columns: int, *, workbook: bool = False) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Save fewer columns."
        )
    most = MAX_SHEET_CELLS if workbook else MAX_CELLS
    if rows * columns > most:
        raise InputError(
            f"it spans {rows:,} rows and {columns:,} columns, and the limit is {most:,} cells. "
            "Save fewer rows or columns."
        )
