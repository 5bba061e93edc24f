"""A file of new rows in, and the same rows with predictions out, a block at a time."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.model.fitted import Model, beside
from earnkeep.pipeline.spreadsheet import write_csv
from earnkeep.reading.cells import dialect_of
from earnkeep.reading.read import read_blocks


def write_predictions(
    model: Model, table: Path, read: Read, file: BinaryIO, *, explain: bool = False
) -> tuple[int, Counter[str]]:
    """Returns the number of rows, and of those with each kind of caution."""
    rows, counts, settled = 0, Counter[str](), dict[str, dict]()
    for cells in read_blocks(table, read):
        with _counting_from(rows):
            predicted = model.predict_typed(model.typed(cells, read, settled), explain=explain)
        if not rows:
            dialect = dialect_of(cells, read)
        counts.update(predicted.attrs["counts"])
        in_arrow = dict.fromkeys(predicted.columns.drop("caution"), "float64[pyarrow]")
        write_csv(beside(cells, predicted.astype(in_arrow)), file, *dialect, header=not rows)
        rows += len(cells)
    return rows, counts


@contextmanager
def _counting_from(rows: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not rows:
            raise
        raise InputError(
            f"the output stops after data row {rows:,}. Counting on from there, {error}"
        ) from error
