"""CSV and its kin. chardet names the encoding, and Arrow parses."""

import codecs
import csv
import re
import statistics
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from earnkeep import names
from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import dialect, layout, limits
from earnkeep.reading.plain import is_worded, plain_numbers
from earnkeep.reading.remarks import Remark, remark

T = TypeVar("T")
U = TypeVar("U")

_BLOCK, _THREADS = 2**22, 2
_BATCHES_A_BLOCK = 2
# With every encoding on offer, a lone `é` or `£` is taken for Thai, Polish or Russian.
_ENCODINGS = [
    *["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"],
    *["cp1252", "cp932", "cp949", "gb18030"],
]


@dataclass(frozen=True)
class _File:
    source: Path | bytes
    encoding: str
    separator: str
    quotes: bool
    header: list[str]
    first_rows: list[list[str]]
    lines_before_data: int
    lines: int
    width: int
    worded: set[int]  # columns whose first cells already rule out plain numbers
    remarks: list[Remark]


def read_delimited(path: Path, read: Read) -> pd.DataFrame:
    """Columns of plain numbers as float64, and the others as text."""
    with _refusing_damage():
        file = _survey(path, read)
        columns = _columns(file, read, text=file.worded)
    header, remarks = _full_header(file, columns)
    table = _table(file, header, columns, read)
    table.attrs["remarks"] += file.remarks + remarks
    return table


def delimited_blocks(path: Path, read: Read) -> Iterator[pd.DataFrame]:
    """The cells as text, some megabytes of the file at a time."""
    with _refusing_damage():
        file = _survey(path, read)
        batches, header = _batches(file), None
        while block := list(islice(batches, _BATCHES_A_BLOCK)):
            columns = [pd.array(cells, "str") for cells in pa.Table.from_batches(block).columns]
            is_whole = header is None and len(block) < _BATCHES_A_BLOCK
            header = header or _full_header(file, columns)[0]
            table = _table(file, header, columns, read)
            # A nameless column that is empty here may be filled in another block.
            yield table if is_whole else table.reindex(columns=layout.column_names(header))
    if header is None:
        raise InputError(layout.NO_ROWS)


def _table(file: _File, header: list[str], columns: list[layout.Array], read: Read) -> pd.DataFrame:
    if read.quotes is None:
        dialect.refuse_stray_quotes(columns, file.separator, file.first_rows)
    table = layout.table_of(header, columns, read)
    table.attrs["separator"] = file.separator
    return table


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise _encoding_refusal(error) from error
    except (pa.ArrowInvalid, csv.Error) as error:
        if "invalid UTF8" in str(error):
            raise _encoding_refusal("it is not UTF-8 throughout") from error
        raise InputError(
            f"it cannot be split into cells ({str(error)[:100]}). "
            "Look for a quote that is never closed, or set `read.separator`."
        ) from error


def _open(source: Path | bytes) -> pa.NativeFile:
    if isinstance(source, bytes):
        return pa.BufferReader(source)
    with source.open("rb") as file:
        compression = "gzip" if file.read(2) == b"\x1f\x8b" else None
    return pa.input_stream(pa.OSFile(bytes(source)), compression=compression)


