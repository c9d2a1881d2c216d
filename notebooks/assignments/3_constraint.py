# %% [markdown]
# # Assignment 3. The trace constraint
#
# A lexicon such as WordNet says which words should have similar vectors. You will write that wish as a
# penalty and as a trace, derive a variant of it, and minimise it exactly. Then you will test whether it helps
# with synonyms that the lexicon did not list.
#
# **Before you start,** read the book's chapters on counts and on the semantic constraint. Allow two to three
# hours. You need NumPy, SciPy, scikit-learn and NLTK, with two data sets:
# `python -m nltk.downloader brown wordnet`.
#
# **Notation.** $W$ is a dense $V \times d$ array, whose row $w_i$ is the vector of word $i$. The lexicon $S$
# is a $V \times V$ `sparse.csr_array`, and $S_{ij} \ge 0$ is the weight of the **link** from word $i$ to
# word $j$. Its diagonal is zero. Unless a task says so, $S$ is **not symmetric**. Your functions must keep every
# $V \times V$ matrix sparse: some tests have $V$ = 500,000, and would end in a `MemoryError`.

# %%
from collections import Counter

import numpy as np
from nltk.corpus import brown, wordnet
from scipy import sparse
from scipy.sparse.linalg import splu
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd


def close(a, b):
    """Do two arrays, dense or sparse, have the same shape and nearly the same values?"""
    a, b = (M.toarray() if sparse.issparse(M) else M for M in (a, b))
    return np.shape(a) == np.shape(b) and np.allclose(a, b, atol=1e-5)


def example(V, seed):
    """A random lexicon S, weighted and not symmetric, and vectors W. The last word has no link."""
    rng = np.random.default_rng(seed)
    S = rng.random((V, V)) * (rng.random((V, V)) < 0.6) * (1 - np.eye(V))
    S[-1] = S[:, -1] = 0
    return sparse.csr_array(S), rng.normal(size=(V, 3))


def finite_differences(f, A, h=1e-5):
    """The gradient of f at A, estimated by moving one entry at a time."""
    steps = h * np.eye(A.size).reshape(A.size, *A.shape)
    return np.reshape([(f(A + step) - f(A - step)) / (2 * h) for step in steps], A.shape)


one_link = sparse.csr_array(([2.0], ([0], [1])), shape=(500_000, 500_000))

# %% [markdown]
# ## 1. The penalty, link by link (2 points)
#
# $$R = \sum_{i,j} S_{ij}\, \lVert w_i - w_j \rVert^2$$
#
# Compute $R$ from this definition, and visit only the links. `S.tocoo()` has them in three arrays: `.row`,
# `.col` and `.data`. You need no loop.


# %% answer="penalty"
def penalty(S, W):
    """Return R, one number."""
    # BEGIN SOLUTION
    links = S.tocoo()
    return links.data @ np.sum((W[links.row] - W[links.col]) ** 2, axis=1)
    # END SOLUTION


# %% test="penalty_over_links" points=2
W = np.array([[0.0, 0], [3, 4]])
R = penalty(sparse.csr_array([[0, 1.0], [0, 0]]), W)
assert close(R, 25), f"Got {R}. One link of length 5 costs its squared length, 25."
R = penalty(sparse.csr_array([[0, 1.0], [0.5, 0]]), W)
assert close(R, 37.5), f"Got {R}. Each direction of a link counts, times its own weight."
assert close(penalty(one_link, np.arange(500_000.0)[:, None]), 2), "Wrong for a large lexicon."
# BEGIN HIDDEN TESTS
S, W = example(7, 1)
by_loop = sum(S[i, j] * np.sum((W[i] - W[j]) ** 2) for i, j in np.ndindex(7, 7))
assert close(penalty(S, W), by_loop), "Wrong for a random lexicon."
# END HIDDEN TESTS

