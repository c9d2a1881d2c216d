"""The KbEMF paper's mathematics, measured on random problems. Each function takes a seed."""

import numpy as np
import torch
from scipy import sparse

from lexsense import Counts, KbEMF
from lexsense.kbemf.exact import ExactObjective

WORDS, DIM = 12, 3


def published(gamma: float = 1.0, sweeps: int = 1) -> KbEMF:
    return KbEMF(dim=DIM, gamma=gamma, l2=0, context_power=1, solver="exact", sweeps=sweeps)


def problem(seed: int) -> tuple[Counts, np.ndarray, torch.Tensor]:
    """Counts with no empty cell, a lexicon that is not symmetric, and W and C."""
    rng = np.random.default_rng(seed)
    half = 1 + rng.poisson(3, (WORDS, WORDS)).astype(np.float32)
    counts = Counts([f"w{i}" for i in range(WORDS)], sparse.csr_array(half + half.T))
    S = (rng.random((WORDS, WORDS)) < 0.2).astype(float)
    return counts, S, torch.tensor(rng.normal(size=(2, WORDS, DIM)))


def trace_error(seed: int) -> float:
    counts, S, (W, _) = problem(seed)
    pairwise = sum(S[i, j] * (W[i] - W[j]).square().sum() for i, j in np.ndindex(S.shape))
    return abs(float(ExactObjective(published().problem(counts, S)).constraint(W) / pairwise) - 1)


def skip_gram_error(seed: int) -> float:
    """Against the loss of each real pair and the expected loss of its five false ones."""
    counts, S, (W, C) = problem(seed)
    X = counts.matrix.toarray().astype(float)
    noise, real = X.sum(axis=0) / X.sum(), torch.sigmoid(W @ C.T).numpy()
    pair_by_pair = -sum(
        X[w, c] * (np.log(real[w, c]) + 5 * noise @ np.log(1 - real[w]))
        for w, c in np.ndindex(X.shape)
    )
    return abs(float(ExactObjective(published(0).problem(counts, S))(W, C)) / pair_by_pair - 1)


def least_curvatures(seed: int) -> tuple[float, float]:
    """The Hessian's smallest eigenvalue within W or within C, and over both together."""
    counts, S, both = problem(seed)
    objective = ExactObjective(published().problem(counts, S))
    hessian = torch.autograd.functional.hessian(lambda M: objective(*M), both)
    hessian, half = hessian.reshape(both.numel(), -1), both.numel() // 2
    in_W, in_C, together = (
        float(torch.linalg.eigvalsh(block)[0])
        for block in (hessian[:half, :half], hessian[half:, half:], hessian)
    )
    return min(in_W, in_C), together


def last_change(seed: int, rounds: int = 30) -> float:
    """By what share of itself O changes in the last round; infinite if it ever rose."""
    counts, S, _ = problem(seed)
    solver = published(sweeps=rounds).set_params(random_state=seed)
    objective, heights = ExactObjective(solver.problem(counts, S)), []
    solver.fit(counts, S, lambda *both: heights.append(objective(*map(objective.tensor, both))))
    falls = -np.diff(heights) / heights[-1].item()
    return float(falls[-1]) if (falls >= 0).all() else np.inf
