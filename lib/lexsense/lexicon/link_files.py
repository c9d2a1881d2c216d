"""The links in a user's lexicon, in the layouts that docs/formats.md describes."""

import re
from collections import Counter
from collections.abc import Iterator

from lexsense.errors import LexsenseError
from lexsense.support.files import PathLike
from lexsense.support.tables import (
    SEPARATOR,
    Pair,
    Row,
    as_number,
    looks_rated,
    rated_pairs,
    read_rows,
    under_header,
)

_PULL = "syn synonym hypernym hyponym meronym holonym part similar derived related"
_PUSH = "ant antonym opposite"
_SIGNS = dict.fromkeys(_PULL.split(), 1.0) | dict.fromkeys(_PUSH.split(), -1.0)
_RELATION_HEADING = re.compile(r"(?i)rel(ation(ship)?)?([ _]type)?|type|kind|label")
_OTHER_HEADING = re.compile(r"(?i)weight|score|id|pos|notes?|comments?")
_WORD_HEADING = re.compile(
    r"(?i)(head ?word|word|term|source|target|from|to|neighbou?r|related|opposite|"
    r"(syno|anto|hyper|hypo)nym)s?[ _]?[\dab]?"
)


def read_links(path: PathLike, encoding: str) -> Iterator[Pair]:
    rows, header = read_rows(path, encoding), []
    if top := next((index for index, (_, cells) in enumerate(rows[:3], 1) if _is_header(cells)), 0):
        header = rows[top - 1][1]
        rows = under_header(rows[top:], header)
    signs = _take_relations(rows, header, path)
    _drop_notes(rows, header)
    # A few numbers are only neighbours: "ten decade 10".
    if sum(looks_rated(cells) for _, cells in rows) > len(rows) / 3:
        for line, (a, b, weight) in rated_pairs([(0, header), *rows], path).items():
            yield a, b, signs[line] * abs(weight) if line in signs else weight
        return
    for line, cells in rows:
        word, *others = _entries("".join(cells[:1]))
        yield from ((word, other, 1.0) for other in others if word and other)
        for column, cell in enumerate(cells[1:], 1):
            heading = header[min(column, len(header) - 1)] if header else ""
            sign = signs.get(line) or _sign(heading) or 1.0
            yield from ((word, other, sign) for other in _entries(cell) if word and other)


def _is_header(cells: list[str]) -> bool:
    others = [cell for cell in cells if not _WORD_HEADING.fullmatch(cell)]
    return len(cells) - len(others) > 1 and (
        all(map(_OTHER_HEADING.fullmatch, others)) or any(map(_RELATION_HEADING.fullmatch, others))
    )


def _take_relations(rows: list[Row], header: list[str], path: PathLike) -> dict[int, float]:
    """Remove any column of relations from the rows and their header, and give each line's sign."""
    named = Counter(
        column
        for _, cells in rows
        for column, cell in enumerate(cells)
        if len(cells) > 2 and _sign(cell)
    )
    columns = [i for i, heading in enumerate(header) if _RELATION_HEADING.fullmatch(heading)]
    columns += [column for column, count in named.items() if count > len(rows) / 2]
    signs: dict[int, float] = {}
    for column in columns[:1]:
        del header[column : column + 1]
        for line, cells in rows:
            relation = cells.pop(column) if column < len(cells) else ""
            if not signs.setdefault(line, _sign(relation)):
                raise LexsenseError(
                    f"{path}, line {line}: {relation!r} is not one of the relations "
                    f"{', '.join(_SIGNS)}; use those, or weights, or put # before the line."
                )
    return signs


def _drop_notes(rows: list[Row], header: list[str]) -> None:
    """Remove the headed columns that hold neither words nor weights."""
    for column, heading in reversed([*enumerate(header)]):
        cells = (cells[column] for _, cells in rows if column < len(cells))
        weighs = heading.lower() != "id" and any(as_number(cell) is not None for cell in cells)
        if not (weighs or _WORD_HEADING.fullmatch(heading)):
            for row in (header, *(cells for _, cells in rows)):
                del row[column : column + 1]


def _sign(relation: str) -> float:
    """1 for a relation that pulls, −1 for one that pushes, and 0 for any other word."""
    return _SIGNS.get(relation.lower().removesuffix("s").removesuffix("y"), 0)


def _entries(cell: str) -> list[str]:
    """The words of "car: auto, van"."""
    return [entry.strip() for entry in SEPARATOR.split(re.sub(r":\s|:$", "\t", cell))]
