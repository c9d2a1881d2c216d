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
# # 1. From text to counts
#
# **How can a machine that only counts find out that two words mean nearly the same?**
#
# You have never met the word *quince*, but you read "a quince ripens in autumn" and "she baked a
# quince pie", and you know roughly what it is. It keeps the company that *pear* keeps. This
# chapter turns "company" into a matrix, and the matrix into one short vector for each word.
#
# Those vectors have two faults, and the rest of the book is about them. They cannot tell
# *similar* from merely *related*, which chapters 2 to 5 treat with a dictionary. And they give
# *apple* one meaning, which chapters 8 to 10 treat with a neural network.

# %%
from functools import partial

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from book import plots, shared
from book.display import plain, say, show
from book.explorer import box, explore, slider
from book.views import word_views
from lexsense import Corpus, WordVectors, count_pairs, tokenize
from lexsense.text.cooccurrence import keep_probability
from lexsense.text.occurrences import Uses

# %% [markdown]
# ## Tokens
#
# A **token** is one occurrence of a word. Ours are runs of letters and digits, in lower case.
# That is crude: it splits *Apple's* in two, and throws away the capital letter that would have
# told the company from the fruit. Only the context is left to do that.

# %%
tokenize("Apple's new café serves apple pie.")

# %% [markdown]
# ## Windows
#
# Two tokens keep company when they stand at most a few places apart, inside a **window**. Cell
# $X_{wc}$ of the **co-occurrence matrix** counts how often the *context* word $c$ stood near the
# word $w$. Here is a corpus small enough to count by hand, with a window of one place.

# %%
toy = Corpus(["cats chase mice", "dogs chase cats", "cats eat fish", "dogs eat meat"])


def toy_counts(window):
    counts = count_pairs(toy, window=window, min_count=1, subsample=0)
    return pd.DataFrame(counts.matrix.toarray(), counts.words, counts.words)


toy_counts(window=1)

# %% [markdown]
# *Cats* and *dogs* never touch, yet their rows are alike: both stand by *chase* and *eat*.
# **Similar words have similar rows.** Everything that follows rests on that.
#
# In a wider window, near words should count for more than far ones. With a window of $m$ places,
# a pair at distance $t$ adds $(m + 1 - t)/m$. No window crosses the end of a line.

# %%
toy_counts(window=2).loc[["cats"]]

# %% [markdown]
# ## A real corpus, and its vocabulary
#
# All chapters read the same corpus. To use Text8 or your own text instead, change `CORPUS` in
# `research/settings.py` and restart the kernel. Chapter 14 is about your own text.

# %%
corpus = shared.corpus()
vocabulary = corpus.vocabulary(shared.SIZE.min_count, shared.SIZE.max_words)
frequencies = corpus.frequencies[: len(vocabulary)]
say(f"""The corpus is **{plain(shared.CORPUS_NAME)}**: {len(corpus):,} tokens of
{len(corpus.words):,} distinct words, of which {np.mean(corpus.frequencies == 1):.0%} occur once.
A row of counts for such a word is noise, so the **vocabulary** keeps the {len(vocabulary):,}
commonest, with {frequencies[-1]} uses or more. They make up
{frequencies.sum() / len(corpus):.0%} of the text.""")

# %% [markdown]
# ## Subsampling
#
# The other end of the list is a problem too. *The* stands beside everything and says almost
# nothing. So before counting we drop each token at random, the more readily the commoner its
# word. A word that makes up a share $f$ of the text is kept with probability
# $\min(1, \sqrt{\tau/f} + \tau/f)$, for a small threshold $\tau$. Windows then reach over the gaps,
# to words that matter more.

# %%
kept = frequencies * keep_probability(frequencies)
ranks = pd.RangeIndex(1, len(kept) + 1, name="rank of the word")
uses = pd.DataFrame({"in the text": frequencies, "after subsampling": kept}, ranks)
show(
    plots.lines({"uses": uses}, log="xy"),
    "subsampling",
    f"""Frequency falls roughly as 1/rank (Zipf's law). Subsampling flattens the head and leaves
    the tail alone; it keeps {kept.sum() / frequencies.sum():.0%} of the tokens.""",
)

# %%
counts = shared.counts()
X = counts.matrix
say(f"With a window of 5, only {X.nnz / X.shape[0] ** 2:.1%} of the cells of $X$ are not zero.")

# %% [markdown]
# ## From counts to surprise
#
# A large count may only mean that both words are common. Write $n_w$ and $n_c$ for the sums of
# row $w$ and column $c$, and $T$ for the sum of all cells. If words fell independently, we would
# expect $n_w n_c / T$ meetings. **Pointwise mutual information** compares what we saw with that:
#
# $$\mathrm{PMI}(w, c) = \log \frac{X_{wc}\, T}{n_w\, n_c}.$$
#
# It is zero for chance, positive for attraction, and $-\infty$ for a pair that never met.

# %%
n = X.sum(axis=1)
PMI = X.copy()
PMI.data = np.log(X.data * n.sum() / (np.repeat(n, np.diff(X.indptr)) * n[X.indices]))

