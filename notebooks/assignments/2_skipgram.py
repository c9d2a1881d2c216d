# %% [markdown]
# # Assignment 2. Skip-gram with negative sampling
#
# You will write skip-gram's loss for a whole minibatch, derive its gradients, and train it by stochastic
# gradient descent (SGD). You will also derive the scores that training should reach, check that it reaches
# them, and find out whether reaching them is a good thing.
#
# **Before you start,** read the book's chapters on counts and on skip-gram. Allow two to three hours. You
# need NumPy, SciPy and NLTK, with the Brown corpus: `python -m nltk.downloader brown`.
#
# **Notation.** The vocabulary has $V$ words. Each has a row in $W$, for when it is the word, and a row in
# $C$, for when it is the context. Both matrices are $V \times d$. A pair's **score** is the inner product
# $s_{wc} = W_w \cdot C_c$. The sigmoid is $\sigma(s) = 1/(1 + e^{-s})$, which SciPy calls `expit`, and
# $\mathrm{softplus}(s) = \log(1 + e^s)$.

# %%
from collections import Counter

import numpy as np
from nltk.corpus import brown
from scipy import sparse
from scipy.special import expit


def close(a, b, tolerance=1e-5):
    """Do two arrays have the same shape and nearly the same values?"""
    return np.shape(a) == np.shape(b) and np.allclose(a, b, atol=tolerance)


# %% [markdown]
# ## 1. The noise distribution (1 point)
#
# $X_{wc}$ counts the pair of word $w$ and context $c$ in the text. Its row sums are $n_w$, its column sums
# are $n_c$, and its total is $T$. Here $X$ is a dense array, and need not be symmetric. For each real pair,
# skip-gram draws $k$ **negative samples**: random contexts from the **noise distribution**
#
# $$q_c = \frac{n_c^\alpha}{\sum_{c'} n_{c'}^\alpha}.$$


# %% answer="noise_distribution"
def noise_distribution(X, alpha=0.75):
    """Return q, with a probability for each column of X."""
    # BEGIN SOLUTION
    weights = X.sum(axis=0) ** alpha
    return weights / weights.sum()
    # END SOLUTION


# %% test="noise" points=1
q = noise_distribution(np.array([[10.0, 1], [6, 0]]), alpha=0.5)
assert close(q.sum(), 1), "Probabilities sum to 1. Normalise after you raise to the power."
assert close(q, [0.8, 0.2]), f"Got {q}. The column sums are 16 and 1, and their roots 4 and 1."
# BEGIN HIDDEN TESTS
assert close(noise_distribution(np.array([[80, 0, 1], [1, 0, 0]])), [27 / 28, 0, 1 / 28]), (
    "Wrong for the default alpha, with a context that never occurs."
)
# END HIDDEN TESTS

# %% [markdown]
# ## 2. The loss of a minibatch (3 points)
#
# A real pair $(w, c)$ with the negative samples $c'_1, \dots, c'_k$ has the loss
#
# $$\ell = \mathrm{softplus}(-s_{wc}) + \sum_{j=1}^k \mathrm{softplus}(s_{wc'_j}).$$
#
# A **minibatch** is $B$ such pairs. `words` and `contexts` are arrays of $B$ row numbers, and `negatives` has
# the shape $B \times k$. Return the **sum** of the $B$ losses. It must stay finite for a score of ±1,000.
#
# *Hints.* Use no loop over the pairs. `W[words]` has the shape $B \times d$, and `C[negatives]` has the
# shape $B \times k \times d$. Look up `np.einsum` and `np.logaddexp`.


# %% answer="batch_loss"
def batch_loss(W, C, words, contexts, negatives):
    """The sum of the losses of the minibatch's pairs."""
    # BEGIN SOLUTION
    real = np.einsum("bd,bd->b", W[words], C[contexts])
    noise = np.einsum("bd,bkd->bk", W[words], C[negatives])
    return np.logaddexp(0, -real).sum() + np.logaddexp(0, noise).sum()
    # END SOLUTION


