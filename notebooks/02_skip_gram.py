# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 2. Skip-gram is a factorisation
#
# **word2vec slides along a text and never builds a matrix. So why does it find the same kind of
# vectors as counting does?**
#
# Because its loss depends on the text only through the counts. This chapter rewrites that loss as
# a function of the matrix $X$, in a form called *explicit matrix
# factorisation*, or EMF (Li et al. 2015). Once it is a function of matrices, we can add another term to it, which is
# what KbEMF does.

# %%
import numpy as np
import pandas as pd
from scipy.optimize import minimize_scalar

from book import plots, shared
from book.display import say, show
from book.explorer import explore, slider
from book.views import word_views
from lexsense import Corpus, WordVectors, count_pairs
from research import fitting

# %% [markdown]
# ## A guessing game
#
# Give each word two vectors of length $d$: a row of $W$ for when it is the word, and a row of $C$
# for when it is the context. A pair's **score** is their inner product, $s = W C^\top$, and
# $\sigma(s) = 1/(1 + e^{-s})$ is the model's belief that the pair came from the text.
#
# Skip-gram with negative sampling (Mikolov et al. 2013b) plays a game. For each real pair
# $(w, c)$, it makes up $k$ false ones $(w, c')$, drawing $c'$ by its frequency. It pays
# $-\log \sigma(s)$ for the real pair and $-\log(1 - \sigma(s))$ for each false one. With
# $\mathrm{softplus}(s) = \log(1 + e^s)$, those two prices are $\mathrm{softplus}(-s)$ and
# $\mathrm{softplus}(s)$.
#
# Here is the game on a toy corpus, with random vectors.

# %%
lines = ["cats chase mice", "dogs chase cats", "cats eat fish", "dogs eat meat"]
toy = count_pairs(Corpus(lines), window=1, min_count=1, subsample=0)
ids = [[toy.words.index(word) for word in line.split()] for line in lines]
pairs = [pair for a, b, c in ids for pair in [(a, b), (b, a), (b, c), (c, b)]]

rng = np.random.default_rng(0)
W, C = rng.normal(size=(2, len(toy.words), 3))
s, k = W @ C.T, 5


# %%
def softplus(s):
    return np.logaddexp(0, s)


def play_once():
    contexts = [c for _, c in pairs]
    return sum(softplus(-s[w, c]) + softplus(s[w, rng.choice(contexts, k)]).sum() for w, c in pairs)


games = np.array([play_once() for _ in range(2000)])
say(
    f"Over {len(games):,} games the mean loss is {games.mean():.1f} ± {games.std() / len(games) ** 0.5:.1f}."
)

# %% [markdown]
# ## The same loss, from the counts
#
# Now collect equal terms. The pair $(w, c)$ turns up as a real pair $X_{wc}$ times. The word $w$
# draws $k\, n_w$ false contexts, and each is $c$ with probability $n_c / T$. So on average the pair
# turns up as a false one
#
# $$N_{wc} = k\, \frac{n_w\, n_c}{T}$$
#
# times, and the expected loss of the whole game is
#
# $$\sum_{w,c} X_{wc}\, \mathrm{softplus}(-s_{wc}) + N_{wc}\, \mathrm{softplus}(s_{wc}).$$

# %%
X = toy.matrix.toarray()
N = k * np.outer(X.sum(axis=1), X.sum(axis=0)) / X.sum()
expected = (X * softplus(-s) + N * softplus(s)).sum()

assert abs(games.mean() - expected) < 4 * games.std() / len(games) ** 0.5
say(f"The formula gives {expected:.1f}, with no sampling and no text.")

# %% [markdown]
# One more step. Since $\mathrm{softplus}(-s) = \mathrm{softplus}(s) - s$, and writing $Q = X + N$,
#
# $$\mathrm{EMF}(W, C) = \sum_{w,c} Q_{wc}\, \mathrm{softplus}(s_{wc}) - X_{wc}\, s_{wc}. \tag{1}$$
#
# Read it as coin tossing. Each cell is a coin that was tossed $Q$ times and came up "real" $X$
# times, and (1) is the negative log-likelihood that its bias is $\sigma(s)$. Equation numbers in
# chapters 2 to 5 are those of the KbEMF paper (Chen et al. 2017).

# %%
Q = X + N
assert np.isclose((Q * softplus(s) - X * s).sum(), expected)

# %% [markdown]
# ## What score does a cell want?
#
# Suppose each score were free. The derivative of one cell's loss is $Q\, \sigma(s) - X$: the count
# that the model expects, less the count that we saw. It vanishes at $\sigma(s) = X/Q$, that is at
#
# $$s = \log \frac{X}{N} = \log \frac{X\, T}{n_w\, n_c} - \log k = \mathrm{PMI} - \log k.$$
#
# Skip-gram is factorising the PMI matrix of chapter 1, shifted down (Levy and Goldberg 2014).

# %%
w, c = toy.words.index("cats"), toy.words.index("chase")
found = minimize_scalar(lambda score: Q[w, c] * softplus(score) - X[w, c] * score).x
pmi = np.log(X[w, c] * X.sum() / (X[w].sum() * X[:, c].sum()))

assert np.isclose(found, pmi - np.log(k), atol=1e-5)
say(
    f"For *cats* and *chase*, a numerical search finds {found:.3f}; PMI − log k is {pmi - np.log(k):.3f}."
)

# %% [markdown]
# With only $d$ dimensions the scores are not free, and cells must compromise. Here EMF parts
# company with the SVD, which charges every cell the same for the same error.

