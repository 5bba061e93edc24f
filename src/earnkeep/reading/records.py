"""The rows of a text file whose dialect is known, as Arrow parses them."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from earnkeep import names
from earnkeep.errors import InputError
from earnkeep.reading import dialect

CACHED_BYTES = 2**19


class Miscut(Exception):
    """The file cannot be cut at its line ends, or has a fault that only `batches` can place."""


@dataclass(frozen=True)
class Records:
    source: Path | bytes
    encoding: str
    separator: str
    quotes: bool
    width: int
    lines_before_data: int
    block_bytes: int

    def batches(self) -> Iterator[pa.Table]:
        """The rows that are not blank, as text, from start to end."""
        ragged: list[pyarrow.csv.InvalidRow] = []
        options = self._options(self.lines_before_data, self.block_bytes, ragged.append)
        try:
            with self._as_utf8() as stream:
                for batch in pyarrow.csv.open_csv(stream, *options, self._converting()):
                    if len(rows := _without_blank_rows(pa.table(batch))):
                        yield rows
        except pa.ArrowInvalid as error:
            if not ragged:
                raise
            raise self._refusal(ragged[0]) from error

    def pieces(self) -> Iterator[tuple[bytes, int]]:
        """The file cut at line ends, for `parsed`. Each comes with the lines to skip in it."""
        rest, skipped = b"", self.lines_before_data
        with self._as_utf8() as stream:
            while block := stream.read(2 * self.block_bytes):
                if not (end := block.rfind(b"\n") + 1):
                    raise Miscut
                yield b"".join([rest, memoryview(block)[:end]]), skipped
                rest, skipped = block[end:], 0
        if rest:
            yield rest + b"\n", skipped

    def parsed(
        self, piece: bytes, skipped: int, floats: Collection[int], missing: list[str]
    ) -> pa.Table:
        """The rows of one piece, which needs no other. `floats` are numbers, if they all are."""
        options = self._options(skipped, max(CACHED_BYTES, 1000 * self.width), lambda _: None)
        for tried in (floats, ()) if floats else ((),):
            try:
                rows = pyarrow.csv.read_csv(
                    pa.BufferReader(piece), *options, self._converting(tried, missing)
                )
            except pa.ArrowInvalid:
                continue
            if len(rows) and str(rows.column(self.width - 1)[-1]).endswith("\n"):
                break  # the cut fell inside quotes
            # Only the text tells a blank row from one of NA.
            if len(filled := _without_blank_rows(rows)) == len(rows) or not tried:
                return filled
        raise Miscut

    def _as_utf8(self) -> pa.NativeFile:
        is_utf8 = self.encoding in ("ascii", "utf-8", "utf-8-sig")
        return pa.transcoding_input_stream(
            opened(self.source), "utf-8" if is_utf8 else self.encoding, "utf-8"
        )

    def _options(
        self, skipped: int, block_bytes: int, on_ragged: Callable[[pyarrow.csv.InvalidRow], None]
    ) -> tuple[pyarrow.csv.ReadOptions, pyarrow.csv.ParseOptions]:
        def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
            if not row.text.replace(self.separator, "").strip():
                return "skip"
            on_ragged(row)
            return "error"

        reading = pyarrow.csv.ReadOptions(
            column_names=list(map(str, range(self.width))),
            skip_rows=skipped,
            block_size=block_bytes,
            use_threads=False,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.separator,
            quote_char=self.quotes and '"',
            newlines_in_values=True,
            invalid_row_handler=skip_if_blank,
        )
        return reading, parsing

    def _converting(
        self, floats: Collection[int] = (), missing: Collection[str] = ()
    ) -> pyarrow.csv.ConvertOptions:
        types = {str(at): pa.float64() if at in floats else pa.string() for at in range(self.width)}
        return pyarrow.csv.ConvertOptions(column_types=types, null_values=["", *missing])

    def _refusal(self, row: pyarrow.csv.InvalidRow) -> InputError:
        if "\n" in row.text.strip():
            quoted = row.text[row.text.find('"') :]
            return dialect.stray_quote(f"row {row.number}", quoted, self.separator)
        return InputError(
            f"row {row.number} has {names.count(row.actual_columns, 'cell')} where "
            f"{self.width} are expected: {row.text[:60]!r}. Correct or delete the row, "
            "or set `read.separator` or `read.header_row`."
        )


def opened(source: Path | bytes) -> pa.NativeFile:
    if isinstance(source, bytes):
        return pa.BufferReader(source)
    with source.open("rb") as file:
        compression = "gzip" if file.read(2) == b"\x1f\x8b" else None
    return pa.input_stream(pa.OSFile(bytes(source)), compression=compression)


def _without_blank_rows(rows: pa.Table) -> pa.Table:
    blank = np.ones(len(rows), bool)
    for cells in rows.itercolumns():
        is_text = cells.type == pa.string()
        empty = pc.equal(pc.utf8_trim_whitespace(cells), "") if is_text else cells.is_null()
        if not (blank := blank & empty.to_numpy()).any():
            return rows
    return rows.filter(~blank)
