"""Users' lists of words, phrases and inflected forms."""

import csv
import re

from lexsense.errors import LexsenseError
from lexsense.support.files import PathLike, open_text
from lexsense.support.tables import read_rows

_WORD_HEADINGS = {"word", "words", "phrase", "phrases", "term", "terms", "lemma", "lemmas"}
_FORM_HEADINGS = {"form", "forms", "inflection", "inflections"}


def read_words(path: PathLike, encoding: str = "utf-8") -> list[str]:
    """One on each line or in each cell; or else the column headed "word" or "phrase"."""
    with open_text(path, encoding) as file:
        lines = [line for line in file if not re.match(r'\s*"?(#|sep=)', line)]
    separator = next((mark for mark in "\t;" if any(mark in line for line in lines)), ",")
    try:
        parsed = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        rows = [[cell.strip().removeprefix("'") for cell in row] for row in parsed if any(row)]
    except csv.Error as error:
        raise LexsenseError(f"Cannot read {path} as a list: {error}.") from None
    for above, header in enumerate(rows[:20]):
        headed = [at for at, cell in enumerate(header) if cell.casefold() in _WORD_HEADINGS]
        if headed and len(rows) > above + 1 and (len(header) > 1 or above == 0):
            body = [row for row in rows[above + 1 :] if row != header or len(header) == 1]
            rows = [row[headed[0] : headed[0] + 1] for row in body]
            break
    if not (words := [" ".join(cell.split()) for row in rows for cell in row if cell]):
        raise LexsenseError(f"{path} lists no words.")
    return words


def read_forms(path: PathLike, *, encoding: str = "utf-8") -> dict[str, str]:
    """From each form to its word, for `TokenRule`. Each row has a word, and then its forms.

    A form that is on several rows goes to the first, and one that heads a row stays itself.
    """
    rows = [cells for _, cells in read_rows(path, encoding) if len(cells) > 1]
    heading = [cell.casefold() for cell in rows[0][:2]] if rows else []
    if set(heading) & _WORD_HEADINGS and set(heading) & _FORM_HEADINGS:
        columns = slice(1, None, -1) if heading[0] in _FORM_HEADINGS else slice(2)
        has_others = len(rows[0]) > 2 or heading[0] in _FORM_HEADINGS  # such as a part of speech
        rows = [cells[columns] if has_others else cells for cells in rows[1:]]
    if not rows:
        raise LexsenseError(f"{path} has no row with a word and a form of it.")
    words = {cells[0] for cells in rows}
    if len({form for cells in rows for form in cells[1:]}) < 0.8 * len(words):
        raise LexsenseError(
            f"{path} has more words than forms; put each word first, or head the columns form,word."
        )
    return {form: word for word, *forms in rows[::-1] for form in forms if form not in words}
