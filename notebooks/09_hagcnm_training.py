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
# # 9. Training HAGCNM
#
# **The paper reports a perplexity of 1.01 to 1.10: the network almost never picks the wrong word. Has
# it learned English?**
#
# **Perplexity** is $e^\ell$, for the mean loss $\ell$ of equation (9). A model with perplexity $k$ is as
# unsure as someone guessing among $k$ words, so with windows of 20, blind guessing gives about 20. We
# train the network as the paper does, watch that number fall, and then find out why it falls.

# %%
import copy

import numpy as np
import pandas as pd
import torch
from scipy.special import log_softmax

from book import plots, shared
from book.display import say, show
from book.explorer import explore, slider
from book.results import sense_tables
from book.views import sense_views
from lexsense import Reading
from research.datasets import scrambled

# %% [markdown]
# ## The paper's recipe
#
# | | |
# |---|---|
# | Optimiser | Gradient descent with Nesterov momentum 0.99 |
# | Learning rate | 0.5, falling by 15% every 2,000 steps |
# | Gradient clipping | 0.035 |
# | Window, senses | $N$ = 20, $n$ = 4 |
# | Trained | The offsets and the layers; the base vectors stay frozen |
#
# The paper's Text8 is one stream of words, so here windows run on through the ends of passages (`one_stream=True`).
# Every window with *apple* or *bank* is in the training text, because chapter 11 plots those words.
# Some other windows are held out, and never trained on. The paper's own control, which it calls
# Ran-MWE, is the same model with its random offsets left untrained.

# %%
trained, untrained = shared.paper_senses(), shared.paper_senses(tokens=0)
history = pd.DataFrame(trained.history_)
curves = pd.DataFrame(
    {
        "training windows": history["training"],
        "held-out windows": history["held_out"],
        "held-out, untrained": untrained.history_[-1]["held_out"],
    }
).set_axis(pd.Index(history["tokens"] / 1e6, name="millions of tokens"))
show(
    plots.lines({"perplexity": np.exp(curves)}),
    "hagcnm_loss",
    f"""Over {history["tokens"].iloc[-1]:,} tokens, held-out perplexity falls from
    {np.exp(history["held_out"].iloc[0]):.1f} to {np.exp(history["held_out"].iloc[-1]):.1f}.""",
)

# %% [markdown]
# The curve falls on text that the network has never seen, which usually means that it is learning
# something general. The paper's other evidence is the tests of chapter 1, with the similarity of two
# words taken as the mean cosine over all pairs of their senses.

# %%
shared.scores(
    {
        "base vectors": trained.model_.vectors,
        "untrained offsets": untrained.model_,
        "trained offsets": trained.model_,
    }
)

# %% [markdown]
# A first warning: here the perplexity fell, and the trained offsets score no better than the untrained ones.
#
# ## Controls: take the language away
#
# A **control** is a version of the experiment that *should* fail. We make two. *Shuffled* text has the
# same words in random order, so no word says anything about its neighbours. *Random* text draws every
# word of the vocabulary equally often. A model of English should be helpless on both.

# %%
reset = copy.deepcopy(trained.model_)
reset.network.offsets = untrained.model_.network.offsets
networks = {
    "untrained": untrained.model_,
    "trained": trained.model_,
    "trained layers, untrained offsets": reset,
}
found = pd.DataFrame(
    {name: scrambled.perplexities(m, trained.held_out_) for name, m in networks.items()}
).T
found.round(1).rename_axis(columns="perplexity on")

# %%
real, shuffled, random = found.loc["trained"]
say(f"""The trained network scores {real:.1f} on English, {shuffled:.1f} on shuffled text and {random:.1f} on
random words. Whatever it has gained on shuffled text cannot be knowledge of which words go together.""")

# %% [markdown]
# Random text is mostly rare words, which this network has seldom met. To be fair to the controls, we can
# *train* on them. We also try two other readings of the paper from
# chapter 8: one hides the target from the convolutions, and one lets attention weights be negative.
# These runs are short, and all of one length.