def _survey(source: Path | bytes, read: Read) -> _File:
    top, lines = _top_and_lines(source)
    encoding = (
        read.encoding
        or chardet.detect(top, max_bytes=_BLOCK, include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError(
            "it is not a table in CSV, a workbook or another format that earnkeep reads. "
            "If it is text with control characters, set `read.encoding`."
        )
    try:
        "".encode(encoding)
    except LookupError as error:
        raise _encoding_refusal(f"{encoding!r} is not a text encoding") from error
    encoding = codecs.lookup(encoding).name
    text = codecs.getincrementaldecoder(encoding)().decode(top).removeprefix("\ufeff")
    remarks = [] if read.encoding else _on_guessed(encoding, text)
    separator = read.separator or dialect.separator_of(text)
    if separator == "spaces":
        with _open(source) as stream:
            closed_up = dialect.with_single_spaces(stream.read().decode(encoding)).encode()
        spaced = read.model_copy(update={"separator": " ", "encoding": "utf-8"})
        return replace(_survey(closed_up, spaced), remarks=remarks)

    quotes = read.quotes is not False
    reader = dialect.rows_of(text, separator, quotes)
    rows, last_lines = [], [0]
    for row in islice(reader, (read.header_row or 0) + read.skip_rows + layout.TOP_ROWS):
        rows.append([] if row[:1] and re.fullmatch("sep=.?", row[0]) else row)
        last_lines.append(reader.line_num)
    at = layout.find_header(rows, read)
    start = min(at + 1 + read.skip_rows, len(rows))
    header, body = rows[at] if at >= 0 else [], [r for r in rows[start:] if "".join(r).strip()]
    if not body and lines <= reader.line_num + 1:
        raise InputError(layout.NO_ROWS)

    # A separator at the end of the line may be on the header only, or on the data only.
    width = statistics.mode(map(len, body or [header]))
    if header and ("".join(header[width:]).strip() or width > len(header) + 1):
        width = len(header)
    limits.check_shape(lines - last_lines[start], width)
    if read.quotes is None:
        for row in rows[:start]:
            dialect.refuse_hidden_rows(row, "the top of the file", separator, width, body)
    worded = {
        position
        for row in body[:3]
        for position, cell in enumerate(row[:width])
        if is_worded(cell, read)
    }
    skipped = last_lines[start]
    return _File(
        source, encoding, separator, quotes, header, body, skipped, lines, width, worded, remarks
    )


def _on_guessed(encoding: str, text: str) -> list[Remark]:
    """Only Unicode can be told from a file's bytes. Any other encoding is a guess."""
    if encoding.startswith(("ascii", "utf")):
        return []
    words = dict.fromkeys(word for word in re.split(r'[\s,;|"]+', text) if not word.isascii())
    return [remark("encoding", None, [], words, encoding)]


def _top_and_lines(source: Path | bytes) -> tuple[bytes, int]:
    """The first block, and a bound on the number of rows, from one quick pass over the bytes."""
    top, size, lines = b"", 0, 1
    with _open(source) as stream:
        while block := stream.read(_BLOCK):
            top = top or block
            size += len(block)
            limits.check_bytes(size)
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if b"\r" in block:
                lines += block.count(b"\r") - block.count(b"\r\n")
    return top, lines


def _columns(file: _File, read: Read, text: Collection[int]) -> list[layout.Array]:
    """Streams the file, so that the text of its numbers is never in memory all at once."""
    # The system backs only the pages that are written, so columns of text cost nothing here.
    numbers = np.empty((file.width, file.lines))
    texts: dict[int, list[pa.Array]] = {position: [] for position in text}
    late = set()
    rows = 0

    def convert(block: tuple[int, pa.RecordBatch]) -> tuple[pa.RecordBatch, list[int]]:
        """Stores its plain numbers, and names the columns that turn out to hold something else."""
        (first, batch), worded = block, []
        numeric = [position for position in range(file.width) if position not in texts]
        converted = plain_numbers(batch.select(numeric).columns, read)
        for position, values in zip(numeric, converted, strict=True):
            if values is None:
                worded.append(position)
            else:
                numbers[position, first : first + len(batch)] = values
        return batch, worded

    for batch, worded in _in_threads(convert, _numbered(_batches(file))):
        for position in set(worded) - texts.keys():
            texts[position] = []
            if rows:
                late.add(position)
        for position, chunks in texts.items():
            chunks.append(batch.column(position))
        rows += len(batch)
    if late:
        # These began as plain numbers, whose spelling was not kept.
        texts |= {position: [] for position in late}
        for batch in _batches(file):
            for position in late:
                texts[position].append(batch.column(position))
    return [
        pd.array(pa.chunked_array(texts[i], pa.string()), "str")
        if i in texts
        else numbers[i, :rows]
        for i in range(file.width)
    ]


def _numbered(batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Each with the position of its first row."""
    first = 0
    for batch in batches:
        yield first, batch
        first += len(batch)


def _in_threads(function: Callable[[T], U], blocks: Iterator[T]) -> Iterator[U]:
    """As `map`, but the next block is split into cells while two others are converted."""
    with ThreadPoolExecutor(_THREADS) as pool:
        coming: deque[Future[U]] = deque()
        for block in blocks:
            coming.append(pool.submit(function, block))
            if len(coming) > _THREADS:
                yield coming.popleft().result()
        yield from (future.result() for future in coming)


def _batches(file: _File) -> Iterator[pa.RecordBatch]:
    """The rows that are not blank, as text."""
    ragged = []

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(file.separator, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    positions = [str(position) for position in range(file.width)]
    options = pyarrow.csv.ReadOptions(
        column_names=positions,
        skip_rows=file.lines_before_data,
        encoding="utf8" if file.encoding in ("ascii", "utf-8", "utf-8-sig") else file.encoding,
        # Each block costs a few calls a column, so a wide table gets large blocks.
        block_size=max(_BLOCK, 4000 * file.width),
        use_threads=False,
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=file.separator,
        quote_char=file.quotes and '"',
        newlines_in_values=True,
        invalid_row_handler=skip_if_blank,
    )
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string()))
    try:
        with _open(file.source) as stream:
            for batch in pyarrow.csv.open_csv(stream, options, parsing, as_text):
                if len(batch := _without_blank_rows(batch)):
                    yield batch
    except pa.ArrowInvalid as error:
        if not ragged:
            raise
        row = ragged[0]
        if "\n" in row.text.strip():
            raise dialect.stray_quote(
                f"row {row.number}", row.text[row.text.find('"') :], file.separator
            ) from error
        raise InputError(
            f"row {row.number} has {names.count(row.actual_columns, 'cell')} where "
            f"{file.width} are expected: {row.text[:60]!r}. Correct or delete the row, "
            "or set `read.separator` or `read.header_row`."
        ) from error


def _without_blank_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    blank = np.ones(len(batch), bool)
    for cells in batch.columns:
        blank &= pc.utf8_length(pc.utf8_trim_whitespace(cells)).to_numpy() == 0
        if not blank.any():
            return batch
    return batch.filter(~blank)


def _full_header(file: _File, columns: list[layout.Array]) -> tuple[list[str], list[Remark]]:
    """It is one name short if the rows end in a separator or, as R's do, start with a name."""
    is_short = 0 < len(file.header) < file.width
    if not is_short or not any(cell == cell and str(cell).strip() for cell in columns[-1]):
        return [*file.header, *[""] * file.width][: file.width], []
    first = pd.Series(columns[0])
    if not first.is_unique or first[:100].astype(str).str.fullmatch(r"-?\d*[.,]\d*[1-9]").any():
        raise InputError(
            f"the header has {names.count(len(file.header), 'name')}, but the rows have "
            f"{file.width} cells. Name every column, or set `read.separator` or `read.header_row`."
        )
    cells = (row[0] for row in file.first_rows)
    return ["", *file.header], [remark("row_names", "(column 1)", [], cells, "the rows' names")]


def _encoding_refusal(cause: object) -> InputError:
    return InputError(
        f"its text cannot be decoded ({cause}). Set `read.encoding`, for example to cp1252."
    )
