import numpy as np
import pytest
import torch
from scipy import sparse

from lexsense.text.tokens import BREAK
from research.methods import glove


def test_cooccurrences_match_a_loop():
    passages, expected = [[0, 1, 9, 2, 1, 3, 0], [3, 2]], np.zeros((4, 4))
    for passage in passages:
        known = [word for word in passage if word < 4]
        for i, a in enumerate(known):
            for j, b in enumerate(known):
                expected[a, b] += 1 / abs(i - j) if 0 < abs(i - j) <= 3 else 0
    ids = np.array([*passages[0], BREAK, *passages[1], BREAK])
    assert glove.cooccurrences(ids, 4, 3).toarray() == pytest.approx(expected)


@pytest.mark.parametrize("count", [0.5, 40.0])
def test_a_first_step_follows_the_gradient_of_half_the_objective(count):
    P = np.random.default_rng(0).normal(size=(2, 3, 5)).astype(np.float32)
    start = torch.tensor(P, requires_grad=True)
    w, c = start[0, 1], start[1, 2]
    error = w[:-1] @ c[:-1] + w[-1] + c[-1] - np.log(count)
    (min(1, count / 10) ** 0.75 * error**2 / 2).backward()
    glove.epoch(P, np.ones_like(P), np.array([1]), np.array([2]), np.float32([count]))
    np.testing.assert_allclose(P, (start - glove.RATE * start.grad).detach(), atol=1e-6)


def test_training_recovers_log_counts_of_low_rank():
    factors = np.random.default_rng(0).normal(size=(20, 2)) / 2
    logs = 3 + factors @ factors.T
    W, C = glove.fit(sparse.coo_array(np.exp(logs, dtype=np.float32)), 4, 0, epochs=300)
    assert W[:, :-1] @ C[:, :-1].T + W[:, -1:] + C[:, -1] == pytest.approx(logs, abs=0.05)