# %%
tokens, fits, runs = shared.SIZE.control_tokens, {}, {}
for name, text, reading in [
    ("as reconstructed", "real", Reading()),
    ("as reconstructed", "shuffled", Reading()),
    ("as reconstructed", "random", Reading()),
    ("target hidden", "real", Reading(hide_target=True)),
    ("attention without softmax", "random", Reading(context_softmax=False)),
]:
    corpus = scrambled.rewrite(shared.corpus(), shared.base_vectors(), text, tokens)
    fits[name, text] = shared.paper_senses(corpus, tokens=tokens, reading=reading, focus=[]).model_
    runs[name, text] = scrambled.perplexities(fits[name, text], trained.held_out_)
pd.DataFrame(runs).T.round(1).rename_axis(index=["reading", "trained on"], columns="perplexity on")

# %%
rivals = {name: fits[name, "real"] for name in ("as reconstructed", "target hidden")}
explore(
    "shuffling",
    sense_views.shuffling(rivals, trained.held_out_),
    "Shuffle more of the words. A model that knows some English should get steadily worse.",
    percent=slider("Words shuffled (%)", range(0, 101, 20), 40),
)

# %% [markdown]
# ## How to win without knowing any English
#
# Look again at the task. The candidates for a place are the 20 words of the window, and 19 of them are
# *the context that the model is shown*. So the right answer is always **the one candidate that is not in
# the context**. It is like a quiz that shows you 19 cards and asks which of 20 is missing.
#
# No learning is needed for that. Let the rows of $M$ be the 19 context vectors. Since $d > 19$, there is
# a weighted sum $p$ of them with $Mp = (-\kappa, \dots, -\kappa)$: it scores every wrong answer very
# low, and leaves the right one standing. Here it is on vectors of pure noise. It never looks at the target.


# %%
def loss_by_elimination(window, kappa=20):
    target, M = window[0], window[1:]
    p = M.T @ np.linalg.solve(M @ M.T, np.full(len(M), -kappa))
    return -log_softmax([p @ target, *(M @ p)])[0]


for d in (100, 200):
    noise = np.random.default_rng(0).normal(size=(2000, 20, d))
    loss = np.mean([loss_by_elimination(window) for window in noise])
    say(f"- With $d$ = {d}, no text and no training, the perplexity is **{np.exp(loss):.2f}**.")

# %% [markdown]
# The paper has $d$ = 200, and there this matches its figure. Elimination needs negative weights, which is why the reading without a
# softmax does so well on random words. With a softmax the weights are positive, and the network takes
# the other shortcut, which chapter 8 found: it peeks at the target, and attends to whichever context
# words happen to resemble it. We can see that directly.

# %%
network = trained.model_.network
with torch.no_grad():
    nonsense = scrambled.scramble(trained.held_out_, "shuffled", len(network.base))
    composites = network.composites(torch.tensor(nonsense))
    attention, likeness = network.context_attention(composites), composites @ composites.mT
others = ~torch.eye(nonsense.shape[1], dtype=torch.bool)
say(f"""In windows of shuffled words, the inner product of a target with the other words averages
{likeness[:, others].mean():.2f}. Weighted by the network's attention, it is {(attention * likeness).sum(dim=2).mean():.2f}.""")

