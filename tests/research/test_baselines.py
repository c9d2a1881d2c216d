import numpy as np
import pytest
import torch
from scipy import sparse

from experiments.papers import perplexity
from lexsense import HAGCNM
from lexsense.vectors.word_vectors import unit
from research.methods import constraints, word_baselines


def test_retrofitting_with_signed_weights_minimises_its_objective():
    rng = np.random.default_rng(0)
    start, S = unit(rng.normal(size=(12, 4))), np.triu(rng.normal(size=(12, 12)), 1)
    S, found = S + S.T, torch.zeros(12, 4, dtype=torch.double, requires_grad=True)
    found.data += torch.tensor(constraints.retrofit(start, sparse.csr_array(S), rounds=50))
    anchor = torch.tensor(abs(S).sum(axis=1)) @ (found - torch.tensor(start)).square().sum(dim=1)
    links = sum(
        abs(S[i, j]) * (found[i] - np.sign(S[i, j]) * found[j]).square().sum()
        for i, j in zip(*np.triu_indices(12, 1))
    )
    (anchor + links).backward()
    assert found.grad.abs().max() < 1e-9


def test_retrofitting_reaches_the_fixed_point_of_faruquis_update():
    rng = np.random.default_rng(0)
    start, S = unit(rng.normal(size=(12, 4))), np.triu(rng.random((12, 12)) < 0.25, 1)
    S[0] = False
    S, expected = S | S.T, start.copy()
    for word in list(np.flatnonzero(S.any(axis=1))) * 30:  # in place, as his program does
        near = np.flatnonzero(S[word])
        expected[word] = (len(near) * start[word] + expected[near].sum(axis=0)) / (2 * len(near))
    assert constraints.retrofit(3 * start, sparse.csr_array(S * 1.0)) == pytest.approx(
        expected, abs=2e-3
    )


def test_shifted_ppmi_matches_its_formula(counts):
    X = counts.matrix.toarray().astype(float)
    context = X.sum(axis=0) ** 0.75 / (X.sum(axis=0) ** 0.75).sum()
    with np.errstate(divide="ignore"):
        expected = np.maximum(0, np.log(X / X.sum(axis=1, keepdims=True) / context) - np.log(5))
    assert expected.any()
    assert word_baselines.shifted_ppmi(counts.matrix).toarray() == pytest.approx(expected, abs=1e-5)


def test_the_perplexity_baselines_are_scored_as_the_network_is():
    vectors, ids = np.random.default_rng(0).normal(size=(9, 4)), np.array([[1, 5, 1, 7, 2]])
    others = [np.delete(vectors[ids[0]], place, axis=0).mean(axis=0) for place in range(5)]
    similarity = perplexity.similarities(vectors[ids], "averaged")
    assert similarity[0] == pytest.approx(others @ vectors[ids[0]].T)
    network = HAGCNM(torch.zeros(9, 4))
    network.forward = lambda *_: torch.tensor(similarity)
    expected = network.loss(torch.tensor(ids)).item()
    assert perplexity.window_losses(similarity, ids).item() == pytest.approx(expected)