# %% test="loss" points=2
batch = np.array([0, 1]), np.array([1, 2]), np.array([[0, 2, 2], [0, 0, 1]])
loss = batch_loss(np.zeros((3, 2)), np.zeros((3, 2)), *batch)
assert close(loss, 8 * np.log(2)), (
    f"Got {loss}. With zero vectors each of the 2 real and 6 negative pairs costs log 2. "
    "Return one number: their sum, not their mean."
)
W, C = np.array([[1.0], [0.0]]), np.array([[-1.0], [2.0]])
loss = batch_loss(W, C, np.array([0]), np.array([1]), np.array([[0]]))
assert close(loss, 0.44019), (
    f"Got {loss}. The real pair scores 2 and the negative one −1, so both are classified well and "
    "the loss is small, 0.440. Check the signs, and that contexts come from C."
)
# BEGIN HIDDEN TESTS
rng = np.random.default_rng(1)
W, C = rng.normal(size=(2, 6, 4))
batch = rng.integers(6, size=5), rng.integers(6, size=5), rng.integers(6, size=(5, 3))
p = expit(W @ C.T)
by_loop = -sum(np.log(p[w, c]) + np.log(1 - p[w, others]).sum() for w, c, others in zip(*batch))
assert close(batch_loss(W, C, *batch), by_loop), "Each word meets only its own k negative samples."
# END HIDDEN TESTS

# %% test="loss_is_stable" points=1
W, C = np.array([[10.0], [0.0]]), np.array([[100.0], [-100.0]])
loss = batch_loss(W, C, np.array([0]), np.array([1]), np.array([[0]]))
assert close(loss, 2000), (
    f"Got {loss}, not 2000. exp(1000) overflows, but softplus(1000) is simply 1000: "
    "compute it without forming the exponential."
)

# %% [markdown]
# ## 3. Its gradients (4 points)
#
# Derive $\partial \ell / \partial W_w$, $\partial \ell / \partial C_c$ and $\partial \ell / \partial C_{c'_j}$
# on paper. Start from the derivative of softplus, and use the chain rule. Then return the gradients of
# `batch_loss` with respect to all of $W$ and all of $C$. Rows that the minibatch does not use are zero. Leave
# `W` and `C` unchanged.
#
# *Hints.* A word may occur several times in a minibatch, and its gradient is then the sum over its
# occurrences. `np.add.at` can form such sums. A quicker way is to put the derivatives with respect to the
# *scores* into a $V \times V$ `sparse.coo_array`, which adds up repeated cells. Each gradient is then one
# matrix product.
#
# The tests check your derivation by **finite differences**. They move one entry by a small $h$ in each
# direction, and compare your gradient with $(f(x + h) - f(x - h)) / 2h$, where $f$ is your own `batch_loss`.
# The next cell is given; yours follows it.


# %%
def finite_differences(f, A, h=1e-5):
    steps = h * np.eye(A.size).reshape(A.size, *A.shape)
    return np.reshape([(f(A + step) - f(A - step)) / (2 * h) for step in steps], A.shape)


def check_gradients(words, contexts, negatives, advice):
    batch = np.array(words), np.array(contexts), np.array(negatives)
    W, C = np.random.default_rng(0).normal(size=(2, 7, 3))
    before = W.copy(), C.copy()
    dW, dC = batch_gradients(W, C, *batch)
    assert close((W, C), before), "batch_gradients must not change W or C."
    for name, yours, numerical in [
        ("dW", dW, finite_differences(lambda A: batch_loss(A, C, *batch), W)),
        ("dC", dC, finite_differences(lambda A: batch_loss(W, A, *batch), C)),
    ]:
        assert np.any(numerical), "batch_loss does not depend on the vectors. Mend it first."
        assert not close(yours, -numerical), f"{name} has the wrong sign. A gradient points uphill."
        assert close(yours, numerical), f"{advice}\n{name} is\n{yours}\nbut should be\n{numerical}"


# %% answer="batch_gradients"
def batch_gradients(W, C, words, contexts, negatives):
    """Return (dW, dC), dense arrays of the same shapes as W and C."""
    # BEGIN SOLUTION
    columns = np.column_stack([contexts, negatives])
    slopes = expit(np.einsum("bd,bkd->bk", W[words], C[columns]))
    slopes[:, 0] -= 1
    rows = np.repeat(words, columns.shape[1])
    G = sparse.coo_array((slopes.ravel(), (rows, columns.ravel())), shape=(len(W), len(C)))
    return G @ C, G.T @ W
    # END SOLUTION