# %%
explore(
    "cell_loss",
    word_views.cell_loss,
    """Raise both counts together: the cell wants the same score, but insists on it. Then set $X$ to 0. An
    empty cell wants −∞, yet is nearly content with any score well below zero.""",
    X=slider("Real pairs X", [0, 1, 4, 20], 4),
    N=slider("False pairs N", [0.2, 1, 4, 20], 1),
)

# %% [markdown]
# ## On real text
#
# The library's `KbEMF` with `gamma=0` minimises (1); chapter 5 shows how. Its defaults depart from
# the formulas above in two ways: a small penalty on the vectors' length, and false contexts drawn
# in proportion to $n_c^{0.75}$, as word2vec draws them. We switch the second off, so that the
# theory applies, and compare the learned scores with the scores that the cells want.

# %%
counts = shared.counts()
model = fitting.fit_vectors(shared.kbemf(gamma=0, context_power=1.0), counts)

X, n = counts.matrix, counts.matrix.sum(axis=1)
picked = rng.choice(X.nnz, 300_000)
w, c, seen = np.searchsorted(X.indptr, picked, "right") - 1, X.indices[picked], X.data[picked]
wanted = np.log(seen * n.sum() / (n[w] * n[c])) - np.log(model.negatives)
learned = np.einsum("id,id->i", model.W_[w], model.C_[c])

# %%
often = seen >= 5
show(
    plots.scatter(wanted[often], learned[often], "PMI − log k", "learned score"),
    "scores_and_pmi",
    """A sample of the cells with a count of 5 or more. The dashed line is perfect agreement. The
    model follows it where scores are low, and falls short of the highest.""",
)

# %% [markdown]
# Why does it fall short? A cell with a very high PMI has many real pairs and almost no false ones, and a
# coin that has only come up one way says little about its exact bias. A cell insists on its score only
# as far as it has *both* kinds, so we sort the cells by the smaller of $X$ and $N$.

# %%
bands = pd.cut(np.minimum(seen, seen / np.exp(wanted)), [0, 0.1, 1, 3, 10, np.inf])
errors = pd.Series(np.abs(learned - wanted)).groupby(bands, observed=True)
errors.agg(["size", "mean"]).set_axis(["cells", "mean error"], axis=1).rename_axis("min(X, N)")

# %% [markdown]
# The model spends its few dimensions where the evidence is. Two rare words that met once have a huge PMI
# that is mostly luck, and missing it is a virtue.
#
# Which matrix holds "the" word vectors? word2vec keeps $W$ and discards $C$. Since $X$ is
# symmetric, both describe the same words, so we can also add them, as GloVe does. The book uses $W + C$,
# with the mean vector subtracted. Here the choice makes little difference; in chapter 5 it will.

# %%
vectors = {"W": WordVectors(counts.words, model.W_), "W + C, centred": model.vectors_}
shared.scores(vectors | {"the same, with the power 0.75": shared.base_vectors()})

# %% [markdown]
# Compare these with chapter 1. On the default corpus EMF answers more analogies, but the plain SVD is not
# far behind on the rated pairs: it is a baseline to respect. These are single runs, and differences of
# a point or two on the rated pairs are within their noise.
#
# The equality that we proved is between *losses*, in expectation. It does not say that two
# different optimisers stop at the same vectors; chapter 13 compares ours with gensim's.
#
# ## Summary
#
# - Skip-gram's expected loss is a function of $X$ alone: equation (1).
# - Each cell wants the score PMI − log $k$, and insists in proportion to its evidence.
# - Empty cells count too, so the loss has a term for every pair of words in the vocabulary.
#
# ## Exercises
#
# **1. On paper.** Find the second derivative of one cell's loss. What is it at the optimum?
#
# <details><summary>Answer</summary>
#
# It is $Q\, \sigma(s)(1 - \sigma(s))$, which is positive, so the loss is convex in $s$. At the optimum it
# equals $XN/(X + N)$: about the smaller of the two counts. That is the weight that EMF gives the cell.
#
# </details>
#
# **2. On paper.** Show that for any invertible $d \times d$ matrix $A$, the pair $WA$, $CA^{-\top}$ has the same loss as
# $W$, $C$. Does it have the same cosines?
#
# <details><summary>Answer</summary>
#
# $WA(CA^{-\top})^\top = WC^\top$, so the scores are the same. Cosines between rows of $W$ change unless $A$ is a
# multiple of a rotation or reflection. The loss alone does not fix the geometry that we measure, and chapter 5 meets this again.
#
# </details>
#
# **3. In code.** Check the gradient of (1) with respect to the scores, $Q\, \sigma(s) - X$, against finite differences
# on the toy corpus.
#
# <details><summary>Answer</summary>
#
# ```python
# from scipy.optimize import approx_fprime
# from scipy.special import expit
#
# x, q, at = toy.matrix.toarray().ravel(), Q.ravel(), s.ravel()
# numerical = approx_fprime(at, lambda scores: (q * softplus(scores) - x * scores).sum())
# assert np.allclose(numerical, q * expit(at) - x, atol=1e-4)
# ```
#
# </details>
#
# **4. Open.** Fit with `negatives=1` and `negatives=15`. Predict first how the cloud of points will move.
#
# <details><summary>A start</summary>
#
# Every wanted score moves by $-\log k$. But $k$ also sets $N$, and so which cells insist: with few false pairs, the
# empty cells have less say.
#
# </details>
