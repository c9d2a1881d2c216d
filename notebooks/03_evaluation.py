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
# # 3. Measuring word vectors
#
# **One model scores 67 and another 69. Is the second better?**
#
# Often nobody can tell. This chapter looks inside the tests that both papers use, and then raises a
# score five ways without making the vectors any better. Chapter 13 puts the papers' claims through
# what we learn here.

# %%
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from book import plots, shared
from book.display import say, show
from book.explorer import box, explore
from book.views import word_views
from lexsense import WordVectors, score_analogies, score_pairs, wordnet_lexicon
from research import bootstrap, fitting
from research.datasets import word_benchmarks
from research.methods import constraints

counts, vectors = shared.counts(), shared.base_vectors()
S = wordnet_lexicon(counts.words)
pulled = fitting.fit_vectors(shared.kbemf(gamma=1), counts, S).vectors_

# %% [markdown]
# ## What each test asks
#
# | Test | Items | People were asked | Collected by |
# |---|---|---|---|
# | RG | 65 | How alike in meaning are these nouns? | Rubenstein and Goodenough 1965 |
# | MC | 30 | The same, for 30 pairs taken from RG | Miller and Charles 1991 |
# | WS353 | 353 | How related are these words? | Finkelstein et al. 2002 |
# | WS353-Sim, -Rel | 203, 252 | Nothing new: WS353's pairs were sorted into similar and merely related, and the unrelated ones went into both | Agirre et al. 2009 |
# | RW | 2,034 | How similar are these words, one of them rare? | Luong et al. 2013 |
# | MEN | 3,000 | Which of these two pairs is more related? | Bruni et al. 2014 |
# | SimLex | 999 | How similar are these words, leaving mere association aside? | Hill et al. 2015 |
# | Google analogies | 19,544 | Nobody was asked: lists of word pairs were crossed with one another | Mikolov et al. 2013a |
#
# The tests are not independent: MC is inside RG, and the halves of WS353 overlap. Nor do they
# agree on what is right. These are the pairs that are in both WS353 and SimLex, each rated out of 10.

# %%
ratings = {
    name: pd.Series(
        {" – ".join(sorted([a, b])): rating for a, b, rating in word_benchmarks.pairs(name)}
    )
    for name in ("WS353", "SimLex")
}
both = pd.DataFrame(ratings).dropna()
both.sort_values("SimLex").T

# %% [markdown]
# No vectors can please both. A gain on one test and a loss on the other is a change of taste.
#
# A score on rated pairs is **Spearman's ρ**: replace the ratings by their ranks, do the same to the
# cosines, and correlate the two lists. So only the order of the cosines counts.

# %%
people = np.array([rating for _, _, rating in word_benchmarks.pairs("WS353")])
cosines = word_benchmarks.similarities(vectors, "WS353")
known = ~np.isnan(cosines)
rho = 100 * np.corrcoef(rankdata(cosines[known]), rankdata(people[known]))[0, 1]

assert np.isclose(rho, score_pairs(vectors, word_benchmarks.pairs("WS353")).value)
say(f"Our base vectors know {known.sum()} of WS353's pairs, and score {rho:.1f} on them.")

# %% [markdown]
# ## 1. Be lucky
#
# Those pairs are a sample of all the pairs that might have been rated. How would the score change
# with another sample? The **bootstrap** answers by drawing, with replacement, a new test of the
# same size from the one we have, and scoring that. The middle 95% of many such scores is a
# **95% interval**. Here it is for tests of several sizes, cut from WS353.

# %%
rng, widths = np.random.default_rng(0), {}
for size in (30, 65, 120, 203, 353):
    samples = (rng.choice(353, size, replace=False) for _ in range(20))
    found = [bootstrap.interval(bootstrap.spearman(cosines[s], people[s], 300)) for s in samples]
    widths[size] = np.nanmean([(high - low) / 2 for _, low, high in found])
show(
    plots.lines(
        {
            "half the interval (points)": pd.Series(widths)
            .rename_axis("pairs in the test")
            .to_frame()
        },
        marker="o",
    ),
    "interval_width",
    f"""On a test as small as MC, a score is known to about ±{widths[30]:.0f} points. Even the whole
    of WS353 leaves ±{widths[353]:.0f}.""",
)