# %% [markdown]
# We cannot say which shortcut, if either, the authors' own program took. We can say that **a perplexity
# among the words of one window measures how well a network tells a word from its own context**. It does
# not measure language, it cannot be compared with a language model's perplexity over a whole
# vocabulary, and it gives a word no reason to keep two senses.
#
# ## A fair trial
#
# Perhaps our runs are too short, or our reading is wrong. The tables below were recorded by
# `make results ONLY=paper_trial`, on 17 million tokens of Wikipedia, and do not change with this
# notebook's corpus.
#
# They ask the question that matters: do the senses mean anything? CoarseWSD-20 (Loureiro et al. 2020)
# has sentences in which the sense of words such as *apple* and *crane* is labelled. The model tags each
# sentence with its heaviest sense, and we score twelve words in two ways.
#
# - **Accuracy**: name each sense after the label that it most often falls on, and count the matches.
#   Always answering with the commonest label already scores above 60%.
# - **Adjusted Rand index** (ARI): how well two ways of grouping the sentences agree. It is 1 if they are
#   the same, and 0 for chance.
#
# First, we trained for three passes over the text. By then the paper's schedule has cut the learning rate
# to a twentieth, and the held-out loss has all but stopped falling. The tables call this run *converged*.

# %%
long_run = sense_tables.convergence()
last = long_run["held-out windows"].iloc[[-4, -1]]
show(
    plots.lines({"perplexity": long_run}),
    "hagcnm_convergence",
    f"""On Wikipedia, held-out perplexity is {last.iloc[0]:.2f} after {last.index[0]:.0f} million tokens, and
    {last.iloc[1]:.2f} after {last.index[1]:.0f} million. It does not reach the paper's figure.""",
)

# %% [markdown]
# Then we tried each other reading in chapter 8's table, one at a time. The three rows "as reconstructed"
# differ only in their seed, and show how much is noise.

# %%
readings = sense_tables.readings()
readings

# %%
say(f"""Perplexity ranges from {readings["perplexity"].min():.1f} to {readings["perplexity"].max():.1f}, and the senses do not
care: no run has an accuracy above {readings["accuracy"].max():.1f}% or an ARI above {readings["ARI"].max():.2f}. In every run, a word's
favourite sense takes at least {readings["largest share (%)"].min():.0f}% of its uses, on average.""")

# %% [markdown]
# Last, the controls at that larger size.

# %%
sense_tables.controls()

# %% [markdown]
# Even the converged network cannot tell English from shuffled text. Without the softmax, a network trained on
# random words does nearly as well on them as one trained on English does on English. With the target hidden
# *and* a softmax, both shortcuts are closed: that model does better on English than on shuffled text, and its
# perplexity is nowhere near 1.
#
# ## Summary
#
# - HAGCNM's perplexity falls on held-out English, and falls about as far on the same words shuffled.
# - The wrong answers are the context itself, so elimination reaches the paper's figure with no learning.
# - Under no reading that we tried do the senses follow meaning. Chapter 11 shows what they do instead, and
#   chapter 10 changes the model until they do.
#
# ## Exercises
#
# **1. On paper.** What perplexity should the best possible *language model* get on random text, if it had to choose
# among the whole vocabulary?
#
# <details><summary>Answer</summary>
#
# The size of the vocabulary: each word is equally likely, whatever its neighbours. Anything much lower, on
# held-out text, proves a leak.
#
# </details>
#
# **2. On paper.** Why would elimination work badly with 21 dimensions?
#
# <details><summary>Answer</summary>
#
# The 19 context vectors now span nearly the whole space, so $p$ must be long to score them all at $-\kappa$,
# and its inner product with the target is large and random. Elimination needs room.
#
# </details>
#
# **3. In code.** How many dimensions does elimination need to reach a perplexity under 2?
#
# <details><summary>Answer</summary>
#
# ```python
# found = {}
# for d in (21, 40, 60, 80, 100, 200):
#     noise = np.random.default_rng(0).normal(size=(500, 20, d))
#     found[d] = np.exp(np.mean([loss_by_elimination(window) for window in noise]))
# print(min(d for d, perplexity in found.items() if perplexity < 2))
# assert found[200] < 2 < found[21]
# ```
#
# </details>
#
# **4. Open.** Change the task so that neither shortcut works. What should the wrong answers be?
#
# <details><summary>A start</summary>
#
# Words that the model was not shown, and a prediction that is made without the target. Those are two of the
# first steps of chapter 10.
#
# </details>
