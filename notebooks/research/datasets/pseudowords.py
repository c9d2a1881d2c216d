"""Made-up ambiguous words. Merge two unrelated words, and the true sense of each use is known."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from nltk.corpus import wordnet
from sklearn.metrics import adjusted_rand_score

from lexsense import Corpus, WordVectors
from research.tagging import Tagger, likeliest


@dataclass
class Pseudowords:
    corpus: Corpus
    merged: dict[str, tuple[list[tuple[int, str]], np.ndarray]]  # some uses, and their truth
    single: list[str]

    @property
    def words(self) -> list[str]:
        return [*self.merged, *self.single]

    def scores(self, model: Tagger) -> pd.DataFrame:
        """How well senses match the truth of merged words, and any separation the model gives."""
        rows = {word: {"kind": "one meaning"} for word in self.single}
        for word, (uses, truth) in self.merged.items():
            senses = likeliest(model, uses)
            accuracy = 100 * pd.crosstab(senses, truth).max(axis=1).sum() / len(truth)
            ari = adjusted_rand_score(truth, senses)
            rows[word] = {"kind": "merged", "accuracy": accuracy, "ari": ari}
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("word")
        if not hasattr(model, "separation"):
            return table
        return table.assign(separation=[model.separation(word) for word in rows])


def one_meaning(corpus: Corpus, n: int, most_uses: float = np.inf) -> list[str]:
    """The commonest nouns to which WordNet gives one synset, in any part of speech."""

    def qualifies(word: str) -> bool:
        synsets = wordnet.synsets(word) if len(word) > 4 else []
        return len(synsets) == 1 and synsets[0].pos() == "n" and word in synsets[0].lemma_names()

    first = max(200, int((corpus.frequencies > most_uses).sum()))
    return list(islice(filter(qualifies, corpus.words[first:]), n))


def make(corpus: Corpus, vectors: WordVectors, candidates: list[str]) -> Pseudowords:
    """Of each three candidates in a row, merge the two least alike and leave the other alone."""
    ids, pairs, single = corpus.ids(corpus.words), [], []
    for trio in zip(candidates[::3], candidates[1::3], candidates[2::3]):
        units = vectors.unit[[vectors.row(word) for word in trio]]
        a, b = np.unravel_index((units @ units.T).argmin(), (3, 3))
        pairs.append((trio[a], trio[b]))
        single.append(trio[3 - a - b])
    spelling, rows = np.array([*corpus.words, "\n"], object), {}
    for a, b in pairs:
        rows[f"{a}0{b}"] = [corpus.words.index(a), corpus.words.index(b)]
        spelling[rows[f"{a}0{b}"]] = f"{a}0{b}"

    def passage_around(at: int) -> tuple[int, str]:
        before, after = (
            " ".join(spelling[side]) for side in (ids[max(0, at - 30) : at], ids[at : at + 30])
        )
        before = before.rsplit("\n", 1)[-1]
        return len(before.split()), before + " " + after.split("\n", 1)[0]

    merged, rng = {}, np.random.default_rng(0)
    for word, (a, b) in rows.items():
        places = rng.permutation(np.flatnonzero((ids == a) | (ids == b)))[:300]
        merged[word] = [passage_around(at) for at in places], ids[places] == a
    pieces = np.array_split(ids, len(ids) // 500_000 + 1)
    return Pseudowords(Corpus(" ".join(spelling[piece]) for piece in pieces), merged, single)