# %% [markdown]
# ## 2. The same penalty as a trace (4 points)
#
# With the row sums and the column sums of $S$ on the diagonals of $S_\mathrm{row}$ and $S_\mathrm{col}$,
#
# $$R = \mathrm{tr}(W^\top L W), \qquad L = S_\mathrm{row} + S_\mathrm{col} - 2S.$$
#
# Here $\mathrm{tr}$ is the **trace**, the sum of a matrix's diagonal.
# Build $L$ as a sparse array; `sparse.diags_array` makes a diagonal one. Then derive the gradient of
# $\mathrm{tr}(W^\top A W)$ with respect to $W$, for *any* square matrix $A$. It helps to write the trace as
# $\sum_{i,j} A_{ij}\, w_i \cdot w_j$, and to ask in which terms one row occurs.


# %% answer="constraint_matrix"
def constraint_matrix(S):
    """Return L, as a sparse array."""
    # BEGIN SOLUTION
    return sparse.diags_array(S.sum(axis=1) + S.sum(axis=0)) - 2 * S
    # END SOLUTION


def trace_gradient(A, W):
    """The gradient of tr(Wᵀ A W) with respect to W, for a sparse A."""
    # BEGIN SOLUTION
    return (A + A.T) @ W
    # END SOLUTION


# %% test="trace_form" points=2
L = constraint_matrix(sparse.csr_array([[0, 1.0], [0, 0]]))
assert sparse.issparse(L), "Return a sparse array."
assert close(L, [[1, -2], [0, 1]]), (
    f"For one link from word 0 to word 1, you got\n{L.toarray()}\nBoth words need a 1 on the "
    "diagonal: one from a row sum, the other from a column sum. Twice the graph Laplacian is "
    "right only for a symmetric S."
)
assert constraint_matrix(one_link).shape == one_link.shape, "Wrong for a large lexicon."
# BEGIN HIDDEN TESTS
S, W = example(7, 2)
by_loop = sum(S[i, j] * np.sum((W[i] - W[j]) ** 2) for i, j in np.ndindex(7, 7))
assert close(np.trace(W.T @ (constraint_matrix(S) @ W)), by_loop), "The trace should equal R."
# END HIDDEN TESTS

# %% test="gradient" points=2
A, W = example(5, 0)
numerical = finite_differences(lambda W: np.trace(W.T @ (A @ W)), W)
assert close(trace_gradient(A, W), numerical), (
    f"Finite differences give\n{numerical}\nbut you got\n{trace_gradient(A, W)}\n"
    "A row of W occurs once as w_i and once as w_j. The two terms differ unless A is symmetric."
)
# BEGIN HIDDEN TESTS
A, W = example(8, 3)
A = A - sparse.eye_array(8)
numerical = finite_differences(lambda W: np.trace(W.T @ (A @ W)), W)
assert close(trace_gradient(A, W), numerical), "Wrong for a matrix with a diagonal."
# END HIDDEN TESTS

# %% [markdown]
# ## 3. A trace of your own (4 points)
#
# Under $R$, a word with 50 links has 50 terms, and a word with one link has one. Here is a variant with one
# term for each word. It asks only that the word lie near the weighted **mean of its neighbours**:
#
# $$R_\mathrm{mean} = \sum_{i\,:\, r_i > 0} \Big\lVert w_i - \frac{1}{r_i} \sum_j S_{ij}\, w_j \Big\rVert^2,
# \qquad r_i = \sum_j S_{ij}.$$
#
# A word whose row of $S$ is empty has no term. Derive a symmetric matrix $M$, which depends on $S$ alone, such
# that $R_\mathrm{mean} = \mathrm{tr}(W^\top M W)$ for every $W$.
#
# *Hint.* First find a sparse matrix $B$ such that row $i$ of $BW$ is the vector inside the norm, or zero if
# the word has no term. The sum of the squares of all entries of a matrix $Y$ is $\mathrm{tr}(Y^\top Y)$.


# %% answer="mean_constraint_matrix"
def mean_constraint_matrix(S):
    """Return M, as a sparse array."""
    # BEGIN SOLUTION
    r = S.sum(axis=1)
    linked = r > 0
    B = sparse.diags_array(1.0 * linked) - sparse.diags_array(1 / np.where(linked, r, 1)) @ S
    return B.T @ B
    # END SOLUTION


