import numpy as np
import pytest
from nltk.corpus import senseval as nltk_senseval

from lexsense import LexsenseError, tokenize
from research.datasets import classroom, senseval


@pytest.mark.parametrize(("word", "n_senses"), [*zip(senseval.WORDS, (6, 6, 3, 4))])
def test_uses_are_distinct_fit_shuffled_and_point_at_the_word(word, n_senses):
    uses, labels = senseval.read(word)
    assert len({(at, *tokens) for at, tokens in uses}) == len(labels) > 1500
    assert all(tokens[at] == word and classroom.is_fit(" ".join(tokens)) for at, tokens in uses)
    first, second = np.array_split(labels, 2)
    assert len(set(first)) == len(set(second)) == n_senses


def test_uses_and_labels_agree_with_nltks_own_reader():
    expected = set()
    for instance in nltk_senseval.instances("interest.pos"):
        words = [word for word, _ in instance.context]
        at = len(tokenize(" ".join(words[: instance.position])))
        if words[instance.position] == "interest":
            expected.add((senseval.NAMES[instance.senses[0]], at, *tokenize(" ".join(words))))
    uses, labels = senseval.read("interest")
    found = {(label, at, *tokens) for (at, tokens), label in zip(uses, labels)}
    assert found <= expected and len(found) > 0.98 * len(expected)


def test_senses_are_mapped_on_one_half_and_scored_on_the_other():
    labels = np.array([*"aabb", *"aabb"])
    assert senseval.score(np.array([1, 1, 0, 0] * 2), labels).tolist() == [100, 100, 1]
    assert senseval.score(np.array([1, 1, 0, 0, 0, 0, 1, 1]), labels).tolist() == [0, 0, 1]


def test_another_word_is_refused_by_name():
    with pytest.raises(LexsenseError, match="not 'apple'"):
        senseval.read("apple")