# %% test="gradients" points=2
check_gradients([0], [1], [[2, 3]], "One pair: word 0, context 1, negative samples 2 and 3.")
# BEGIN HIDDEN TESTS
check_gradients([4, 2], [0, 6], [[1, 2], [3, 5]], "Two pairs, with no row used twice.")
# END HIDDEN TESTS

# %% test="gradients_with_repeats" points=2
check_gradients(
    [0, 0, 1],
    [1, 2, 1],
    [[3, 3], [1, 4], [3, 0]],
    "Rows repeat here. Beware: A[rows] += values adds only once to a row that is named twice.",
)
# BEGIN HIDDEN TESTS
check_gradients([5, 5], [2, 2], [[2, 2, 5], [6, 2, 2]], "A negative sample is the real context.")
# END HIDDEN TESTS

# %% [markdown]
# ## 4. Where should training end? (4 points)
#
# In one pass over the text, the pair $(w, c)$ is a real pair $X_{wc}$ times. Work out $N_{wc}$, the expected
# number of times that it is a negative sample, from $k$, $n_w$ and $q_c$. The expected loss **for each real
# pair** is then
#
# $$\frac{1}{T} \sum_{w,c} X_{wc}\, \mathrm{softplus}(-s_{wc}) + N_{wc}\, \mathrm{softplus}(s_{wc}).$$
#
# Write this as `expected_loss`, for a matrix of finite scores. Next, suppose that every score could be chosen
# freely. Set one cell's derivative to zero, and solve for its best score. The book does so for
# $q_c = n_c / T$, and finds $\mathrm{PMI} - \log k$; you need the answer for any $q$. In `best_scores`, you
# may assume that every count is positive.


# %% answer="expected_loss"
def expected_loss(scores, X, k, q):
    """The expected loss for each real pair. `scores` has the same shape as X."""
    # BEGIN SOLUTION
    N = k * np.outer(X.sum(axis=1), q)
    return np.sum(X * np.logaddexp(0, -scores) + N * np.logaddexp(0, scores)) / X.sum()
    # END SOLUTION


def best_scores(X, k, q):
    """The matrix of scores that minimises expected_loss."""
    # BEGIN SOLUTION
    return np.log(X / (k * np.outer(X.sum(axis=1), q)))
    # END SOLUTION


# %% test="loss_in_expectation" points=2
X, q = np.array([[3.0, 1], [0, 2]]), np.array([0.25, 0.75])
loss = expected_loss(np.zeros((2, 2)), X, 4, q)
assert close(loss, 5 * np.log(2)), (
    f"Got {loss}. At a score of 0, a real pair and its 4 negative samples cost log 2 each. "
    "Does your N sum to k·T, and did you divide by T?"
)
loss = expected_loss(np.array([[0.0, 0], [60, 0]]), X, 4, q)
assert close(loss, 20 + 28 / 6 * np.log(2)), (
    f"Got {loss}. Word 1 has 2 real pairs, so it draws 8 negative samples, and a quarter of them "
    "are context 0. A cell with no count still has a loss."
)
# BEGIN HIDDEN TESTS
rng = np.random.default_rng(2)
X, s, q = rng.integers(4, size=(3, 5)), rng.normal(size=(3, 5)), rng.dirichlet(np.ones(5))
each = [-np.log(expit(s[w, c])) - 3 * q @ np.log(expit(-s[w])) for w, c in np.ndindex(3, 5)]
assert close(expected_loss(s, X, 3, q), np.average(each, weights=X.ravel())), (
    "Wrong for a matrix that is not square."
)
# END HIDDEN TESTS

