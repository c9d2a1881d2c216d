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
# # 10. Making senses part
#
# **What has to change before the senses follow meaning?**
#
# Chapter 9 found a loss that can be won without language. Here we go from the paper's model to one
# that works, a change at a time, and measure after each. **Everything after the first rung is this book's
# own work**, not the paper's.

# %%
from functools import partial

import pandas as pd
from sklearn.metrics import roc_auc_score

from book import plots, shared
from book.display import plain, say, show, show_recorded, source
from book.explorer import box, explore
from book.results import sense_tables
from book.views import sense_views
from lexsense import SenseMixture
from research.methods import ablation

# %% [markdown]
# ## A ruler that needs no labels
#
# To measure senses we need to know the truth. Here is an old trick for getting it from any text
# (Schütze 1998). Take two unrelated words, and replace both by one made-up word. That word now has two meanings,
# and we know which is meant at every use. We count and fit base vectors afresh, so that the model has
# never seen the two apart.

# %%
made, vectors = shared.made_up_words()
say(f"""We merge {len(made.merged)} pairs of nouns that have one meaning each in WordNet, such as
{", ".join(f"*{plain(word)}*" for word in list(made.merged)[:3])}. Another {len(made.single)} such nouns are left alone, for later.""")

# %% [markdown]
# We score with chapter 9's accuracy and adjusted Rand index (ARI). The two disagree in a useful way:
# accuracy forgives a model that splits one meaning over three senses, and ARI does not. Made-up words are
# cleaner than real ones, so beside each live result we put the same rung on the twelve real words of
# CoarseWSD, recorded on Wikipedia. Those are scores on its *training* split, where we chose every setting.

# %%
results = {}


def climb(*rungs):
    for rung in rungs:
        results[rung] = ablation.measure(rung, made, vectors)
    live = pd.DataFrame(results).T.tail(len(rungs) + 1)  # with the rung before, to compare
    return pd.concat(
        {"made-up words, live": live, "CoarseWSD, recorded": sense_tables.ladder().loc[live.index]},
        axis=1,
    )


climb("the paper's model")

# %% [markdown]
# ## Mend the task
#
# **Rivals from the corpus.** The wrong answers were the context itself. Draw them from other windows
# instead, and elimination no longer works.
#
# **Context chooses the sense.** A sense's weight was a maximum, which one sense could win in any window.
# Let it be a softmax of the sense's cosine with the mean of the *other* words.
#
# **No leak into the prediction.** The convolutions could see the target. Predict from the mean of the
# other words' base vectors alone.

# %%
climb("rivals from the corpus", "context chooses the sense", "no leak into the prediction")

# %% [markdown]
# An honest task is not enough: the first change does nothing by itself. The senses part when the context
# chooses among them. Closing the leak even costs a little, and we would drop that change but for
# what it allows next.
#
# ## One word at a time
#
# A word's context is now made of frozen vectors, so nothing that one word learns can affect another. We
# can take a word, gather its uses, and fit its senses alone. A word with 60 uses is then no longer drowned
# by words with 60,000.
#
# It also lets us say exactly what a sense is for. It is a **mixture model**: each use of the word comes
# from one sense, we do not know which, and a sense is good if it makes the context likely. For senses
# $s_j$ and a context vector $c$,
#
# $$\ell = -\log \sum_j \underbrace{\mathrm{softmax}_j\big(\cos(s_j, c) / \tau_1\big)}_{\text{choose}} \cdot \underbrace{\frac{\exp(s_j \cdot c / \tau_2)}{\mathrm{mean}_r \exp(s_j \cdot r / \tau_2)}}_{\text{predict}},$$
#
# where $r$ runs over random words of the corpus, and the $\tau$ are small constants. The sum is *inside* the
# logarithm, so only one sense has to fit each use, and that leaves the others free to specialise.

# %%
climb("one word at a time")

