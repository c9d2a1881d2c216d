"""From files, tables and token lists to blocks of text, without holding any of them whole."""

import csv
import io
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

import regex

from lexsense.errors import LexsenseError
from lexsense.support.files import PathLike, open_text
from lexsense.text.tokens import WORD_CHARACTERS, separated

type Tokenizer = Callable[[str], Iterable[str]]

BLOCK_CHARACTERS = 4_000_000
MAX_TOKEN_LENGTH = 10_000
DOCUMENT_END = "\n\n"
TITLE_ROWS = 20  # a table's header may be this far down

_WIKI_TAG = regex.compile(r'<doc id="[^\n]*>|</doc>')
_LAST_GAP = regex.compile(rf"(?r)[^{WORD_CHARACTERS}]{{1,1000}}")
_LAST_SPACE = regex.compile(r"(?r)[\s。，]{1,1000}")  # another tokeniser may keep "don't" whole
_TABLE = regex.compile(r"(?i)\.(csv|tsv|jsonl|ndjson)(\.(gz|bz2|xz))?$")


def list_files(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """The files named, and those in the folders named, but for hidden ones."""
    files = []
    for name in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if not (path := Path(name).expanduser()).exists():
            raise LexsenseError(f"Cannot read {path}: there is no such file or folder.")
        if not path.is_dir():
            files.append(path)
            continue
        for file in sorted(path.rglob("*")):
            if file.is_file() and not any(p[0] == "." for p in file.relative_to(path).parts):
                files.append(file)
    return files


def text_blocks(texts: Iterable[str], tokenizer: Tokenizer | None) -> Iterator[str]:
    for text in texts:
        if not isinstance(text, str):
            raise LexsenseError(f"Documents must be all text or all token lists: {text!r:.40}.")
        yield from _blocks(io.StringIO(text, None), tokenizer)


def token_blocks(documents: Iterable[Iterable[str]]) -> Iterator[str]:
    for tokens in documents:
        if isinstance(tokens, str | bytes) or not isinstance(tokens, Iterable):
            raise LexsenseError(f"Documents must be all text or all token lists: {tokens!r:.40}.")
        yield from map(separated, itertools.batched(tokens, BLOCK_CHARACTERS // 8 + 1))
        yield DOCUMENT_END


def file_blocks(
    path: Path, column: str | None, encoding: str, tokenizer: Tokenizer | None
) -> Iterator[str]:
    table = _TABLE.search(path.name)
    with open_text(path, encoding) as file:
        if table is None:
            yield from _blocks(file, tokenizer)
        elif column is None:
            raise LexsenseError(
                f"{path} is a table, which starts {file.readline(60).strip()!r}; "
                "name the column that holds the text (--column)."
            )
        else:
            cells = _json_cells if "json" in table[1].lower() else _csv_cells
            yield from text_blocks(cells(file, column.strip().casefold(), path), tokenizer)


def merged(blocks: Iterable[str]) -> Iterator[str]:
    """Short documents together, since each block has a fixed cost."""
    waiting, size = [], 0
    for block in blocks:
        waiting.append(block)
        size += len(block)
        if size > BLOCK_CHARACTERS // 2:
            yield "".join(waiting)
            waiting, size = [], 0
    yield "".join(waiting)


def _blocks(file: TextIO, tokenizer: Tokenizer | None) -> Iterator[str]:
    """One document, in blocks that end between words however long its lines are."""

    def tokenised(text: str) -> str:
        if tokenizer is None:
            return text
        return "\n".join(line and separated(tokenizer(line)) for line in text.split("\n"))

    rest, last_gap = "", _LAST_SPACE if tokenizer else _LAST_GAP
    while fresh := file.read(BLOCK_CHARACTERS):
        text = _WIKI_TAG.sub(DOCUMENT_END, rest + fresh + file.readline(MAX_TOKEN_LENGTH))
        gap = last_gap.search(text, max(0, len(text) - MAX_TOKEN_LENGTH - 1))
        cut = gap.start() if gap and len(fresh) == BLOCK_CHARACTERS else len(text)
        rest = text[cut:]
        yield tokenised(text[:cut])
    yield tokenised(rest) + DOCUMENT_END


def _find_header(top: list[str], column: str, path: Path) -> tuple[int, str, list[str]]:
    """The first line that has `column` as a cell: its index, its separator and its cells."""
    for (index, line), separator in itertools.product(enumerate(top), "\t;,|"):
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if column in (cell.strip().casefold() for cell in cells):
            return index, separator, cells
    raise LexsenseError(f"{path} has no column {column!r}; it starts {''.join(top)[:60]!r}.")


def _csv_cells(file: TextIO, column: str, path: Path) -> Iterator[str]:
    csv.field_size_limit(2**31 - 1)  # a cell may hold a book
    top = list(itertools.islice(file, TITLE_ROWS))
    above, separator, cells = _find_header(top, column, path)
    header = [cell.strip().casefold() for cell in cells]
    if header.count(column) > 1:
        raise LexsenseError(f"{path}, line {above + 1}: two columns are named {column!r}.")
    lines, at = itertools.chain(top[above + 1 :], file), header.index(column)
    separator = separator if len(header) > 1 else "\0"  # one column: any comma is the text's
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            if row == cells or not "".join(row).strip():
                continue
            if len(row) <= at or "".join(row[len(header) :]).strip():
                raise csv.Error(f"the header has {len(header)} cells and this row {len(row)}")
            yield row[at]
    except csv.Error as error:
        raise LexsenseError(
            f"{path}, line {above + 1 + rows.line_num}: {error}; check the quotes."
        ) from None


def _json_cells(file: TextIO, column: str, path: Path) -> Iterator[str]:
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        try:
            record = {key.casefold(): value for key, value in json.loads(line).items()}
        except (ValueError, AttributeError, RecursionError):
            raise LexsenseError(f"{path}, line {number}: expected one JSON object.") from None
        if column not in record or not isinstance(record[column], str | None):
            raise LexsenseError(
                f"{path}, line {number}: no text under {column!r}; its keys are {list(record)[:9]}."
            )
        yield record[column] or ""
