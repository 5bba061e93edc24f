"""CSV and its kin. chardet names the encoding, and Arrow parses."""

import codecs
import csv
import re
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa

from earnkeep import names
from earnkeep.config import Read
from earnkeep.errors import InputError
from earnkeep.reading import dialect, layout, limits
from earnkeep.reading.gather import gathered
from earnkeep.reading.records import CACHED_BYTES, Records, opened
from earnkeep.reading.remarks import Remark, remark
from earnkeep.scratch import IN_MEMORY, Scratch

_BLOCK = 2**22
_BATCHES_A_BLOCK = 4
# With every encoding on offer, a lone `é` or `£` is taken for Thai, Polish or Russian.
_ENCODINGS = [
    *["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"],
    *["cp1252", "cp932", "cp949", "gb18030"],
]


@dataclass(frozen=True)
class _File:
    records: Records
    header: list[str]
    first_rows: list[list[str]]
    lines: int
    remarks: list[Remark]


def read_delimited(path: Path, read: Read, scratch: Scratch) -> pd.DataFrame:
    """Columns of plain numbers as float64, and the others as text."""
    with _refusing_damage():
        file = _survey(path, read)
        columns = gathered(file.records, file.first_rows, file.lines, read, scratch)
    header, remarks = _full_header(file, columns)
    table = _table(file, header, columns, read, scratch)
    table.attrs["remarks"] += file.remarks + remarks
    return table


def delimited_blocks(path: Path, read: Read) -> Iterator[pd.DataFrame]:
    """The cells as text, some megabytes of the file at a time."""
    with _refusing_damage():
        file = _survey(path, read)
        # Arrow reads dozens of batches ahead, so smaller ones save much memory.
        records = replace(file.records, block_bytes=file.records.block_bytes // 2)
        batches, header = records.batches(), None
        while block := list(islice(batches, _BATCHES_A_BLOCK)):
            columns = [pd.array(cells, "str") for cells in pa.concat_tables(block).columns]
            is_whole = header is None and len(block) < _BATCHES_A_BLOCK
            header = header or _full_header(file, columns)[0]
            table = _table(file, header, columns, read, IN_MEMORY)
            # A nameless column that is empty here may be filled in another block.
            yield table if is_whole else table.reindex(columns=layout.column_names(header))
    if header is None:
        raise InputError(layout.NO_ROWS)


def _table(
    file: _File, header: list[str], columns: list[layout.Array], read: Read, scratch: Scratch
) -> pd.DataFrame:
    if read.quotes is None:
        dialect.refuse_stray_quotes(columns, file.records.separator, file.first_rows)
    table = layout.table_of(header, columns, read, scratch)
    table.attrs["separator"] = file.records.separator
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


def _survey(source: Path | bytes, read: Read) -> _File:
    top, size, lines = _top_and_lines(source)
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
        limits.WHOLE.check_bytes(size)
        with opened(source) as stream:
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
    limits.IN_BLOCKS.check_shape(lines - last_lines[start], width)
    if read.quotes is None:
        for row in rows[:start]:
            dialect.refuse_hidden_rows(row, "the top of the file", separator, width, body)
    # Each block costs a few calls a column, so a wide table gets large blocks.
    block = max(_BLOCK, 4000 * width)
    records = Records(source, encoding, separator, quotes, width, last_lines[start], block)
    return _File(records, header, body, lines, remarks)


def _on_guessed(encoding: str, text: str) -> list[Remark]:
    """Only Unicode can be told from a file's bytes. Any other encoding is a guess."""
    if encoding.startswith(("ascii", "utf")):
        return []
    words = dict.fromkeys(word for word in re.split(r'[\s,;|"]+', text) if not word.isascii())
    return [remark("encoding", None, [], words, encoding)]


def _top_and_lines(source: Path | bytes) -> tuple[bytes, int, int]:
    """The first block, the size, and a bound on the number of rows, from one quick pass."""
    with opened(source) as stream:
        top = block = stream.read(_BLOCK)
        size, lines = 0, 1
        while block:
            limits.IN_BLOCKS.check_bytes(size := size + len(block))
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            if b"\r" in block:
                lines += block.count(b"\r") - block.count(b"\r\n")
            block = stream.read(CACHED_BYTES)
    return top, size, lines


def _full_header(file: _File, columns: list[layout.Array]) -> tuple[list[str], list[Remark]]:
    """It is one name short if the rows end in a separator or, as R's do, start with a name."""
    width = file.records.width
    is_short = 0 < len(file.header) < width
    if not is_short or not any(cell == cell and str(cell).strip() for cell in columns[-1]):
        return [*file.header, *[""] * width][:width], []
    first = pd.Series(columns[0])
    if not first.is_unique or first[:100].astype(str).str.fullmatch(r"-?\d*[.,]\d*[1-9]").any():
        raise InputError(
            f"the header has {names.count(len(file.header), 'name')}, but the rows have "
            f"{width} cells. Name every column, or set `read.separator` or `read.header_row`."
        )
    cells = (row[0] for row in file.first_rows)
    return ["", *file.header], [remark("row_names", "(column 1)", [], cells, "the rows' names")]


def _encoding_refusal(cause: object) -> InputError:
    return InputError(
        f"its text cannot be decoded ({cause}). Set `read.encoding`, for example to cp1252."
    )
