"""The matrix S, from WordNet or from a file of linked words."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
from scipy import sparse

from lexsense.errors import LexsenseError
from lexsense.files import PathLike, cache_folder, replacing
from lexsense.tables import Pair, looks_rated, rated_pairs, read_rows
from lexsense.tokens import WORD, normalise

# For each relation, NLTK's methods that lead from a synset to related ones.
RELATIONS = {
    "synonym": (),
    "hypernym": ("hypernyms",),
    "part": ("part_meronyms", "member_meronyms", "substance_meronyms"),
    "similar": ("similar_tos",),
}


def wordnet_lexicon(
    words: Sequence[str], relations: Sequence[str] = tuple(RELATIONS)
) -> sparse.csr_array:
    """S[i, j] = S[j, i] = 1 where WordNet puts two of `words` in one synset or in related ones."""
    for unknown in set(relations) - RELATIONS.keys():
        raise LexsenseError(f"There is no relation {unknown!r}; choose from {list(RELATIONS)}.")
    pairs = (pair.split(" ") for relation in relations for pair in _wordnet_pairs()[relation])
    return _matrix(words, ((a, b, 1.0) for a, b in pairs), "WordNet")


def read_lexicon(path: PathLike, words: Sequence[str]) -> sparse.csr_array:
    """S from rows of a word and its neighbours, or of two words and a weight."""
    return _matrix(words, _file_links(path), str(path))


def _file_links(path: PathLike) -> Iterator[Pair]:
    rows = read_rows(path)
    # A few numbers are only neighbours: "ten decade 10".
    if sum(looks_rated(cells) for _, cells in rows) <= len(rows) / 3:
        yield from ((cells[0], other, 1.0) for _, cells in rows for other in cells[1:])
        return
    for number, link in rated_pairs(rows, path).items():
        if link[2] < 0:
            raise LexsenseError(f"{path}, line {number}: a weight must be 0 or more.")
        yield link


def _matrix(words: Sequence[str], links: Iterable[Pair], source: str) -> sparse.csr_array:
    rows = {normalise(word): row for row, word in enumerate(words)}
    weights: dict[tuple[int, int], float] = {}
    for a, b, weight in links:
        i, j = rows.get(normalise(a)), rows.get(normalise(b))
        if i is not None and j is not None and i != j and weight > 0:
            weights[i, j] = weights[j, i] = max(weight, weights.get((i, j), 0))
    if not weights:
        raise LexsenseError(
            f"{source} links no two words of the vocabulary; give another, or use --gamma 0."
        )
    cells = tuple(np.array(list(weights), np.int32).T)
    return sparse.csr_array((list(weights.values()), cells), (len(words),) * 2, np.float32)


@cache
def _wordnet_pairs() -> dict[str, list[str]]:
    """Walking WordNet takes as long as a fit, so its pairs are kept in the cache folder."""
    path = cache_folder() / "wordnet-pairs-1.json"
    try:
        return json.loads(path.read_text("utf-8"))
    except (OSError, ValueError):
        pairs = _walk_wordnet()
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(pairs), "utf-8")
    return pairs


def _walk_wordnet() -> dict[str, list[str]]:
    from nltk.corpus import wordnet

    try:
        names = {s: list(filter(WORD.fullmatch, s.lemma_names())) for s in wordnet.all_synsets()}
    except LookupError:
        raise LexsenseError(
            "WordNet is missing; run 'python -m nltk.downloader wordnet', or use --gamma 0."
        ) from None
    pairs: dict[str, set[str]] = {relation: set() for relation in RELATIONS}
    for synset, own in names.items():
        for relation, steps in RELATIONS.items():
            related = [other for step in steps for other in getattr(synset, step)()]
            others = [name for other in related for name in names[other]] if steps else own
            pairs[relation].update(f"{a} {b}" for a in own for b in others if a != b)
    return {relation: sorted(found) for relation, found in pairs.items()}
