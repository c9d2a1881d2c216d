"""Small tables of words, as people type them or as spreadsheets save them."""

import csv
import math
from collections import Counter
from collections.abc import Iterator

from lexsense.errors import LexsenseError
from lexsense.files import PathLike, open_text

Row = tuple[int, list[str]]


def read_rows(path: PathLike) -> list[Row]:
    """Each line's number and cells, without comments, empty rows or empty cells at the ends."""
    with open_text(path) as file:
        lines = [(n, line.strip("\n ")) for n, line in enumerate(file, 1) if line.strip()]
    lines = [(n, line) for n, line in lines if not line.lstrip('"').startswith(("#", "sep="))]
    if any("\0" in line for _, line in lines):
        raise LexsenseError(f"{path} is not UTF-8 text; save it as UTF-8.")
    # The first mark that most lines have. Commas come last: they may be decimal commas.
    votes = Counter(mark for _, line in lines for mark in "\t;|," if mark in line)
    separator = next((mark for mark in "\t;|," if votes[mark] >= len(lines) / 2), " ")
    try:
        return list(_split(lines, separator))
    except csv.Error as error:
        raise LexsenseError(f"Cannot read {path} as a table: {error}.") from None


def _split(lines: list[tuple[int, str]], separator: str) -> Iterator[Row]:
    for number, line in lines:
        parsed = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        cells = [cell.strip() for cell in parsed]
        if filled := [index for index, cell in enumerate(cells) if cell]:
            yield number, cells[filled[0] : filled[-1] + 1]


def as_number(cell: str) -> float | None:
    """The value of 7.35 or 7,35, and None for anything else, the word "infinity" included."""
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