# %% [markdown]
# ## A better view of the context
#
# **Weigh context words.** *Orchard* says more than *of*, and a near word more than a far one. Skip the 100
# commonest words, and weigh the rest by rarity and closeness.
#
# **Whiten the base.** Word vectors vary mostly along a few directions, such as formal against informal. Those
# would decide every split, so rescale the space until all directions vary alike.

# %%
climb("weigh context words", "whiten the base")

# %% [markdown]
# ## Only as many senses as the text supports
#
# Four senses will carve up any cloud of contexts, whether or not it has four parts. Three changes make
# a split earn its keep.
#
# **Split the window.** Deal its words into two random halves. One half chooses the sense, and the sense
# must predict the *other* half. A real meaning shows in both halves; an accident of wording does not.
#
# **Learn a prior.** Add a trained number to each sense's score in the choice, so that a sense can be rare or
# fall out of use.
#
# **Shrink offsets.** Charge for an offset's squared length, so that a sense stays by the base vector unless
# the text pulls it away.

# %%
climb("split the window", "learn a prior", "shrink offsets")

# %% [markdown]
# ## The paper's other two layers
#
# **Senses attend to context.** When tagging, give more weight to context words that resemble *some* sense of
# the target. This is the paper's attention over context words, computed from the senses.
#
# **Gated convolution.** One gated convolution, blind to the target, reads the window and scales each
# word's weight.

# %%
climb("senses attend to context", "gated convolution")

# %%
show_recorded("ladder")

# %% [markdown]
# A ladder credits whichever change comes first. The sterner test is to take each part out of the finished
# model. This table gives the change in the mean over three seeds, and on how many seeds the ARI fell.

# %%
sense_tables.removals()

# %% [markdown]
# Weighing the context matters most for accuracy, and the prior for ARI. The split window and shrinkage add
# a little ARI. **The gated convolution earns nothing that we can measure.** It is no change of ours but a
# part of the paper's frame, which we keep so that you can experiment with it.
#
# This is the finished loss, as the library has it.

# %%
source(SenseMixture.loss)

# %%
sentences = [
    "she baked an apple pie with sugar and cream",
    "apple released new software for its computers",
]
apple, real = shared.known("apple bank", 2)[0], shared.our_senses().model_
explore(
    "choice",
    partial(sense_views.choice, real),
    f"Write a sentence with *{plain(apple)}*. How few words does it take to change the model's mind?",
    sentence=box(
        "Sentence", [" ".join(dict.fromkeys([*shared.known(s, 3), apple])) for s in sentences]
    ),
)

# %% [markdown]
# ## The test
#
# Now the settings are fixed, and we score CoarseWSD's *test* split, whose sentences were removed from the
# training text. Each figure is a mean over twelve words, and ± is the deviation over three seeds. Macro-F1
# counts a rare meaning as much as a common one. "Ours" trains every word with 50 uses or more; "focused"
# gives the twelve words more steps.

# %%
sense_tables.test_scores()

# %%
sense_tables.test_by_word()

# %% [markdown]
# k-means on averaged contexts is a strong baseline, and takes ten lines. Any sense model should be shown
# beside it.
#
# **Why not BERT?** Often you should. A pretrained transformer gives every *use* its own vector, and k-means
# on those finds senses well.

# %%
say(sense_tables.bert_verdict())

# %% [markdown]
# What our model offers is that it learns from your text alone, in any language or jargon, and that its senses
# are ordinary vectors in the same space as the words.
#
# SCWS (Huang et al. 2012) is a second test: people rated the similarity of two words, each shown in a sentence.

# %%
sense_tables.scws()

# %% [markdown]
# This one is not a success. Whitening costs our base vectors several points, and training only wins them
# back, to about where the paper's model starts. And **looking at the sentence does not help**: the plain mean
# of a word's senses does as well or better. SCWS gives no evidence that our senses are chosen well.
# Chapter 12 returns to it.
#
# ## Does it depend on the seed?
#
# Here are two words under three seeds, with no focus. The numbering is arbitrary; look for the same groups.

