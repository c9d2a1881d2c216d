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
# # 4. The semantic constraint
#
# **A dictionary knows that *car* and *automobile* mean the same. How do we tell the vectors?**
#
# KbEMF (Chen et al. 2017) charges a fine for every pair of words that the dictionary links and the
# vectors keep apart. This chapter builds the links, shows that the total fine is the trace of a
# matrix product, and watches what it does when nothing opposes it.

# %%
from functools import partial

import numpy as np
import pandas as pd
import torch
from nltk.corpus import wordnet

from book import plots, shared
from book.display import say, show, source
from book.explorer import box, explore, switch
from book.views import word_views
from lexsense import wordnet_lexicon
from lexsense.kbemf.objective import constraint_matrix
from lexsense.lexicon.wordnet import PAPER_RELATIONS

# %% [markdown]
# ## WordNet as a matrix
#
# WordNet (Miller 1995) groups words into **synsets**, one for each meaning, and joins synsets by
# relations. A *hypernym*, for instance, is the more general kind.

# %%
for synset in wordnet.synsets("car")[:3]:
    print(synset.lemma_names(), "is a kind of", synset.hypernyms()[0].lemma_names())

# %% [markdown]
# The paper sets $S_{ij} = 1$ when words $i$ and $j$ share a synset or lie in related synsets, and 0
# otherwise. It gives examples of relations and no full list. **Our choice** is the four below, in both
# directions, between words spelled exactly as WordNet spells them.

