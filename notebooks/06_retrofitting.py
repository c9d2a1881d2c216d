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
# # 6. A better constraint
#
# **A few lines of retrofitting beat KbEMF. Why, and can a trace do better?**
#
# **This chapter is the book's own work**, though its parts have ancestors: retrofitting (Faruqui et al. 2015), and
# counter-fitting (Mrkšić et al. 2016), which also pushes antonyms apart. The paper's model stays as it was, in `KbEMF`.

# %%
from functools import partial

import numpy as np
import pandas as pd

from book import plots, shared
from book.display import say, show, show_recorded, source
from book.explorer import explore, slider
from book.results import extension_tables
from book.views import word_views
from lexsense import constrain, wordnet_lexicon
from lexsense.kbemf.objective import constraint_matrix
from lexsense.lexicon.constraint import GAMMA, HOLD
from lexsense.lexicon.wordnet import RELATIONS
from lexsense.vectors.word_vectors import unit
from research import fitting
from research.methods import constraints

counts, vectors = shared.counts(), shared.base_vectors()
S_paper = wordnet_lexicon(counts.words)

# %% [markdown]
# ## Why KbEMF gains so little
#
# Near its best place $u_i$, the EMF loss of one word is a bowl, roughly $h_i \lVert w_i - u_i \rVert^2$. Chapter 2 found that a cell
# insists in proportion to its counts, so the **hold** $h_i$ grows with the word's frequency. The links pull towards the
# neighbours' mean, with a force that grows with their number, the degree. The word goes this share of the way:
#
# $$\frac{2\gamma \cdot \mathrm{degree}_i}{h_i + 2\gamma \cdot \mathrm{degree}_i}.$$
#
# Frequencies differ by a factor of many thousands, so **no γ suits all words**. One that moves common words crushes rare
# ones. If that is right, KbEMF should tighten the links of rare words and leave those of common words alone.


# %%
def link_cosines(matrix):
    """For each linked word, its mean cosine with its neighbours."""
    V, means = unit(matrix), constraints.neighbour_means(S_paper)
    return pd.Series((V * (means @ V)).sum(axis=1))[S_paper.sum(axis=1) > 0]


before, gains = link_cosines(vectors.matrix), pd.DataFrame()
for gamma in (1, 10):
    fitted = fitting.fit_vectors(shared.kbemf(gamma=gamma), counts, S_paper)
    gains[f"KbEMF, γ = {gamma}"] = link_cosines(fitted.vectors_.matrix) - before
gains["retrofitting"] = link_cosines(constraints.retrofit(vectors.matrix, S_paper)) - before

# %% [markdown]
# Now group the words by how often they are used, rounded to a power of 3, and average each group's gain.

# %%
uses = shared.corpus().frequencies[gains.index].clip(max=20_000)
groups = pd.Index(3 ** np.round(np.emath.logn(3, uses)), name="uses of the word")
mean_gains = gains.groupby(groups).mean()
show(
    plots.lines({"gain in cosine with neighbours": mean_gains}, log="x", marker="o"),
    "who_moves",
    "KbEMF moves rare words most. Retrofitting ignores frequency, and moves all words about alike.",
)

# %% [markdown]
# People rate common words, and those are the ones that KbEMF hardly moves. It has three smaller faults. It shortens a link
# most cheaply by shrinking both vectors, which no cosine notices. It pulls on $W$ only, so $W + C$ gets half the effect.
# And its $S$ treats a word's twentieth sense as it does its first.
#
# ## A new objective
#
# Keep the bowl, but **choose** its steepness, and let it depend on the links alone. Let $u_i$ be the direction of the
# finished $W + C$, and ask for new directions $v_i$, each of length 1:
#
# $$J = \sum_i h_i\, \lVert v_i - u_i \rVert^2 + \frac{\gamma}{2}\, \mathrm{tr}(V^\top L V), \qquad h_i = \tfrac12 + \sum_j \lvert S_{ij} \rvert.$$
#
# The second term is chapter 4's trace, unchanged. With $h_i$ growing as the degree does, a word with a hundred links goes
# no further than a word with three. The ½ keeps a word from following one faint link all the way.
#
# Unit length brings a second gift. No two words can be more than 2 apart, so **$J$ has a minimum even if some links are
# negative**, and antonyms can safely push.
#
# On the sphere $\lVert a - b \rVert^2 = 2 - 2\, a \cdot b$. So, for a symmetric $S$ and with the other words fixed, $J$ is a constant minus
# $2\, v_i \cdot (h_i u_i + \gamma \sum_j S_{ij} v_j)$, and the best $v_i$ points along that bracket. The library moves all the words at once,
# and adds a little inertia so that linked words cannot leapfrog.

# %%
source(constrain)

# %% [markdown]
# ## A better $S$
#
# A link goes from a word to one of its synsets, to a related synset, and to a word of that. Let $M_{is} = 1/k$ if $s$ is the
# $k$th sense of word $i$, since WordNet lists common senses first. Let $A$ hold the weights of the relations between synsets.
# Then $S = M A M^\top$. An inflected form has its lemma's row of $M$, so *mice* gets the links of *mouse*. *Derived* joins
# words such as *decide* and *decision*.

# %%
S = wordnet_lexicon(counts.words, weighted=True)
say(f"""The paper's $S$ reaches {np.mean(S_paper.sum(axis=1) > 0):.0%} of the vocabulary, and this one
{np.mean(abs(S).sum(axis=1) > 0):.0%}.""")
pd.DataFrame([RELATIONS], ["weight"])