# %% test="optimum" points=2
X, q = np.array([[6.0, 2], [3, 9]]), np.array([0.25, 0.75])
best = best_scores(X, 3, q)
assert close(best[0, 0], 0), (
    "Cell (0, 0) is a real pair 6 times and a negative sample 6 times, so its best score is 0. "
    "Does your formula use both k and the given q?"
)
slopes = finite_differences(lambda scores: expected_loss(scores, X, 3, q), best)
assert close(slopes, np.zeros((2, 2))), f"At a minimum every slope is 0, but they are\n{slopes}"
# BEGIN HIDDEN TESTS
X = np.random.default_rng(3).integers(1, 9, (3, 4))
pmi = np.log(X * X.sum() / np.outer(X.sum(axis=1), X.sum(axis=0)))
assert close(best_scores(X, 5, X.sum(axis=0) / X.sum()), pmi - np.log(5)), (
    "With q = n_c / T, the best score is PMI − log k."
)
# END HIDDEN TESTS

# %% [markdown]
# ## 5. Training (4 points)
#
# `pairs` has a row (word, context) for each real pair of the text, and `q` has $V$ entries. Write this loop,
# and take every random number from `rng`, a NumPy `Generator`.
#
# 1. Fill $W$ and $C$ with normal random numbers of mean 0 and standard deviation 0.1.
# 2. In each **epoch**, shuffle the pairs and go through them in minibatches of `batch_size`. The last
#    minibatch may be smaller.
# 3. For each minibatch, draw fresh negative samples from `q`, and compute both gradients. Then subtract
#    each, times the learning rate, from its matrix.
# 4. Let the learning rate fall, so that the noise of sampling dies down. In epoch `e`, counted from 0, it is
#    `rate * (1 - e / epochs)`.
#
# *Hint.* Look up `rng.permutation`, and the argument `p` of `rng.choice`.


# %% answer="train"
def train(pairs, q, d, k, epochs, rate, batch_size, rng):
    """Return (W, C), each of shape V × d."""
    # BEGIN SOLUTION
    W, C = rng.normal(0, 0.1, (2, len(q), d))
    for epoch in range(epochs):
        order, step = rng.permutation(pairs), rate * (1 - epoch / epochs)
        for start in range(0, len(order), batch_size):
            words, contexts = order[start : start + batch_size].T
            negatives = rng.choice(len(q), (len(words), k), p=q)
            dW, dC = batch_gradients(W, C, words, contexts, negatives)
            W -= step * dW
            C -= step * dC
    return W, C
    # END SOLUTION


# %% test="training_runs" points=1
pairs, q = np.array([[0, 1], [1, 0], [1, 2]]), np.full(50, 1 / 50)
W, C = train(pairs, q, 20, 2, 0, 0.1, 8, np.random.default_rng(0))
assert W.shape == C.shape == (50, 20), "W and C are V × d, where V is len(q)."
assert 0.08 < W.std() < 0.12 and 0.08 < C.std() < 0.12, (
    "With no epochs, W and C are the starting values, with a standard deviation of 0.1. "
    "If both started at zero, every gradient would be zero."
)
once, again = (train(pairs, q, 20, 2, 1, 0.1, 8, np.random.default_rng(0)) for _ in range(2))
assert close(once, again), "The same seed should give the same vectors. Use rng, not np.random."
assert not close(once[0], W) and not close(once[1], C), (
    "An epoch should change both W and C, even when its only minibatch is not full."
)

# %% test="training_reaches_the_optimum" points=3
# With d ≥ V the scores are free, so SGD should find the ones that you derived.
X, q = 20 * np.array([[30, 5, 5], [4, 12, 24], [10, 25, 5]]), np.array([0.6, 0.3, 0.1])
pairs = np.repeat(list(np.ndindex(3, 3)), X.ravel(), axis=0)
W, C = train(pairs, q, 6, 2, 40, 0.006, 100, np.random.default_rng(0))
assert close(W @ C.T, best_scores(X, 2, q), tolerance=0.25), (
    f"The scores are\n{(W @ C.T).round(2)}\nbut the best are\n{best_scores(X, 2, q).round(2)}\n"
    "If whole columns are off, check that the negative samples follow q. If the scores are huge, "
    "check the sign of the step. If they are near 0, do not divide the gradients by batch_size."
)
# BEGIN HIDDEN TESTS
X, q = np.array([[900, 300], [200, 1000]]), np.array([0.2, 0.8])
pairs = np.repeat(list(np.ndindex(2, 2)), X.ravel(), axis=0)
W, C = train(pairs, q, 6, 1, 30, 0.002, 70, np.random.default_rng(1))
assert close(expit(W @ C.T), X / (X + 1200 * q), tolerance=0.06), "Wrong for other counts and k=1."
# END HIDDEN TESTS