# %% test="mean_form" points=2
M = mean_constraint_matrix(sparse.csr_array([[0, 1.0, 3], [2, 0, 0], [0, 5, 0]]))
assert sparse.issparse(M), "Return a sparse array."
assert close(M, M.T), "M should be symmetric."
W = np.array([[0.0], [4], [8]])
R = np.trace(W.T @ (M @ W))
assert close(R, 81), (
    f"Got {R}. The words lie at 0, 4 and 8, and the means of their neighbours at 7, 0 and 4, so "
    "the penalty is 49 + 16 + 16. Check that you divide by row sums, and the order of your product."
)
# BEGIN HIDDEN TESTS
rng = np.random.default_rng(4)
S, W = rng.random((6, 6)) * (1 - np.eye(6)), rng.normal(size=(6, 3))
by_loop = sum(np.sum((w - np.average(W, axis=0, weights=row)) ** 2) for w, row in zip(W, S))
M = mean_constraint_matrix(sparse.csr_array(S))
assert close(np.trace(W.T @ (M @ W)), by_loop), "Wrong for a random lexicon."
# END HIDDEN TESTS

# %% test="mean_form_without_links" points=2
M = mean_constraint_matrix(sparse.csr_array([[0, 2.0, 0], [0, 0, 0], [0, 0, 0]])).toarray()
assert np.isfinite(M).all(), "A word with no links has r = 0. Do not divide by it."
assert M[2, 2] == 0, "Word 2 has no links and so no term, but your M pulls it towards zero."
assert close(M[:2, :2], [[1, -1], [-1, 1]]), "The only term here is ‖w_0 − w_1‖²."
# BEGIN HIDDEN TESTS
assert close(abs(mean_constraint_matrix(one_link)).sum(), 4), "Wrong for a large lexicon."
# END HIDDEN TESTS

# %% [markdown]
# ## 4. The exact minimum (4 points)
#
# Alone, either penalty is least when all linked words coincide. The book's model, KbEMF, opposes that with the co-occurrence
# counts. We use something simpler, in the manner of *retrofitting*: stay near given vectors $U$. For
# a sparse matrix $A$, such as $L$ or $M$, and a weight $\gamma \ge 0$, minimise
#
# $$O(W) = \sum_i \lVert w_i - u_i \rVert^2 + \gamma\, \mathrm{tr}(W^\top A W).$$
#
# $O$ is a convex quadratic, so you need no gradient descent. Set its gradient to zero, rearrange that into a
# linear system $K W = U$, and solve it. Remember that $L$ need not be symmetric.
#
# *Hints.* `sparse.eye_array(V)` is the identity. `splu(K.tocsc()).solve(U)` solves a sparse system for all the
# columns of $U$ at once. Do not invert $K$: its inverse may be dense.


# %% answer="smooth"
def smooth(U, A, gamma):
    """The W that minimises O, as a dense array of the same shape as U."""
    # BEGIN SOLUTION
    K = sparse.eye_array(len(U)) + gamma * (A + A.T) / 2
    return splu(K.tocsc()).solve(U)
    # END SOLUTION


# %% test="minimum" points=2
U, A = np.array([[0.0, 1], [6, 1]]), sparse.csr_array([[1.0, -1], [-1, 1]])
assert close(smooth(U, A, 0), U), "With gamma=0 nothing moves the vectors."
assert close(smooth(U, A, 1), [[2, 1], [4, 1]]), (
    f"Got\n{smooth(U, A, 1)}\nThe trace is ‖w_0 − w_1‖² here, and words at 0 and 6 should move to "
    "2 and 4. Check your factors of 2: both terms of O have one in their gradient."
)
# BEGIN HIDDEN TESTS
assert close(smooth(U, A, 2.5), [[2.5, 1], [3.5, 1]]), "Wrong for gamma=2.5."
# END HIDDEN TESTS