# %% [markdown]
# Does the loop really lower $J$? We compute it from its definition, with the trace of chapter 4.


# %%
def J(V):
    held = (HOLD + abs(S).sum(axis=1)) @ np.square(V - vectors.unit).sum(axis=1)
    return held + GAMMA / 2 * (V * (constraint_matrix(S) @ V)).sum()


heights = pd.Series({r: J(constrain(vectors, S, rounds=r).matrix) for r in (0, 1, 2, 4, 8, 15)})

assert heights.is_monotonic_decreasing
heights.round().rename_axis("rounds").to_frame("J").T

# %%
fits = {gamma: constrain(vectors, S, gamma=gamma) for gamma in (0, 0.5, 1, GAMMA, 2, 4)}
pairs = shared.pairs(S, "car-automobile happy-glad big-large good-bad hot-cold coffee-cup ship-sea")
explore(
    "directions",
    partial(word_views.pull, fits, shared.scores(fits), pairs),
    "Drag γ, and compare chapter 5. Common words now move, and antonyms part.",
    gamma=slider("γ", list(fits), GAMMA),
)

# %% [markdown]
# ## The test
#
# These results were recorded by `make results ONLY=constraint`, on Wikipedia part AA with $d$ = 100, and are means over three
# seeds. The hardest rival is **smoothing**: eight rounds of moving each direction towards its neighbours' mean, weighted by
# sense rank, and away from its antonyms' mean. It has no objective, but it is four lines long.
#
# Each cell gives the score on all items, then on the odd-numbered ones. "No edge" keeps the items whose words no method
# was told to link. Brackets give the share of items covered.

# %%
extension_tables.constraint_scores()

# %%
show_recorded("constraint")

# %%
pd.concat(
    {f"{part} items": extension_tables.constraint_gains(part) for part in ("all", "odd")}, axis=1
)

# %% [markdown]
# We set ourselves three targets.
#
# | Target | Result |
# |---|---|
# | SimLex of at least 52 | **Met:** 55.8, and 55.5 with the worst seed. Retrofitting has 39.6 |
# | WS353, MEN and analogies no lower than with no lexicon | **Met on the whole sets.** But WS353's odd items, which had no say in the settings, fall by 3, with an interval from −12 to +5 |
# | A gain on pairs with no edge, whose interval excludes zero | **Met:** 11.5 points, and 11.9 on the odd items |
#
# Three things temper that.
#
# - **The lead over smoothing on SimLex is 1.7 points, and its interval includes zero.** The clear difference is on analogies, where smoothing
#   loses 5 points and ours gains 19.
# - **That gain is the dictionary showing through.** *Mouse* and *mice* share their links, so they end up as neighbours, and chapter 3
#   showed that a near neighbour answers many questions. On the few covered analogies with no edge, accuracy *halves*. If you
#   need the offsets between vectors, and not their cosines, use no lexicon.
# - **The odd items are not entirely fresh.** We chose settings on the even ones, twice. The first choice (γ = 1.5, and a weight of 1 for
#   *similar* and *derived*) lost on the whole of WS353, and we had seen that when we chose again.
#
# ## Which parts matter?

# %%
extension_tables.constraint_scores(removals=True)

# %% [markdown]
# Antonyms give 7.5 points of SimLex, and they are what costs WS353, whose raters think that opposites are related. Sense ranks give 3
# points, and inflected forms nearly all of the gain on analogies. The hold by degree adds nothing to SimLex: its job is to protect the other
# tests. We did not choose γ again for each row.
#
# The links alone are not the answer. In the first table, KbEMF with our positive links reaches only 31.7.
#
# ## Summary
#
# - In KbEMF a word resists the dictionary in proportion to its frequency, so no γ suits all words.
# - On unit vectors, with a hold that follows the degree, the same trace moves every word and can push antonyms apart.
# - It is the default of `lexsense train`. `--constraint paper` gives KbEMF, and `--gamma 0` no lexicon.
#
# ## Exercises
#
# **1. On paper.** Two words are at right angles, and their only link has weight 1. At γ = 1, what angle minimises $J$?
#
# <details><summary>Answer</summary>
#
# By symmetry each turns by some $\theta$. Then $J$ is a constant minus $6 \cos\theta + 2 \sin 2\theta$, which is least where $3 \sin\theta = 2 \cos 2\theta$.
# That gives $\sin\theta = (\sqrt{41} - 3)/8$, so $\theta$ ≈ 25.2°, and the words end 39.6° apart.
#
# </details>
#
# **2. In code.** Check exercise 1 with `constrain`.
#
# <details><summary>Answer</summary>
#
# ```python
# from lexsense import WordVectors
#
# a, b = constrain(WordVectors(["a", "b"], np.eye(2)), 1 - np.eye(2), gamma=1, rounds=50).matrix
# assert np.isclose(np.degrees(np.arccos(a @ b)), 39.6, atol=0.1)
# ```
#
# </details>
#
# **3. Open.** A word with no link does not move at all. How could it learn from the words that do?
#
# <details><summary>A start</summary>
#
# Fit a map from $U$ to $V$ on the linked words, and apply it to the rest. To test it, remove every link of the words in
# SimLex first.
#
# </details>
