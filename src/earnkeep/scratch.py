"""Room for a table that may be larger than memory: what does not fit goes to disk, and is mapped.

The files are Python's temporary ones. They have no name, and go with the last array on them.
"""

import mmap
import tempfile
import weakref
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

HELD_BYTES = 2**27
FILE_BYTES = 2**28  # small arrays share a file, since each takes a descriptor
ALIGNMENT = 64


class Scratch:
    def __init__(self, held_bytes: float | None = None) -> None:
        self._room = HELD_BYTES if held_bytes is None else held_bytes
        self._files: list[_File] = []

    def lines(self, count: int, length: int) -> Lines:
        """Room for columns of numbers, to be written a block of rows at a time."""
        if self._holds(size := 8 * count * length):
            return Lines(np.empty((count, length)))
        self._files.insert(0, file := _File(size))
        file.used = size
        return Lines(file.content.view(float).reshape(count, length), file)

    def keep[T](self, column: T) -> T:
        """The same cells, which may no longer be written to."""
        cells: Any = column
        if self._room == np.inf:
            return column
        if isinstance(cells, np.ndarray) and cells.dtype != object:
            cells = self._keep(np.ascontiguousarray(cells).view(np.uint8)).view(cells.dtype)
        elif isinstance(cells, pd.arrays.ArrowStringArray):
            chunks = map(self.keep, pa.chunked_array(pa.array(cells)).chunks)
            cells = pd.array(pa.chunked_array(chunks, pa.large_string()), cells.dtype)
        elif isinstance(cells, pa.LargeStringArray):
            parts = [
                b and pa.py_buffer(self._keep(np.frombuffer(b, "u1"))) for b in cells.buffers()
            ]
            cells = pa.Array.from_buffers(cells.type, len(cells), parts, offset=cells.offset)
        return cells

    def _holds(self, size: int) -> bool:
        if fits := size <= self._room:
            self._room -= size
        return fits

    def _keep(self, content: np.ndarray) -> np.ndarray:
        is_mapped = any(np.may_share_memory(content, file.content) for file in self._files)
        if is_mapped or self._holds(len(content)):
            return content
        if not self._files or self._files[-1].used + len(content) > len(self._files[-1].content):
            self._files.append(_File(max(len(content), FILE_BYTES)))
        file = self._files[-1]
        file.write(start := file.used, content)
        file.used += len(content) + -len(content) % ALIGNMENT
        return file.content[start : start + len(content)]


class _File:
    """Written through the system and not through the map, so that a full disk is a plain error."""

    def __init__(self, size: int) -> None:
        self._file, self.used = tempfile.TemporaryFile(), 0  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._file.truncate(size)
        self.content = np.frombuffer(
            mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ), np.uint8
        )

    def write(self, start: int, content: np.ndarray) -> None:
        self._file.seek(start)
        self._file.write(np.ascontiguousarray(content).data)
        self._file.flush()


class Lines:
    """The system backs only what is written, so a line that stays empty costs nothing."""

    def __init__(self, values: np.ndarray, file: _File | None = None) -> None:
        self.values, self._file = values, file

    def write(self, line: int, first: int, values: np.ndarray) -> None:
        if self._file:
            self._file.write(8 * (line * self.values.shape[1] + first), values)
        else:
            self.values[line, first : first + len(values)] = values


IN_MEMORY = Scratch(np.inf)
