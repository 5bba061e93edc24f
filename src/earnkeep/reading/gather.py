"""A text file's rows, gathered into columns: plain numbers as float64, and the others as text."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from earnkeep.config import Read
from earnkeep.reading.layout import Array
from earnkeep.reading.plain import is_fraction, is_worded, plain_numbers
from earnkeep.reading.records import Miscut, Records
from earnkeep.scratch import Scratch

THREADS, TELLING_ROWS = 2, 10


class Block(NamedTuple):
    rows: pa.Table
    numbers: dict[int, np.ndarray | None]  # by column; None where a cell is no plain number


def gathered(
    records: Records, first_rows: list[list[str]], most_rows: int, read: Read, scratch: Scratch
) -> list[Array]:
    """The first rows show which columns are surely text, and which may go straight to floats."""
    whole = [row for row in first_rows[:TELLING_ROWS] if len(row) == records.width]
    tops = list(enumerate(zip(*whole, strict=True)))
    text = {at for at, cells in tops if any(is_worded(cell, read) for cell in cells)}
    floats = {at for at, cells in tops if any(is_fraction(cell, read) for cell in cells)} - text

    def in_pieces(wanted: set[int]) -> Iterator[Block]:
        def block(piece: tuple[bytes, int]) -> Block:
            return _block(records.parsed(*piece, floats - wanted, read.missing), wanted, read)

        return _in_threads(block, records.pieces())

    def in_order(wanted: set[int]) -> Iterator[Block]:
        return _in_threads(lambda rows: _block(rows, wanted, read), records.batches())

    shape = records.width, most_rows
    try:
        return _columns(in_pieces, text, shape, scratch)
    except Miscut:
        return _columns(in_order, text, shape, scratch)


def _columns(
    blocks: Callable[[set[int]], Iterator[Block]],
    text: set[int],
    shape: tuple[int, int],
    scratch: Scratch,
) -> list[Array]:
    lines, rows = scratch.lines(*shape), 0
    texts: dict[int, list[pa.Array]] = {at: [] for at in text}
    late: dict[int, list[pa.Array]] = {}

    def keep_text(block: Block, columns: dict[int, list[pa.Array]]) -> None:
        for at, chunks in columns.items():
            cells = block.rows.column(at).cast(pa.large_string()).combine_chunks()
            chunks.append(scratch.keep(cells))

    for block in blocks(text):
        for at, values in block.numbers.items():
            if values is None:
                late[at] = []
            else:
                lines.write(at, rows, values)
        keep_text(block, texts)
        rows += len(block.rows)
    # These began as plain numbers, whose spelling was not kept.
    for block in blocks(set(range(shape[0]))) if late else ():
        keep_text(block, late)
    texts |= late
    return [
        pd.array(pa.chunked_array(texts[at], pa.large_string()), "str")
        if at in texts
        else lines.values[at, :rows]
        for at in range(shape[0])
    ]


def _block(rows: pa.Table, text: set[int], read: Read) -> Block:
    types = rows.schema.types
    floats = [at for at, kind in enumerate(types) if kind == pa.float64()]
    others = [at for at, kind in enumerate(types) if kind != pa.float64() and at not in text]
    if not len(rows):
        return Block(rows, {})
    spelled = [cells.combine_chunks() for cells in rows.select(others).itercolumns()]
    numbers = dict(zip(others, plain_numbers(spelled, read), strict=True))
    if floats:
        (batch,) = rows.select(floats).combine_chunks().to_batches()
        lines = batch.to_tensor(null_to_nan=True, row_major=False).to_numpy().T
        gaps = len(rows) - np.isfinite(lines).sum(axis=1)  # or else a spelled-out inf or nan
        for at, line, count, cells in zip(floats, lines, gaps, batch.columns, strict=True):
            numbers[at] = line if count == cells.null_count else None
    return Block(rows, numbers)


def _in_threads[T](function: Callable[[Any], T], blocks: Iterator[Any]) -> Iterator[T]:
    """As `map`, but the next blocks are worked on while one is being used."""
    with ThreadPoolExecutor(THREADS) as pool:
        coming: deque[Future[T]] = deque()
        for block in blocks:
            coming.append(pool.submit(function, block))
            if len(coming) > THREADS:
                yield coming.popleft().result()
        yield from (future.result() for future in coming)