# %% [markdown]
# That seems to doom every comparison, but two models find the same pairs hard. So score both on the
# *same* resample, and take the interval of the difference. This is a **paired** interval, and the
# luck of the draw mostly cancels. We compare EMF with KbEMF at γ = 1.


# %%
def replicates(model, test):
    """The score on the test itself, then on each of 2,000 resamples."""
    return word_benchmarks.replicates(word_benchmarks.similarities(model, test), test)


rows = {}
for test in ("WS353", "SimLex"):
    before, after = replicates(vectors, test), replicates(pulled, test)
    found = {"EMF": before, "KbEMF": after, "KbEMF − EMF": after - before}
    rows |= {(test, name): bootstrap.interval(each) for name, each in found.items()}
pd.DataFrame(rows, ["score", "from", "to"]).T.round(1)

# %% [markdown]
# The two models' own intervals overlap almost entirely, while the interval of their difference is
# several times narrower. Judge a difference by its own interval.
#
# The bootstrap covers the luck of the *test*. The luck of *training* is another matter, and only
# more seeds reveal it.
#
# ## 2. Know fewer words
#
# An item with an unknown word is skipped, and the unknown words are the rare, hard ones. In an
# analogy, they would also have been rivals for the answer. Let us delete words, and change no vector.

# %%
asked, found = word_benchmarks.questions(), {}
for size in np.geomspace(1000, len(vectors), 6).round().astype(int):
    found[size] = score_analogies(vectors, asked[[*"abcd"]].to_numpy(), max_words=size)
sizes = pd.Index(found, name="words kept")
scores, covered = zip(*((score.value, 100 * score.coverage) for score in found.values()))
show(
    plots.lines(
        {
            "analogies right (%)": pd.DataFrame(scores, sizes),
            "questions covered (%)": pd.DataFrame(covered, sizes),
        },
        log="x",
        marker="o",
    ),
    "coverage",
    f"""The same vectors score anything from {np.nanmin(scores):.0f}% to {np.nanmax(scores):.0f}%,
    depending on how many words are kept.""",
)

# %% [markdown]
# So a score means nothing without its coverage, and scores from two papers can seldom be compared.
#
# ## 3. Let the rules answer
#
# To answer "*a* is to *b* as *c* is to what?", the usual rule takes the word nearest to $b - a + c$,
# *apart from $a$, $b$ and $c$*. That exception does much of the work (Linzen 2016). We try the rule
# without it, and then a rule that ignores the analogy and names the nearest neighbour of $c$.

# %%
ids = pd.Index(vectors.words).get_indexer(asked[[*"abcd"]].to_numpy().ravel()).reshape(-1, 4)
a, b, c, d = ids[(ids >= 0).all(axis=1)][::4].T  # every fourth question is plenty
U = vectors.unit


def nearest(targets, *barred):
    cosines = targets @ U.T
    for words in barred:
        cosines[np.arange(len(targets)), words] = -np.inf
    return cosines.argmax(axis=1)


answers = {
    "the usual rule": nearest(U[b] - U[a] + U[c], a, b, c),
    "with no exception": nearest(U[b] - U[a] + U[c]),
    "the neighbour of c": nearest(U[c], a, b, c),
}
outcomes = {name: [np.mean(x == d), np.mean((x == b) | (x == c))] for name, x in answers.items()}
(100 * pd.DataFrame(outcomes, ["right (%)", "answers b or c (%)"]).T).round(1)

# %% [markdown]
# Without the exception, the commonest answer is a word of the question. And part of the usual score
# needs no analogy at all: *mice* is simply near *mouse*.
#
# Try it yourself. The third model is **retrofitting** (Faruqui et al. 2015), KbEMF's simplest rival: after
# training, move each word halfway to the mean of its WordNet neighbours, and repeat.

# %%
retrofitted = WordVectors(vectors.words, constraints.retrofit(vectors.matrix, S))
queries = [q for q in ("man king woman", "good better bad") if all(w in vectors for w in q.split())]
explore(
    "analogies",
    partial(word_views.side_by_side, {"EMF": vectors, "KbEMF": pulled, "retrofitted": retrofitted}),
    "Type three words for an analogy. Then type the third alone: was the answer its neighbour anyway?",
    query=box("Words", queries + shared.known("woman bad cheap")),
)

