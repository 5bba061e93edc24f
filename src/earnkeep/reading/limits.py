"""How large a table may be. Each limit is checked before the memory is spent."""

from typing import NamedTuple

from earnkeep.errors import InputError

MAX_COLUMNS = 50_000


class Limits(NamedTuple):
    size: int  # in bytes, uncompressed
    cells: int

    def check_bytes(self, size: int) -> None:
        if size > self.size:
            raise InputError(
                f"it holds more than the limit of {self.size / 1e9:g} GB, uncompressed. "
                "Save fewer rows or columns."
            )

    def check_shape(self, rows: int, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise InputError(
                f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Save fewer columns."
            )
        if rows * columns > self.cells:
            raise InputError(
                f"it spans {rows:,} rows and {columns:,} columns, and the limit is"
                f" {self.cells:,} cells. Save fewer rows or columns."
            )


IN_BLOCKS = Limits(16 * 10**9, 1_800_000_000)
WHOLE = Limits(8 * 10**9, 600_000_000)
# A sheet is held as Python objects, at several times the cost of a number.
WORKBOOK = Limits(2 * 10**9, 50_000_000)
