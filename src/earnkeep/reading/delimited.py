"""CSV and its kin. chardet names the encoding, CleverCSV the separator, and Arrow parses."""

import codecs
import csv
import io
import re
import statistics
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chardet
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from earnkeep import names
from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import layout, limits
from earnkeep.reading.plain import plain_numbers

_BLOCK = 2**22
# With every encoding on offer, a lone `é` or `£` is taken for Thai, Polish or Russian.
_ENCODINGS = [
    *["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"],
    *["cp1252", "cp932", "cp949", "gb18030"],
]


@dataclass(frozen=True)
class _File:
    path: Path
    encoding: str
    separator: str
    header: list[str]
    lines_before_data: int
    lines: int
    width: int
    worded: set[int]  # columns whose first cells already rule out plain numbers


def read_delimited(path: Path, read: Read, *, convert: bool) -> pd.DataFrame:
    """The cells as text. With `convert`, columns of plain numbers are float64 already."""
    try:
        file = _survey(path, read)
        columns = _columns(file, read, text=file.worded if convert else range(file.width))
    except UnicodeError as error:
        raise _encoding_refusal(error) from error
    except (pa.ArrowInvalid, csv.Error, clevercsv.Error) as error:
        if "invalid UTF8" in str(error):
            raise _encoding_refusal("it is not UTF-8 throughout") from error
        raise InputError(
            f"it cannot be split into cells ({str(error)[:100]}). "
            "Look for a quote that is never closed, or set `read.separator`."
        ) from error
    _check_last_column(file, columns[-1])
    header = [*file.header, *[""] * file.width][: file.width]
    table = layout.table_of(header, columns, read)
    table.attrs["separator"] = file.separator
    return table


def _open(path: Path) -> pa.NativeFile:
    with path.open("rb") as file:
        compression = "gzip" if file.read(2) == b"\x1f\x8b" else None
    return pa.input_stream(pa.OSFile(bytes(path)), compression=compression)


def _survey(path: Path, read: Read) -> _File:
    top, lines = _top_and_lines(path)
    encoding = (
        read.encoding
        or chardet.detect(top, max_bytes=_BLOCK, include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError(
            "it is not a table in CSV, Excel, OpenDocument or Parquet format. "
            "If it is text with control characters, set `read.encoding`."
        )
    try:
        "".encode(encoding)
    except LookupError as error:
        raise _encoding_refusal(f"{encoding!r} is not a text encoding") from error
    encoding = codecs.lookup(encoding).name
    text = codecs.getincrementaldecoder(encoding)().decode(top).removeprefix("\ufeff")
    separator = read.separator or _separator(text)

    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    rows, last_lines = [], []
    for row in islice(reader, (read.header_row or 0) + layout.TOP_ROWS):
        rows.append([] if row[:1] and re.fullmatch("sep=.?", row[0]) else row)
        last_lines.append(reader.line_num)
    at = layout.find_header(rows, read)

    # A separator at the end of the line may be on the header only, or on the data only.
    header = rows[at]
    width = statistics.mode([len(r) for r in rows[at + 1 :] if "".join(r).strip()] or [len(header)])
    if "".join(header[width:]).strip() or width > len(header) + 1:
        width = len(header)
    limits.check_shape(lines - last_lines[at], width)
    if not any("".join(row).strip() for row in rows[at + 1 :]) and lines <= reader.line_num + 1:
        raise InputError("it has a header but no rows of data.")
    worded = {
        position
        for row in rows[at + 1 : at + 4]
        for position, cell in enumerate(row[:width])
        if cell.strip("0123456789+-.eE") and cell not in read.missing
    }
    return _File(path, encoding, separator, header, last_lines[at], lines, width, worded)


def _top_and_lines(path: Path) -> tuple[bytes, int]:
    """The first block, and a bound on the number of rows, from one quick pass over the bytes."""
    top, size, lines = b"", 0, 1
    with _open(path) as stream:
        while block := stream.read(_BLOCK):
            top = top or block
            size += len(block)
            limits.check_bytes(size)
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if b"\r" in block:
                lines += block.count(b"\r") - block.count(b"\r\n")
    return top, lines


def _separator(text: str) -> str:
    if declared := re.match(r'"?sep=(.)', text):
        return declared[1]
    lines = text[:6000].replace("\0", "").splitlines(keepends=True)
    sample = "".join(lines[:-1] if len(lines) > 3 else lines)
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    return (dialect and dialect.delimiter) or ","


def _columns(file: _File, read: Read, text: Collection[int]) -> list[layout.Column]:
    """Streams the file, so that the text of its numbers is never in memory all at once."""
    # The system backs only the pages that are written, so columns of text cost nothing here.
    numbers = np.empty((file.width, file.lines))
    texts: dict[int, list[pa.Array]] = {position: [] for position in text}
    late = set()
    rows = 0
    for batch in _read_ahead(_batches(file)):
        cells = batch.columns
        numeric = [position for position in range(file.width) if position not in texts]
        converted = plain_numbers([cells[position] for position in numeric], read)
        for i, values in zip(numeric, converted, strict=True):
            if values is not None:
                numbers[i, rows : rows + len(batch)] = values
                continue
            texts[i] = []
            if rows:
                late.add(i)
        for position, chunks in texts.items():
            chunks.append(cells[position])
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


def _read_ahead(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Splits the next block into cells while the caller converts this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch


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
        delimiter=file.separator, newlines_in_values=True, invalid_row_handler=skip_if_blank
    )
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string()))
    try:
        with _open(file.path) as stream:
            for batch in pyarrow.csv.open_csv(stream, options, parsing, as_text):
                if len(batch := _without_blank_rows(batch)):
                    yield batch
    except pa.ArrowInvalid as error:
        if not ragged:
            raise
        row = ragged[0]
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


def _check_last_column(file: _File, column: layout.Column) -> None:
    """Two faults that Arrow lets pass, and that would shift or swallow cells."""
    if file.width > len(file.header) and any(v == v and str(v).strip() for v in column):
        raise InputError(
            f"the header has {names.count(len(file.header), 'name')}, but the rows have "
            f"{file.width} cells. Name every column, or set `read.separator` or `read.header_row`."
        )
    *swallowed, end = str(column[-1] if len(column) else "").split("\n")
    if any(line.count(file.separator) == file.width - 1 for line in swallowed[1:]) and not end:
        raise InputError(f"data row {len(column)} opens a quote that is never closed. Remove it.")


def _encoding_refusal(cause: object) -> InputError:
    return InputError(
        f"its text cannot be decoded ({cause}). Set `read.encoding`, for example to cp1252."
    )
