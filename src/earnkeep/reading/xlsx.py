"""What an .xlsx file says that calamine does not pass on. Other workbooks say nothing here."""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from earnkeep.reading import limits

Place = tuple[int, int]  # row and column, from 0

_CELL = rb'<c r="([A-Z]+)(\d+)"'
_FILLED = re.compile(_CELL + rb"[^>]*(?<!/)>(?!</c>)")
# A formula whose result is text may rightly hold nothing.
_UNCOMPUTED = re.compile(
    _CELL + rb'(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_BUILT_IN_PERCENTAGES = {"9", "10"}


def check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.WORKBOOK.check_bytes(sum(part.file_size for part in archive.infolist()))
        # calamine fills the whole rectangle, so one stray cell far away could exhaust the memory.
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            row, column = _place(corner) if corner else (0, 0)
            if (row + 1) * (column + 1) > limits.WORKBOOK.cells:
                # The stated corner may be a cell that only has a format.
                row = column = 0
                for place in map(_place, _FILLED.finditer(archive.read(name))):
                    row, column = max(row, place[0]), max(column, place[1])
                    limits.WORKBOOK.check_shape(row + 1, column + 1)


def beyond_values(path: Path, sheet: str) -> tuple[list[Place], list[Place]]:
    """The formulas that have no stored value, and the numbers that are shown as percentages."""
    if not zipfile.is_zipfile(path):
        return [], []
    with zipfile.ZipFile(path) as archive:
        try:
            cells = archive.read(_part_of(archive, sheet))
            styles = _percentage_styles(archive)
        except KeyError:
            return [], []
    uncomputed = _UNCOMPUTED.finditer(cells) if b"<f" in cells else []
    styled = _CELL + rb' s="(?:%b)"[^>]*(?<!/)>' % "|".join(styles).encode()
    shown = re.finditer(styled, cells) if styles else []
    return list(map(_place, uncomputed)), list(map(_place, shown))


def _place(cell: re.Match[bytes]) -> Place:
    letters, row = cell.groups()
    return int(row) - 1, sum((c - 64) * 26**i for i, c in enumerate(reversed(letters))) - 1


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[dict[str, str]]:
    """The attributes of each element at `path`, without their namespaces."""
    found = ElementTree.fromstring(archive.read(part)).iterfind(path)
    return [{key.split("}")[-1]: value for key, value in each.items()} for each in found]


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    ids = {s["name"]: s["id"] for s in _elements(archive, "xl/workbook.xml", ".//{*}sheet")}
    parts = {r["Id"]: r["Target"] for r in _elements(archive, "xl/_rels/workbook.xml.rels", "*")}
    return "xl/" + parts[ids[sheet]].removeprefix("/xl/")


def _percentage_styles(archive: zipfile.ZipFile) -> list[str]:
    formats = _BUILT_IN_PERCENTAGES | {
        custom["numFmtId"]
        for custom in _elements(archive, "xl/styles.xml", "{*}numFmts/*")
        if "%" in re.sub(r'"[^"]*"|\\.', "", custom["formatCode"])  # a quoted % is only a letter
    }
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/*")
    return [str(at) for at, style in enumerate(styles) if style.get("numFmtId") in formats]
