"""Tables of documents, as one dict after another: CSV, TSV, JSON and Parquet."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TextIO

from lexsense.errors import LexsenseError

type Record = tuple[str, Mapping[str, Any]]  # where it is, for a message, and its fields

TITLE_ROWS = 20  # a table's header may be this far down
MAX_ROW = 50_000_000  # characters
MAX_JSON = 500_000_000  # characters of a file that is one JSON value

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_LEFT_OPEN = re.compile(r'"(?:[^"]|"")*+')


class NoSuchColumn(LexsenseError):
    pass


def lines(file: TextIO, path: Path, start: str) -> Iterator[str]:
    """The file's lines, of which `start` was already read."""
    *whole, last = start.split("\n")
    yield from (line + "\n" for line in whole)
    while line := last + file.readline(MAX_ROW + 1):
        if len(line) > MAX_ROW:
            raise LexsenseError(
                f"{path} has a row of over {MAX_ROW:,} characters, the limit; "
                "save so long a text as a plain file."
            )
        yield line
        last = ""


def json_lines(rows: Iterable[str], path: Path) -> Iterator[Record]:
    for number, line in enumerate(rows, 1):
        if line.strip():
            yield _record(f"{path}, line {number}", _parsed(line, path, number))


def json_value(text: str, path: Path) -> Iterator[Record]:
    """An array of objects, or one object."""
    if len(text) > MAX_JSON:
        raise LexsenseError(
            f"{path} has over {MAX_JSON:,} characters, the limit for JSON; save it as JSON Lines."
        )
    value = _parsed(text, path, 1)
    for number, fields in enumerate(value if isinstance(value, list) else [value], 1):
        yield _record(f"{path}, record {number}", fields)


def parquet_rows(path: Path) -> Iterator[Record]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            rows = (row for batch in file.iter_batches(256) for row in batch.to_pylist())
            yield from ((f"{path}, row {number}", row) for number, row in enumerate(rows, 1))
    except (pa.ArrowException, OSError) as error:
        raise LexsenseError(f"Cannot read {path} as Parquet: {error}") from None


def separated_rows(rows: Iterator[str], column: str, path: Path) -> Iterator[Record]:
    """The rows under the first line that has `column` as a cell."""
    csv.field_size_limit(MAX_ROW)
    top = list(itertools.islice(rows, TITLE_ROWS))
    above, separator, cells = _find_header(top, column, path)
    if [cell.strip().casefold() for cell in cells].count(column) > 1:
        raise LexsenseError(f"{path}, line {above + 1}: two columns are named {column!r}.")
    header: list[str] = []
    for at, cell in enumerate(map(str.strip, cells)):
        header.append(f"{cell} {at + 1}" if cell and cell in header else cell)
    if len(header) == 1:  # any comma is the text's
        separator = "\t" if ".tsv" in path.name.lower() else "\0"
    body = _Lines(itertools.chain(top[above + 1 :], rows), above + 1)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    needed = [name.casefold() for name in header].index(column) + 1
    try:
        for row in _tab_rows(body, reader, len(header)) if separator == "\t" else reader:
            if row == cells or not "".join(row).strip():
                continue
            if len(row) < needed or "".join(row[len(header) :]).strip():
                raise csv.Error(f"the header has {len(header)} cells and this row {len(row)}")
            yield f"{path}, line {body.number}", {n: v for n, v in zip(header, row) if n}
    except csv.Error as error:
        is_long = str(error).startswith("field larger")
        reason = f"a cell has over {MAX_ROW:,} characters, the limit" if is_long else error
        raise LexsenseError(f"{path}, line {body.number}: {reason}; check the quotes.") from None


class _Lines(Iterator[str]):
    """Lines that are counted, and can be looked at before they are taken."""

    def __init__(self, rest: Iterator[str], number: int) -> None:
        self.rest, self.number = rest, number

    def __next__(self) -> str:
        line = next(self.rest)
        self.number += 1
        return line

    def ahead(self) -> Iterator[str]:
        self.rest, copy = itertools.tee(self.rest)
        return copy


def _tab_rows(body: _Lines, quoted: Iterator[list[str]], width: int) -> Iterator[list[str]]:
    """Plain TSV has no quoting, but spreadsheets quote a cell with a tab or a line end in it."""
    while line := next(ahead := body.ahead(), ""):
        cells = line.removesuffix("\n").split("\t")
        is_row = len(cells) == width or not any(map(_LEFT_OPEN.fullmatch, cells))
        if len(cells) == width and _LEFT_OPEN.fullmatch(cells[-1]):
            is_row = next(filter(str.strip, ahead), line).count("\t") == width - 1
        if is_row:
            next(body)
            yield [q[1].replace('""', '"') if (q := _QUOTED.fullmatch(c)) else c for c in cells]
        else:
            yield next(quoted)


def _find_header(top: list[str], column: str, path: Path) -> tuple[int, str, list[str]]:
    for (index, line), separator in itertools.product(enumerate(top), "\t;,|"):
        if column in line.casefold():
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if column in (cell.strip().casefold() for cell in cells):
                return index, separator, cells
    start = "".join(line[:60] for line in top)[:60]
    raise NoSuchColumn(f"{path} has no column {column!r}; it starts {start!r}.")


def _parsed(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip())
    except (ValueError, RecursionError) as error:
        number = first_line + getattr(error, "lineno", 1) - 1
        reason = getattr(error, "msg", "it is too large or too deep")
        raise LexsenseError(f"{path}, line {number}: this is not JSON ({reason}).") from None


def _record(place: str, fields: Any) -> Record:
    if not isinstance(fields, dict):
        raise LexsenseError(f"{place}: expected one JSON object.")
    return place, fields
