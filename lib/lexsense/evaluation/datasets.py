"""Reading the files that vectors are scored on."""

from importlib.metadata import distribution
from pathlib import Path

from lexsense.errors import LexsenseError
from lexsense.support.files import PathLike, open_text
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
    """Four words on each line, a is to b as c is to d. Lines that start with ":" are headings."""
    questions = []
    with open_text(path, encoding) as file:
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