# %% test="minimum_without_symmetry" points=2
U, A = np.array([[0.0, 1], [6, 1]]), sparse.csr_array([[1.0, -2], [0, 1]])
W = smooth(U, A, 3)
slopes = finite_differences(lambda W: np.sum((W - U) ** 2) + 3 * np.trace(W.T @ (A @ W)), W)
assert close(slopes, np.zeros((2, 2))), (
    f"At the minimum every slope of O is 0, but they are\n{slopes}\n"
    "This A is not symmetric. Use the gradient that you derived in task 2."
)
# BEGIN HIDDEN TESTS
S, U = example(6, 5)
A = S + 6 * sparse.eye_array(6)
W = smooth(U, A, 0.7)
slopes = finite_differences(lambda W: np.sum((W - U) ** 2) + 0.7 * np.trace(W.T @ (A @ W)), W)
assert close(slopes, np.zeros_like(U)), "Wrong for a random matrix."
# END HIDDEN TESTS

# %% [markdown]
# ## 5. Holding out links (2 points)
#
# Unsurprisingly, the constraint draws together the pairs that it is given. To learn whether it does more, we hide
# some links from it. In this task $S$ **is symmetric**, and a pair of linked words fills two cells.
#
# Of the $n$ linked pairs, choose `round(share * n)` at random with `rng`, a NumPy `Generator`. Return two
# symmetric sparse arrays that add up to $S$: the links that are kept, and the chosen ones, which are
# **held out**.
#
# *Hint.* `sparse.triu(S, format="coo")` has each pair once.


# %% answer="split_links"
def split_links(S, share, rng):
    """Return (kept, held_out), each a sparse.csr_array of the same shape as S."""
    # BEGIN SOLUTION
    pairs = sparse.triu(S, format="coo")
    chosen = rng.permutation(pairs.nnz)[: round(share * pairs.nnz)]
    half = sparse.csr_array((pairs.data[chosen], (pairs.row[chosen], pairs.col[chosen])), S.shape)
    return S - half - half.T, half + half.T
    # END SOLUTION