# %%
rows = shared.known("apple wine bank ship", 2)
columns = shared.known("the of tree juice drink computer money river sea", 4)
cells = np.ix_(*([counts.words.index(word) for word in words] for words in (rows, columns)))
table = pd.DataFrame(PMI[cells].toarray(), rows, columns).where(X[cells].toarray() > 0)
show(
    plots.heat_map(table.rename_axis(index="word", columns="context"), "PMI", numbers=True),
    "pmi",
    "Very common contexts stay near 0, and telling ones stand out. Grey pairs never met.",
)

# %% [markdown]
# ## From long rows to short vectors
#
# The grey cells are the trouble: a pair may never meet just because the corpus is short. The usual
# remedy has two steps. First, replace every negative PMI by zero, which gives *positive* PMI.
# Second, keep only the $d$ strongest directions of that matrix, by a singular value
# decomposition $\mathrm{PPMI} \approx U \Sigma V^\top$. With so few directions, words with
# overlapping company are forced to share them, and that fills in the gaps. The rows of
# $U\sqrt{\Sigma}$ are our first word vectors.

# %%
PMI.data = np.maximum(PMI.data, 0)
PMI.eliminate_zeros()
U, sigma, _ = randomized_svd(PMI, shared.SIZE.dim, n_iter=3, random_state=0)
svd = WordVectors(counts.words, U * np.sqrt(sigma))

# %% [markdown]
# Two words are near when the **cosine** of the angle between their vectors is near 1.

# %%
for word in shared.known("wine ship good apple"):
    print(f"{word:>8}:", *(other for other, _ in svd.most_similar(word, 8)))

# %% [markdown]
# All of this depends on the window. Here is the company that one word keeps, before any subsampling.

# %%
explore(
    "company",
    partial(word_views.company, Uses.in_corpus(corpus, counts.words), svd),
    """Type a word, and widen the window. The commonest contexts hardly depend on the word. PMI finds its
    fixed phrases in a narrow window, and its topic in a wide one.""",
    word=box("Word", shared.known("wine apple bank", 2)),
    window=slider("Window", [1, 2, 5, 10, 20], 2),
)

# %% [markdown]
# ## Measuring them
#
# It is easy to find a word whose neighbours look good, so we use three fixed tests throughout.
#
# - **WS353** (Finkelstein et al. 2002): people rated how *related* pairs of words are. We report
#   the rank correlation between their ratings and our cosines, times 100.
# - **SimLex** (Hill et al. 2015): the same, but people rated how *similar* the words are. *Coffee*
#   and *cup* are related and not similar.
# - **Analogies** (Mikolov et al. 2013a): *man* is to *king* as *woman* is to what? We answer with
#   the word nearest to *king* − *man* + *woman*, and report the percentage right.
#
# Items with a word outside the vocabulary are left out, so each score states the share it covers.
# Compare two scores only when that share is the same. Chapter 3 looks inside these tests.

# %%
shared.scores({"SVD of positive PMI": svd})

# %% [markdown]
# SimLex is much the harder of the two ratings. Company reveals what a word is *about*; it hardly
# separates *good* from *bad*, which fit the same sentences. Chapter 4 brings in a dictionary for that.
#
# ## Summary
#
# - A word is described by its row of co-occurrence counts.
# - Subsampling and PMI both discount what is merely frequent.
# - A low-rank approximation turns long, sparse rows into short vectors.
# - The SVD trusts a cell seen once as much as a cell seen a thousand times. The next chapter does not.
#
# ## Exercises
#
# **1. On paper.** In the toy corpus with a window of one place, what is PMI(*cats*, *chase*)?
#
# <details><summary>Answer</summary>
#
# The cell holds 2, the row sums are 3 and 4, and $T = 16$. So it is $\log(2 \cdot 16 / 12) \approx 0.98$.
#
# </details>
#
# **2. On paper.** Why is $X$ symmetric? What change to the window would make it asymmetric?
#
# <details><summary>Answer</summary>
#
# Whenever $c$ is $t$ places from $w$, $w$ is $t$ places from $c$. Counting only the words to the
# right would break that, and would let the vectors know about word order.
#
# </details>
#
# **3. In code.** Find the five words nearest to *wine* by the cosine of their whole rows of `PMI`, with no SVD.
# Are they better or worse than the short vectors' five?
#
# <details><summary>Answer</summary>
#
# ```python
# from sklearn.metrics.pairwise import cosine_similarity
#
# row = svd.row(shared.known("wine")[0])
# itself, *nearest = np.argsort(-cosine_similarity(PMI[[row]], PMI)[0])[:6]
# print("long rows:    ", *(counts.words[other] for other in nearest))
# print("short vectors:", *(other for other, _ in svd.most_similar(counts.words[row], 5)))
# assert itself == row
# ```
#
# </details>
#
# **4. Open.** Count again with `count_pairs(corpus, window=1)` and with `window=10`. Which test prefers
# which window, and can you see why in the neighbours?
#
# <details><summary>A start</summary>
#
# A narrow window sees grammar, so it groups words that can stand in for one another. A wide one sees the
# topic. Ask which of those SimLex rewards, and which WS353.
#
# </details>
