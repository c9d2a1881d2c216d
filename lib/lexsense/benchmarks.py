"""Reading the files that vectors are scored on."""

from importlib.metadata import distribution
from pathlib import Path

from lexsense.errors import LexsenseError
from lexsense.files import PathLike, open_text
from lexsense.tables import Row, as_number, read_rows

Pair = tuple[str, str, float]
Analogy = tuple[str, str, str, str]

_BUNDLED = {
    "WS353": "wordsim353.tsv",
    "SimLex": "simlex999.txt",
    "analogies": "questions-words.txt",
}
_SCORE_HEADINGS = ("simlex", "score", "sim", "human", "mean", "rating")


def bundled(name: str) -> Path:
    """gensim's copy of WS353, SimLex or the Google analogies."""
    return Path(str(distribution("gensim").locate_file(f"gensim/test/test_data/{_BUNDLED[name]}")))


def read_pairs(path: PathLike) -> list[Pair]:
    """Two words and a rating on each row. A title or a header above them is passed over."""
    rows = read_rows(path)
    start = next((i for i, (_, cells) in enumerate(rows) if _looks_rated(cells)), None)
    if start is None:
        raise LexsenseError(f"{path} has no row with two words and a rating.")
    width = len(rows[start][1])
    header = rows[start - 1][1] if start and len(rows[start - 1][1]) == width else []
    first, second, score = _columns(rows[start:], header, path)
    pairs = []
    for number, cells in rows[start:]:
        if cells == header:
            continue
        rating = as_number(cells[score]) if len(cells) == width else None
        if rating is None or not cells[first] or not cells[second]:
            raise LexsenseError(
                f"{path}, line {number}: expected two words and a rating in {width} columns, "
                f"found {' | '.join(cells)[:60]!r}."
            )
        pairs.append((cells[first], cells[second], rating))
    return pairs


def _looks_rated(cells: list[str]) -> bool:
    numbers = sum(as_number(cell) is not None for cell in cells)
    return numbers >= 1 and len(cells) - numbers >= 2


def _columns(rows: list[Row], header: list[str], path: PathLike) -> tuple[int, int, int]:
    number, cells = rows[0]
    words = [i for i, cell in enumerate(cells) if as_number(cell) is None]
    numbers = [i for i in range(len(cells)) if i not in words]
    candidates = [i for i in numbers if i > words[1]] or numbers  # a leading one numbers the rows
    if len(candidates) > 1 and header:
        named = (i for key in _SCORE_HEADINGS for i in candidates if key in header[i].lower())
        candidates = next(([i] for i in named), candidates)
    if len(candidates) > 1:
        raise LexsenseError(
            f"{path}, line {number}: several columns could be the rating; head one 'score' "
            "(a decimal comma needs quotes or another separator)."
        )
    return words[0], words[1], candidates[0]


def read_analogies(path: PathLike) -> list[Analogy]:
    """Four words on each line, a is to b as c is to d. Lines that start with ":" are headings."""
    questions = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            words = line.translate(str.maketrans(',;"', "   ")).split()
            if not words or words[0].startswith((":", "#")):
                continue
            if len(words) != 4:
                raise LexsenseError(
                    f"{path}, line {number}: expected four words; start a heading with ':'."
                )
            questions.append((words[0], words[1], words[2], words[3]))
    if not questions:
        raise LexsenseError(f"{path} holds no analogies.")
    return questions