# %% [markdown]
# The total also hides what it is made of.

# %%
asked = asked.assign(right=100 * word_benchmarks.hits(vectors))
sections = asked.groupby(["kind", "section"], sort=False)["right"].agg(["size", "count", "mean"])
sections.set_axis(["questions", "covered", "right (%)"], axis=1).round(1)

# %% [markdown]
# "Semantic" is mostly geography, and a corpus that lacks the capitals is examined on grammar instead.
# Nor are there really 19,544 separate items. Each section crosses a short list of pairs with itself, so one
# bad vector for *Nairobi* spoils dozens of questions. An honest bootstrap draws the *pairs*.

# %%
right = asked["right"].dropna().to_numpy()
_, low, high = bootstrap.interval(bootstrap.accuracy(asked["right"].to_numpy() / 100, asked))
say(f"""Treating the questions as independent gives ±{1.96 * right.std() / len(right) ** 0.5:.1f} points.
Drawing the pairs gives ±{(high - low) / 2:.1f}, which is what this book reports.""")

# %% [markdown]
# ## 4. Polish only your own model
#
# One training run offers several sets of vectors. A paper that sums and centres its own, and takes
# the baseline's as they come, may be reporting only that.

# %%
fit = fitting.fit_vectors(shared.kbemf(gamma=0), counts)
matrices = {"W": fit.W_, "W + C": fit.W_ + fit.C_}
matrices |= {f"{name}, centred": M - M.mean(axis=0) for name, M in matrices.items()}
shared.scores({name: WordVectors(counts.words, M) for name, M in matrices.items()})

# %% [markdown]
# ## 5. Try many things, and report the best
#
# Here are 40 "new methods". Each adds a little random noise to our vectors, so each is, if anything,
# worse. We pick the best on 65 pairs, as many as RG has, and then score the winner on the other pairs.

# %%
chosen_on = rng.permutation(353) < 65


def two_scores(model):
    found = word_benchmarks.similarities(model, "WS353")
    return [bootstrap.spearman(found[part], people[part], 0)[0] for part in (chosen_on, ~chosen_on)]


noisy = (U + rng.normal(0, 0.3 / U.shape[1] ** 0.5, U.shape) for _ in range(40))
tried = np.array([two_scores(WordVectors(vectors.words, M)) for M in noisy])
gains = max(tried - two_scores(vectors), key=lambda gain: gain[0])
say(f"""The winner gains {gains[0]:+.1f} points where it was chosen, and {gains[1]:+.1f} on the pairs that
had no say. The HAGCNM paper chose its settings on the analogy test that it reports, and its gain there is about one point.""")

# %% [markdown]
# ## Summary
#
# - The tests ask different questions, overlap, and are small. Compare with a paired interval.
# - A score needs its coverage beside it, and rivals need the same vocabulary and the same polish.
# - The analogy test is a few hundred pairs, and its rules answer part of it.
# - Choose settings on one set of items, and report another.
#
# ## Exercises
#
# **1. On paper.** Two models' scores each have a standard error of 4 points, and their errors correlate
# at 0.95. What is the standard error of their difference? What if they were independent?
#
# <details><summary>Answer</summary>
#
# The variance of a difference is $2 \cdot 4^2 (1 - r)$. That gives a standard error of 1.3 points for
# $r$ = 0.95, and 5.7 for $r$ = 0.
#
# </details>
#
# **2. In code.** Find the paired interval for KbEMF's gain over EMF on the analogies.
#
# <details><summary>Answer</summary>
#
# ```python
# before, after = (bootstrap.accuracy(word_benchmarks.hits(model), asked) for model in (vectors, pulled))
# gain, low, high = bootstrap.interval(after - before)
# print(f"{gain:+.1f} points, from {low:+.1f} to {high:+.1f}")
# assert low <= gain <= high
# ```
#
# </details>
#
# **3. Open.** Design a test that a model with good senses passes and a model with one vector a word
# cannot. Which of the five tricks would still work on it?
#
# <details><summary>A start</summary>
#
# The answer has to depend on a sentence, as in chapter 10's CoarseWSD and SCWS. Check that a model which
# ignores the sentence really does fail: on SCWS it does not.
#
# </details>
