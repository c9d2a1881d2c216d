"""Our constraint: the paper's trace, on the directions of finished vectors.

J = Σ h_i·‖v_i − u_i‖²  +  γ/2·tr(Vᵀ L V),  with every ‖v_i‖ = 1

u_i is where the counts put word i, and h_i = HOLD + Σ_j |S_ij| is how firmly it is held there.
"""

import numpy as np
from scipy import sparse

from lexsense.errors import LexsenseError, check_range, check_whole
from lexsense.vectors.word_vectors import WordVectors, unit

GAMMA, MAX_GAMMA, HOLD = 1.3, 1e6, 0.5


def constrain(
    vectors: WordVectors,
    lexicon: sparse.sparray | np.ndarray,
    *,
    gamma: float = GAMMA,
    rounds: int = 15,
) -> WordVectors:
    """Turn linked words towards one another, and words with a negative link apart."""
    check_range("gamma", gamma, 0, MAX_GAMMA)
    check_whole("rounds", rounds, 0)
    S = sparse.csr_array(lexicon, dtype=np.float32)
    if S.shape != (len(vectors),) * 2 or not np.isfinite(S.data).all():
        raise LexsenseError("The lexicon needs a row and a column of finite weights for each word.")
    S = (S + S.T) / 2
    degree = abs(S).sum(axis=1)[:, None]
    U = V = vectors.unit
    for _ in range(rounds):
        # The last term is inertia: with it J cannot rise, though all the words move at once.
        V = unit((HOLD + degree) * U + gamma * (S @ V + degree * V))
    return WordVectors(vectors.words, V)