# %%
vectors = shared.base_vectors()
S_wordnet = wordnet_lexicon(vectors.words)
links = {name: wordnet_lexicon(vectors.words, [name]) for name in PAPER_RELATIONS}
sizes = {name: S.nnz // 2 for name, S in (links | {"any of them": S_wordnet}).items()}
pd.DataFrame([sizes], ["linked pairs"])

# %%
degree = S_wordnet.sum(axis=1)
say(f"""{np.mean(degree > 0):.0%} of the vocabulary has a link; most names and inflected forms have
none. A linked word has a median of {np.median(degree[degree > 0]):.0f} links, but
*{vectors.words[degree.argmax()]}* has {degree.max():.0f}.""")

# %%
explore(
    "relations",
    partial(word_views.fan, vectors, links),
    """Type a word, and switch relations off and on. Grey lines are links among the neighbours. $S$ joins
    words, not meanings, so all the senses of a word are tied to one point.""",
    word=box("Word", shared.known("car happy", 1)),
    **{name: switch(name) for name in links},
)

# %% [markdown]
# A link may rest on a rare meaning. WordNet ties *first* and *low* to *car* because they name its gears.
#
# ## The fine
#
# Let $w_i$ be row $i$ of $W$. Each link is a spring, whose energy grows with its squared length:
#
# $$R = \sum_{i,j} S_{ij}\, \lVert w_i - w_j \rVert^2.$$
#
# We will rewrite this in four steps, and check each against the plain double loop. To be sure that
# nothing depends on luck, the test matrix is random, weighted and **not symmetric**.

# %%
rng = np.random.default_rng(0)
S = rng.random((5, 5)) * (rng.random((5, 5)) < 0.6)
W = rng.normal(size=(5, 3))
cells = list(np.ndindex(S.shape))
R = sum(S[i, j] * np.sum((W[i] - W[j]) ** 2) for i, j in cells)


def check(value):
    assert np.isclose(value, R)
    print(f"{value:.10f} = R")


assert not np.allclose(S, S.T)

# %% [markdown]
# **Step 1. Expand the square.**
#
# $$R = \sum_{i,j} S_{ij}\, (w_i \cdot w_i + w_j \cdot w_j - 2\, w_i \cdot w_j)$$

# %%
check(sum(S[i, j] * (W[i] @ W[i] + W[j] @ W[j] - 2 * W[i] @ W[j]) for i, j in cells))

# %% [markdown]
# **Step 2. Sum out the idle index.** The first product does not involve $j$, so summing over $j$
# leaves the sum of row $i$ of $S$. Likewise the second leaves the sum of column $j$.
#
# $$R = \sum_i \Big(\sum_j S_{ij}\Big) w_i \cdot w_i + \sum_j \Big(\sum_i S_{ij}\Big) w_j \cdot w_j - 2 \sum_{i,j} S_{ij}\, w_i \cdot w_j$$

# %%
first = sum(S[i, :].sum() * W[i] @ W[i] for i in range(5))
second = sum(S[:, j].sum() * W[j] @ W[j] for j in range(5))
third = sum(S[i, j] * W[i] @ W[j] for i, j in cells)
check(first + second - 2 * third)

# %% [markdown]
# **Step 3. Recognise three traces.** The trace is the sum of a matrix's diagonal, and for any $A$
#
# $$\mathrm{tr}(W^\top A W) = \sum_k \sum_{i,j} W_{ik} A_{ij} W_{jk} = \sum_{i,j} A_{ij}\, w_i \cdot w_j.$$
#
# The third sum has this form with $A = S$. So do the other two, with the diagonal matrices
# $S_\mathrm{row}$ and $S_\mathrm{col}$ that hold the row and column sums.
#
# $$R = \mathrm{tr}(W^\top S_\mathrm{row} W) + \mathrm{tr}(W^\top S_\mathrm{col} W) - 2\, \mathrm{tr}(W^\top S W)$$

# %%
S_row, S_col = np.diag(S.sum(axis=1)), np.diag(S.sum(axis=0))
traces = [np.trace(W.T @ A @ W) for A in (S_row, S_col, S)]

assert np.allclose(traces, [first, second, third])
check(traces[0] + traces[1] - 2 * traces[2])

# %% [markdown]
# **Step 4. Collect.** The trace is linear, so
#
# $$R = \mathrm{tr}(W^\top L W), \qquad L = S_\mathrm{row} + S_\mathrm{col} - 2S. \tag{2}$$
#
# $L$ depends on the dictionary alone, and is built once. This is the library's code for it.

# %%
source(constraint_matrix)
L = constraint_matrix(S).toarray()
check(np.trace(W.T @ L @ W))

# %% [markdown]
# When $S$ is symmetric, as WordNet's is here, $S_\mathrm{row} = S_\mathrm{col}$ is the matrix $D$ of
# degrees, and $L = 2(D - S)$ is twice the *graph Laplacian*. The 2 is there because the double sum
# visits each link from both ends.
#
# ## The gradient
#
# Each column $x$ of $W$ contributes $x^\top L x$, whose gradient is $(L + L^\top)x$. Hence
#
# $$\frac{\partial R}{\partial W} = (L + L^\top)\, W.$$
#
# We check it against automatic differentiation of the double loop. The tempting shortcut $2LW$ is
# right only for a symmetric $S$.

# %%
leaf = torch.tensor(W, requires_grad=True)
sum(S[i, j] * (leaf[i] - leaf[j]).square().sum() for i, j in cells).backward()

assert np.allclose((L + L.T) @ W, leaf.grad.numpy())
assert not np.allclose(2 * L @ W, leaf.grad.numpy())

# %% [markdown]
# For a symmetric $S$ of zeros and ones, row $i$ of the gradient has a plain meaning:
#
# $$4 \cdot \mathrm{degree}_i \cdot (w_i - \text{the mean of its neighbours}).$$
#
# Descent moves each word towards the average of its neighbours, and **the more links a word has,
# the harder it is pulled**.
#
# ## What it does to a handful of words
#
# Take real vectors, keep only the links among them, and descend on $R$ alone.

# %%
words = shared.known("car automobile machine engine motor ship vessel boat happy glad river", 6)
rows = [vectors.row(word) for word in words]
S, start = S_wordnet[rows][:, rows].toarray(), vectors.matrix[rows]
L = constraint_matrix(S).toarray()

path = [start]
for _ in range(150):
    path.append(path[-1] - 0.02 * (L + L.T) @ path[-1])
before, after = (np.trace(W.T @ L @ W) for W in (path[0], path[-1]))

# %%
show(
    plots.moves(words, np.array(path), S),
    "constraint_alone",
    f"""Dotted lines are links. Each connected group collapses to its centre, and a word with no link
    stays put. In the full space, $R$ falls from {before:.1f} to {after:.3f}.""",
)

# %% [markdown]
# Left alone, the constraint destroys the vectors: it is happiest when all connected words are
# the same point, and most linked words of WordNet are connected through some chain. The counts have
# to pull the other way. KbEMF sets the two against each other, with a weight $\gamma$:
#
# $$O = \mathrm{EMF}(W, C) + \gamma\, \mathrm{tr}(W^\top L W). \tag{3}$$
#
# ## Summary
#
# - $S$ records which words WordNet links, whatever their senses.
# - The sum of squared distances over links is $\mathrm{tr}(W^\top L W)$, for any $S$.
# - Its gradient pulls each word to the mean of its neighbours, in proportion to their number.
# - It says nothing about words without links, and nothing that pushes words apart.
#
# ## Exercises
#
# **1. On paper.** Two words, one link in one direction: $S_{12} = 1$, all else 0. Write out $L$ and check (2).
#
# <details><summary>Answer</summary>
#
# $L$ has rows $(1, -2)$ and $(0, 1)$, so the trace is $w_1 \cdot w_1 - 2\, w_1 \cdot w_2 + w_2 \cdot w_2 = \lVert w_1 - w_2 \rVert^2$.
#
# </details>
#
# **2. On paper.** Show that $S$ and $(S + S^\top)/2$ give the same $R$. Can this constraint learn that *dog* is a kind of
# *animal*, and not the reverse?
#
# <details><summary>Answer</summary>
#
# Distance is symmetric, so $R$ depends only on $S_{ij} + S_{ji}$. The direction of a link is lost.
#
# </details>
#
# **3. In code.** Give two of the words a link of weight −1, as you might antonyms, and descend again. What happens to $R$?
#
# <details><summary>Answer</summary>
#
# ```python
# L = constraint_matrix(np.array([[0, -1], [-1, 0]])).toarray()
# pair, fines = start[:2], []
# for _ in range(50):
#     pair = pair - 0.02 * (L + L.T) @ pair
#     fines.append(np.trace(pair.T @ L @ pair))
# print(f"R runs from {fines[0]:,.0f} to {fines[-1]:,.0f}, and has no floor.")
# assert fines[-1] < 1000 * fines[0] < 0
# ```
#
# </details>
#
# **4. Open.** How might you push antonyms apart safely?
#
# <details><summary>A start</summary>
#
# Something has to limit the distance: a fine that stops at a margin, or vectors of fixed length. Chapter 6
# takes the second way.
#
# </details>
