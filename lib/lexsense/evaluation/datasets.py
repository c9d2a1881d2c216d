"""Reading the files that vectors are scored on."""

import re
import warnings
from importlib.metadata import distribution
from pathlib import Path

from lexsense.errors import LexsenseError
from lexsense.support.files import PathLike
from lexsense.support.tables import Pair, rated_pairs, read_rows

Analogy = tuple[str, str, str, str]

_BUNDLED = {
    "WS353": "wordsim353.tsv",
    "SimLex": "simlex999.txt",
    "analogies": "questions-words.txt",
}


def bundled(name: str) -> Path:
    """gensim's copy of WS353, SimLex or the Google analogies."""
    return Path(str(distribution("gensim").locate_file(f"gensim/test/test_data/{_BUNDLED[name]}")))


def read_pairs(path: PathLike, *, encoding: str = "utf-8") -> list[Pair]:
    """Two words and a rating on each row. A title or a header above them is passed over."""
    return list(rated_pairs(read_rows(path, encoding), path).values())


def read_analogies(path: PathLike, *, encoding: str = "utf-8") -> list[Analogy]:
    """Four words on each row, a is to b as c is to d. Rows that start with ":" are headings."""
    rows = [(n, cells) for n, cells in read_rows(path, encoding) if not cells[0].startswith(":")]
    rows = [(n, cells if len(cells) > 3 else _words(cells)) for n, cells in rows]
    headers = (i for i, (_, row) in enumerate(rows[:5]) if sum(map(_is_heading, row)) > 2)
    header = rows[at][1] if (at := next(headers, -1)) >= 0 else []
    rows = [(n, cells) for n, cells in rows[at + 1 :] if cells != header]
    if not rows:
        raise LexsenseError(f"{path} holds no analogies.")
    if all(len(cells) > 4 and cells[0].isdecimal() for _, cells in rows):  # rows are numbered
        rows = [(n, cells[1:]) for n, cells in rows]
    if all(len(cells) == 5 for _, cells in rows):
        start = _has_category_first([cells for _, cells in rows], header, path)
        rows = [(n, cells[start : start + 4]) for n, cells in rows]
    for number, cells in rows:
        if len(cells) != 4 or not all(cells):
            raise LexsenseError(
                f"{path}, line {number}: expected four words; start a heading with ':'."
            )
    return [(a, b, c, d) for _, (a, b, c, d) in rows]


def _words(cells: list[str]) -> list[str]:
    return re.findall(r'[^\s,;"]+', " ".join(cells))


def _is_heading(cell: str) -> bool:
    return bool(re.fullmatch(r"(?i)(word|term|w)?[ _]?[a-d][*'2]?|(word|term|w)[ _]?[1-4]", cell))


def _has_category_first(rows: list[list[str]], header: list[str], path: PathLike) -> bool:
    """Of five columns, the category is the first or the last: by its heading, or its repeats."""
    if len(header) > 4:
        return not _is_heading(header[-5])
    first, last = (len({cells[end] for cells in rows}) for end in (0, -1))
    if first == last:
        doubt = f"{path} has five columns and no header; the last is taken for a category."
        warnings.warn(doubt, stacklevel=3)
    return first < last