# %% [markdown]
# ## 6. An experiment on real text
#
# The best scores fit the training text as well as any scores can. Are they also best on new text? We take
# pairs of neighbouring words from the Brown corpus (W. N. Francis and H. Kučera, Brown University), both among
# its 500 commonest words. We train on 3,000 sentences, and **hold out** the others for testing. Run the
# cells; there is nothing to fill in.

# %%
sentences = [
    [token.rpartition("/")[0] for token in line.split()]
    for line in brown.raw().lower().splitlines()
    if line.strip()
]
frequency = Counter(word for sentence in sentences for word in sentence if word.isalpha())
ids = {word: i for i, (word, _) in enumerate(frequency.most_common(500))}


def pairs_and_counts(numbers):
    neighbours = (pair for i in numbers for pair in zip(sentences[i], sentences[i][1:]))
    pairs = np.array([(ids[a], ids[b]) for a, b in neighbours if a in ids and b in ids])
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    return pairs, sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(500, 500)).toarray()


order = np.random.default_rng(0).permutation(len(sentences))
(pairs, X), (_, X_held_out) = pairs_and_counts(order[:3000]), pairs_and_counts(order[3000:])
print(f"{len(pairs):,} training pairs; {np.mean(X == 0):.0%} of the cells of X are empty.")

# %% [markdown]
# There are three baselines, and none has vectors. The first ignores the word, and knows only how common
# each context is. The second is the table of best scores, with a tiny count in the empty cells to keep it
# finite. The third is the same table after **smoothing**: each row of $X$ gains 100 imaginary pairs, shared
# out by how common the contexts are. Skip-gram is trained with two seeds, to show how much is chance.

# %%
k, q = 5, noise_distribution(X + 1e-6)
common = np.tile(noise_distribution(X + 1e-6, alpha=1), (500, 1))
models = {
    "contexts' frequency alone": best_scores(common, k, q),
    "table of best scores": best_scores(X + 1e-6, k, q),
    "smoothed table": best_scores(X + 100 * common, k, q),
}
for d, seed in [(2, 0), (2, 1), (8, 0), (8, 1), (32, 0), (32, 1)]:
    W, C = train(pairs, q, d, k, 15, 0.03, 500, np.random.default_rng(seed))
    models[f"skip-gram, d = {d}, seed {seed}"] = W @ C.T

print(f"{'Expected loss for each pair':30}{'training':>10}{'held out':>10}")
for name, scores in models.items():
    seen, unseen = (expected_loss(scores, counts, k, q) for counts in (X, X_held_out))
    print(f"{name:30}{seen:10.3f}{unseen:10.3f}")

# %% [markdown]
# ## 7. Written question (4 points)
#
# Answer in at most 200 words, and quote numbers from your table.
#
# 1. Which model has the lowest training loss, and could any value of $d$ beat it? Explain its held-out loss.
# 2. How can skip-gram give a sensible score to a pair that it never saw? What does a larger $d$ do to the
#    two losses?
# 3. Someone reports that skip-gram "predicts new text far better than counting". What does your table
#    say to that, and what would make the comparison fairer still?

# %% [markdown] written="discussion" points=4
# **Marking guide.** Give a point for each part, and one for numbers that support the claims.
#
# 1. The table of best scores. It minimises every cell's loss separately, so no $d$ can beat it (but for
#    the tiny count). It overfits: it gives unseen pairs a hugely negative score, and many of them occur in
#    new text. It ends worse than the baseline that ignores the word.
# 2. The scores have rank $d$ at most, so words with similar contexts must share directions, and a word
#    borrows evidence from those like it. A larger $d$ lowers both losses here, but the gap between them
#    grows, and the held-out gain from 8 to 32 is much smaller than that from 2 to 8.
# 3. That is true only against unsmoothed counts. The smoothed table is close to skip-gram, whose lead is
#    small, though larger than the difference between its seeds. Skip-gram was also given three sizes and
#    the table one amount of smoothing. Tune both on a validation split, test on a third split, and
#    repeat with other splits.
