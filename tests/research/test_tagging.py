"""The scorers ask for nothing but `predict_proba` on raw text."""

import numpy as np
import pytest

from research.datasets import scws
from research.datasets.pseudowords import Pseudowords
from research.tagging import Clusters, likeliest, target


class ByRiver:
    """Sense 1 near a river, and sense 0 elsewhere."""

    def predict_proba(self, uses):
        rows = [[0.25, 0.75] if "river" in sentence else [1, 0] for _, sentence in uses]
        return np.where([[target(use) == "unknown"] for use in uses], np.nan, rows)

    def senses(self, word):
        return {"bank": 2 * np.eye(2), "shore": np.eye(2)[::-1]}[word]


def test_scws_weighs_each_pair_of_senses_by_the_taggers_probabilities(monkeypatch):
    def row(a, before, b):
        return ["0", a, "n", b, "n", f"{before} <b> {a} </b> .", f"the <b> {b} </b> .", "1"]

    rows = [row("bank", "a river", "shore"), row("bank", "a", "shore"), row("unknown", "a", "bank")]
    monkeypatch.setattr(scws, "rows", lambda: rows)
    assert scws.similarities(ByRiver()) == pytest.approx([0.75, 0, np.nan], nan_ok=True)


def test_pseudowords_score_any_tagger():
    uses = [(1, "river a0b"), (1, "river a0b"), (1, "money a0b"), (1, "money a0b")]
    made = Pseudowords(None, {"a0b": (uses, np.array([1, 1, 0, 1]))}, [])
    assert made.scores(ByRiver())["accuracy"].tolist() == [75]


def test_clusters_are_a_words_own_and_tag_new_uses_in_any_order():
    def embed(uses):
        return np.array([[float(sentence.split()[1])] for _, sentence in uses])

    known = [(0, text) for text in ("a 0", "b 10", "a 1", "b 20", "rare 1")]
    clusters = Clusters(embed, known, n_senses=2)
    a0, b0, a1, b1, rare = likeliest(clusters, known)
    assert a0 != a1 and b0 != b1 and rare == -1
    new = [(0, text) for text in ("B 12", "unseen 3", "a 12", "b 30", "a -1")]
    assert likeliest(clusters, new).tolist() == [b0, -1, a1, b1, a0]
