"""The matrix S of links between words, from WordNet or from a file."""

import functools
import unicodedata
from collections.abc import Sequence

import numpy as np
import regex
from scipy import sparse

from lexsense.errors import LexsenseError, printable
from lexsense.lexicon import wordnet
from lexsense.lexicon.link_files import read_links
from lexsense.lexicon.wordnet import PAPER_RELATIONS, RELATIONS
from lexsense.support.files import PathLike
from lexsense.text.tokens import normalise
from lexsense.vectors.word_vectors import Vocabulary


def wordnet_lexicon(
    words: Sequence[str],
    relations: Sequence[str] | None = None,
    *,
    weighted: bool = False,
    verbose: bool = False,
) -> sparse.csr_array:
    """The paper's S: 1 where WordNet puts two of `words` in one synset, or in related ones.

    `weighted` gives ours, for `constrain`. A link then counts by its relation and by how common
    its two senses are, inflected forms share their lemma's links, and antonyms are negative.
    """
    allowed = list(RELATIONS if weighted else PAPER_RELATIONS)
    chosen = allowed if relations is None else [name.lower() for name in relations]
    for unknown in set(chosen) - set(allowed):
        raise LexsenseError(f"There is no relation {unknown!r} here; choose from {allowed}.")
    members = wordnet.membership(words, inflected=weighted)
    S = links_through(members, {name: RELATIONS[name] for name in chosen})
    S = S if weighted else (S > 0).astype(np.float32)
    known = np.count_nonzero(np.diff(members.indptr))
    return _checked(S, "WordNet", f"knows {known:,} of the words" if verbose else "")


def links_through(members: sparse.csr_array, weights: dict[str, float]) -> sparse.csr_array:
    """Word → synset → related synset → word. Antonyms lose whatever else links them."""
    pull, push = (
        members
        @ wordnet.relatedness({r: w for r, w in weights.items() if sign * w > 0})
        @ members.T
        for sign in (1, -1)
    )
    upper = sparse.triu(pull - pull.multiply(push < 0) + push, 1, "csr")
    return sparse.csr_array(upper + upper.T).sorted_indices()


def read_lexicon(
    path: PathLike, words: Sequence[str], *, encoding: str = "utf-8", verbose: bool = True
) -> sparse.csr_array:
    """S from rows of a word and its neighbours, or of two words and a weight or a relation.

    `verbose` prints how much of the file matched `words`.
    """
    vocabulary = Vocabulary(words)
    place = functools.cache(lambda entry: _place(entry, vocabulary))
    weights: dict[frozenset[int | str], float] = {}
    for a, b, weight in read_links(path, encoding):
        pair = frozenset((place(a), place(b)))
        if len(pair) == 2 and weight:
            if weight * weights.setdefault(pair, weight) < 0:
                raise LexsenseError(f"{path} both links and opposes {a!r} and {b!r}.")
            weights[pair] = max(weight, weights[pair], key=abs)
    named = {word for pair in weights for word in pair}
    known = {row for row in named if isinstance(row, int)}
    found = {tuple(pair): weight for pair, weight in weights.items() if pair <= known}
    cells = tuple(np.array(list(found), np.int32).reshape(-1, 2).T)
    half = sparse.csr_array((list(found.values()), cells), (len(words),) * 2, np.float32)
    matched = (
        f"has {len(known):,} of its {len(named):,} words and "
        f"{len(found):,} of its {len(weights):,} links in the vocabulary"
    )
    return _checked(sparse.csr_array(half + half.T), str(path), matched if verbose else "")


def _place(entry: str, vocabulary: Vocabulary) -> int | str:
    """An entry's row, with the punctuation around it or else without; or its spelling, if none."""
    bare = found[0] if (found := regex.search(r"[^\W_](.*[^\W_])?", entry)) else entry
    rows = (vocabulary.find(unicodedata.normalize("NFC", word)) for word in (entry, bare))
    return next((row for row in rows if row is not None), normalise(bare))


def _checked(S: sparse.csr_array, source: str, report: str) -> sparse.csr_array:
    if S.nnz == 0:
        raise LexsenseError(
            f"{source} links no two words of the vocabulary; give another, or use --gamma 0."
        )
    if report:
        linked = np.count_nonzero(np.diff(S.indptr))
        report = f"{source} {report}; it links {linked:,} of the vocabulary's {S.shape[0]:,}."
        print(printable(report))
    return S