# %% test="held_out_links" points=2
S = sparse.csr_array(1 - np.eye(9))
kept, held_out = split_links(S, 0.25, np.random.default_rng(0))
assert close(kept + held_out, S), "The two parts should add up to S."
assert close(held_out, held_out.T), (
    "Hold out both directions of a pair. If one stays, the constraint still sees the pair."
)
assert held_out.count_nonzero() == 18, "A quarter of 36 pairs is 9 pairs, which fill 18 cells."
others = (split_links(S, 0.25, np.random.default_rng(seed))[1] for seed in (1, 2))
assert not all(close(other, held_out) for other in others), "Choose the pairs at random."
# BEGIN HIDDEN TESTS
S = example(12, 6)[0]
S = S + S.T
kept, held_out = split_links(S, 0.4, np.random.default_rng(0))
assert close(kept + held_out, S) and not np.any(kept.toarray() * held_out.toarray()), (
    "Each link goes to one part, with its whole weight."
)
assert held_out.count_nonzero() == 2 * round(0.4 * (S.nnz // 2)), "Wrong number of pairs."
assert close(split_links(S, 0.4, np.random.default_rng(0))[1], held_out), "Use the given rng."
# END HIDDEN TESTS

# %% [markdown]
# ## 6. An experiment on real text
#
# The vectors $U$ are the SVD of positive PMI, for the 2,000 commonest words of the Brown corpus (W. N. Francis
# and H. Kučera, Brown University). $S$ links the words that share a synset in WordNet (Princeton University).
# Run the cells; there is nothing to fill in.

# %%
tokens = [token.rpartition("/")[0] for token in brown.raw().lower().split()]
frequency = Counter(filter(str.isalpha, tokens))
ids = {word: i for i, (word, _) in enumerate(frequency.most_common(2000))}
text, V = np.array([ids[word] for word in tokens if word in ids]), len(ids)

X = sum(np.bincount(V * text[:-t] + text[t:], minlength=V * V) for t in (1, 2)).reshape(V, V)
X = X + X.T
PPMI = np.log(np.maximum(X / X.sum(axis=1, keepdims=True) / (X.sum(axis=0) / X.sum()), 1))
directions, sigma, _ = randomized_svd(sparse.csr_array(PPMI), 50, random_state=0)
U = normalize(directions * np.sqrt(sigma))

# %%
synsets = {synset for word in ids for synset in wordnet.synsets(word)}
groups = [{ids[word] for word in synset.lemma_names() if word in ids} for synset in synsets]
links = np.array(sorted({(i, j) for group in groups for i in group for j in group if i != j}))
S = sparse.csr_array((np.ones(len(links)), links.T), shape=(V, V))
print(f"{S.nnz // 2:,} pairs of synonyms link {np.sum(S.sum(axis=1) > 0):,} words.")

# %% [markdown]
# The metric is the **area under the ROC curve (AUC)**: the chance that a pair of synonyms has a larger cosine
# than a pair of the same group's words, matched at random. Guessing gives 50%. We hold out a fifth of the links, apply your `smooth` with the others, and score
# three groups of pairs:
#
# - the **kept** links, which the constraint sees;
# - **bridged** links, which are held out, but whose two words share a neighbour among the kept links;
# - **unbridged** links, which are held out and have no such neighbour.
#
# The **control** is a lexicon of the same shape with its words shuffled, so that its links are meaningless.


# %%
def auc(W, pairs):
    W, (i, j) = normalize(W), pairs.nonzero()
    anyone = np.random.default_rng(0).permutation(j)
    synonyms = np.sum(W[i] * W[j], axis=1)
    by_chance = np.sum(W[i] * W[anyone], axis=1)[i != anyone]
    return roc_auc_score([1] * len(synonyms) + [0] * len(by_chance), [*synonyms, *by_chance])


def one_split(rng):
    kept, held_out = split_links(S, 0.2, rng)
    bridged = held_out.multiply(kept @ kept > 0)
    order = rng.permutation(V)
    L, M = constraint_matrix(kept), mean_constraint_matrix(kept)
    vectors = {"no constraint": U}
    vectors |= {f"L, γ = {gamma}": smooth(U, L, gamma) for gamma in (0.1, 1, 100)}
    vectors |= {f"M, γ = {gamma}": smooth(U, M, gamma) for gamma in (1, 10)}
    vectors["shuffled L, γ = 1"] = smooth(U, constraint_matrix(kept[order][:, order]), 1)
    groups = kept, bridged, held_out - bridged
    return {name: [auc(W, pairs) for pairs in groups] for name, W in vectors.items()}


splits = [one_split(np.random.default_rng(seed)) for seed in range(5)]
print("AUC in %: the mean ± the standard deviation over five splits")
print(f"{'':20}{'kept':>13}{'bridged':>13}{'unbridged':>13}")
for name in splits[0]:
    scores = 100 * np.array([split[name] for split in splits])
    print(f"{name:20}", *(f"{column.mean():6.1f} ± {column.std():3.1f}" for column in scores.T))

# %% [markdown]
# ## 7. Written question (4 points)
#
# Answer in at most 200 words, and quote numbers from your table.
#
# 1. Which column best tests whether the constraint *generalises*, and what does it say? Why do the other
#    two rise so much more?
# 2. What does the shuffled lexicon rule out?
# 3. What happens to $W$ as $\gamma \to \infty$ with $A = L$? Which columns warn you of it, and what else
#    would you measure before choosing $\gamma$?

# %% [markdown] written="discussion" points=4
# **Marking guide.** Give a point for each part, and one for numbers that support the claims.
#
# 1. The unbridged links. Kept links are the training data. A bridged pair is pulled together through its
#    shared neighbour, and synsets make such triangles common. On unbridged pairs a weak constraint gains
#    two or three points at best, and a strong one does harm. The large gains are the lexicon showing through.
# 2. It rules out that smoothing over *any* graph of this shape would raise the scores. Meaningless links
#    lower all three, so the gains come from what WordNet says.
# 3. Each connected group of words collapses to its mean, and most linked words are in one group. The kept
#    and bridged columns hide this, since the AUC depends only on the order of the cosines, however close to
#    1 they all are. The unbridged column does warn of it. One should also measure something that the
#    lexicon did not shape, such as rated similarity or analogies, and choose $\gamma$ on a validation split.
