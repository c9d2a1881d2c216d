"""The KbEMF objective, as both solvers see it. Words are rows of W, contexts rows of C.

O = Σ Q·softplus(W Cᵀ) − X·(W Cᵀ)  +  γ·tr(Wᵀ L W)  +  l2/2·(‖W‖² + ‖C‖²),  with Q = X + N
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse


def constraint_matrix(S: sparse.sparray | np.ndarray) -> sparse.csr_array:
    """L = S_row + S_col − 2S, so that Σ S[i,j]·‖w_i − w_j‖² = tr(Wᵀ L W)."""
    S = sparse.csr_array(S, dtype=np.float64)
    S_row = sparse.diags_array(S.sum(axis=1))
    S_col = sparse.diags_array(S.sum(axis=0))
    return sparse.csr_array(S_row + S_col - 2 * S)


@dataclass(frozen=True, eq=False)
class Problem:
    """The constants of O. N = outer(word_negatives, context_share) is never stored."""

    X: sparse.csr_array
    word_negatives: np.ndarray
    context_share: np.ndarray
    L: sparse.csr_array
    gamma: float
    l2: float

    @classmethod
    def build(
        cls,
        X: sparse.csr_array,
        S: sparse.sparray | np.ndarray | None = None,
        *,
        gamma: float = 0.0,
        l2: float = 0.0,
        negatives: float = 5,
        context_power: float = 1.0,
    ) -> Self:
        totals = np.asarray(X.sum(axis=1), np.float64)  # X is symmetric: #c equals #w
        share = totals**context_power / (totals**context_power).sum()
        L = constraint_matrix(sparse.csr_array(X.shape) if S is None else S)
        return cls(X, negatives * totals, share, L, gamma, l2)