# %%
sense_tables.neighbours()

# %%
agreement = sense_tables.seed_agreement()
say(f"""Two seeds' tags agree with a mean ARI of {agreement.mean():.2f}, from {agreement.min():.2f} for
*{agreement.idxmin()}* to {agreement.max():.2f} for *{agreement.idxmax()}*. Above, the seeds agree on the meanings of
*bank*, and differ in how they cut up finance.""")

# %% [markdown]
# ## Every word gets four vectors. Which words are ambiguous?
#
# The model never says "one meaning". So we need a number. Take two uses of a word at random, and ask how far
# apart their senses are. With $\pi_j$ the share of uses that sense $j$ takes,
#
# $$\text{separation} = \sum_{j,k} \pi_j\, \pi_k\, \big(1 - \cos(s_j, s_k)\big).$$
#
# It is 0 if one sense takes every use, or if the senses coincide. The made-up words tell us whether it works:
# merged words should score above the ones that we left alone.

# %%
scores = made.scores(shared.our_senses(made.corpus, vectors, focus=made.words).model_)
show(
    plots.strips(
        dict(list(scores.groupby("kind")["separation"])),
        {apple: real.separation(apple)},
        "separation",
    ),
    "separation",
    f"Each dot is a word. The dotted line is the real word *{plain(apple)}*.",
)

# %%
for place, table in {
    "On this corpus": scores,
    "On Wikipedia (recorded)": sense_tables.load("pseudowords"),
}.items():
    median = table.groupby("kind")["separation"].median()
    say(f"""- {place}, a merged word outscores a word with one meaning
    {roc_auc_score(table["kind"] == "merged", table["separation"]):.0%} of the time. The medians are
    {median["merged"]:.2f} and {median["one meaning"]:.2f}.""")

# %% [markdown]
# The groups overlap, for two reasons. A word with one meaning may be used in very different *topics*, and
# the model cannot tell that from ambiguity. And a word whose second meaning is rare has a low separation,
# however distinct that meaning is. Use the number to rank words, then read their sentences.
#
# ## Summary
#
# - Senses part when the context chooses among them and each must predict something that it has not seen.
# - How the context is weighed matters more than any layer of the network.
# - Separation ranks words by how far their senses differ; made-up words show how far to trust it.
#
# ## Exercises
#
# **1. On paper.** A word has two senses at right angles, with shares $\pi$ and $1 - \pi$. What is its separation?
#
# <details><summary>Answer</summary>
#
# $2\pi(1 - \pi)$: 0.5 for equal shares, but only 0.095 when one meaning has 5% of the uses.
#
# </details>
#
# **2. On paper.** A model gives every use its own sense. What are its accuracy and its ARI, scored on the uses that
# named the senses?
#
# <details><summary>Answer</summary>
#
# Accuracy is 100%, since each sense is named after its one use. The ARI is 0, since no two uses are grouped.
# That is why we report both, and name the senses on one split and score another.
#
# </details>
#
# **3. In code.** Compute the separation of *apple* from its senses and shares with a double loop, and check it against the library.
#
# <details><summary>Answer</summary>
#
# ```python
# import numpy as np
#
# senses = real.senses(apple) / np.linalg.norm(real.senses(apple), axis=1, keepdims=True)
# both = list(zip(real.shares(apple), senses))
# by_hand = sum(p * q * (1 - a @ b) for p, a in both for q, b in both)
# assert np.isclose(by_hand, real.separation(apple), atol=1e-5)
# ```
#
# </details>
#
# **4. Open.** Merge two *related* words, such as *wheat* and *corn*, in a copy of the text. Can the model tell them
# apart? Should a lexicographer want it to?
#
# <details><summary>A start</summary>
#
# `research/datasets/pseudowords.py` picks the least alike of three words; make it pick the most alike. Real senses are often
# related too, so the unrelated pairs of this chapter are the easy case.
#
# </details>
