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
# # 11. Sense drift
#
# **Four senses of *apple* start at almost the same point. Where do they go?**
#
# The HAGCNM paper answers with a picture: one sense drifts to the fruit words and three to the computer
# words. We draw that picture twice. Once for the paper's model as we reconstructed it, and once for
# **our own model**, which keeps its frozen vectors and offsets and trains them differently. Chapter 10
# explains ours; here we only look.

# %%
import pandas as pd

from book import plots, shared
from book.display import plain, say, show
from book.explorer import box, explore, slider
from book.views import sense_views
from lexsense import plot_drift
from lexsense.vectors.word_vectors import unit

models = {
    "the paper's model": shared.paper_senses().model_,
    "our model": shared.our_senses().model_,
}
paper, ours = models.values()

apple = shared.known("apple bank", 2)[0]
landmarks = {
    "fruit words": shared.known("fruit banana pineapple peach cherry juice", 1),
    "computer words": shared.known("computer mac iphone ipod software microsoft", 2),
}

# %% [markdown]
# ## How the picture is made
#
# During training we record where each sense of a *focus word* stands, at some sixty moments.

# %%
ours.path(apple).shape  # (moments, senses, dimensions)

# %% [markdown]
# To draw that on a page we need a projection. We scale every vector to length 1, since only directions
# matter, and run **principal component analysis** (PCA) on the word, a few **landmark** words and the
# senses' end points. It finds the plane in which those points spread most. Both panels and every moment
# share that one plane, so a movement on the page is a movement in the space.
#
# ## The paper's model

# %%
show(
    plot_drift(paper, apple, landmarks),
    "apple_paper",
    f"""(a) The single vector of *{plain(apple)}* among the landmarks. (b) Its senses under the paper's model, from
    their starts (hollow) to their ends (filled). A percentage is the share of the word's uses that a sense
    takes, and a dotted path is a sense that is almost never chosen.""",
)

# %% [markdown]
# A plane keeps two of the dimensions and hides the rest, so points that are close on the page may be far
# apart. Before believing the picture, ask for each sense's nearest words in the full space.

# %%
paper.neighbours(apple)

# %% [markdown]
# Read the shares first: one sense takes nearly every use. The others move with it at first, while the weights
# are still even, and keep their mixed neighbours. The winner travels to wherever makes chapter 9's quiz
# easier, and that need have nothing to do with meaning.
#
# ## Our model

# %%
show(
    plot_drift(ours, apple, landmarks),
    "apple",
    f"""The same figure for our model, trained on {plain(shared.CORPUS_NAME)} with no labels. The tangle at
    a path's end is the noise of small batches, which dies down with the learning rate.""",
)

# %%
ours.neighbours(apple)

# %% [markdown]
# ## Side by side
#
# Each model has its own plane below, because ours also rescales the base vectors. The table under the
# figure needs no plane: it is each sense's mean cosine with each group of landmarks, in the full space.

# %%
show(
    plots.drifts(models, apple, landmarks),
    "apple_side_by_side",
    "The same word, text and landmarks under both models.",
)


# %%
def closeness(model):
    senses = unit(model.senses(apple))
    cosines = {
        name: senses @ model.vectors.unit[[*map(model.vectors.row, words)]].T
        for name, words in landmarks.items()
    }
    return pd.DataFrame(
        {"share": model.shares(apple)} | {name: c.mean(axis=1) for name, c in cosines.items()}
    )


table = pd.concat({name: closeness(model) for name, model in models.items()}, axis=1)
table.rename_axis("sense").round(2)

# %%
for name in models:
    lean, share = table[name]["fruit words"] - table[name]["computer words"], table[name]["share"]
    say(f"""- Under **{name}**, {share[lean > 0.2].sum():.0%} of the uses go to senses that are nearer to the fruit
    words by 0.2 or more, and {share[lean < -0.2].sum():.0%} to senses that much nearer to the computer words.""")

# %% [markdown]
# ## Do the senses fit the sentences?
#
# Vectors in the right places are half the job. A model must also *choose* the right one. These are the
# sentences of the corpus that our model is surest about.

# %%
examples = [
    (sense, sentence) for sense, found in enumerate(ours.examples(apple)) for sentence in found
]
pd.DataFrame(examples, columns=["sense", "sentence"]).set_index("sense")

# %% [markdown]
# And here are the senses that both models give to new sentences.

# %%
sentences = [
    f"She baked an {apple} pie with sugar and cream.",
    f"The {apple} trees in the orchard are full of ripe fruit.",
    f"{apple.title()} released new software for its computers.",
    f"Shares of {apple.title()} rose after the company reported its profit.",
]
uses = [(apple, sentence) for sentence in sentences]
pd.DataFrame({name: model.predict(uses) for name, model in models.items()}, sentences)

# %% [markdown]
# Our model reads a context as a weighted bag of words, so a short one can fool it. The last sentence is a
# trap, since *rose* is also a flower: trained on Wikipedia, the model gives it the fruit sense.
#
# ## Any word
#
# Now scrub through training yourself. The landmarks here are each sense's own neighbours. That flatters
# the picture, since they were picked for being near, so read the words and not the distances.

# %%
words = shared.known("apple bank spring interest plant", 2)
explore(
    "drift",
    sense_views.drift(shared.our_senses(focus=words), shared.corpus(), shared.base_vectors()),
    """Drag the slider from 0. A word that is not in the list is trained when you type it, which takes some
    seconds. The shares, neighbours and sentences are those at the end of training.""",
    word=box("Word", words),
    percent=slider("Training (%)", sense_views.MOMENTS, 100),
)

# %% [markdown]
# A sense can only form around uses that the text has. The default corpus is heavy with financial news,
# where *bank* is nearly always about money, so its senses may all be kinds of finance, and a river sense
# comes with some seeds and not with others. On Wikipedia it comes with each of three seeds, as chapter 10 shows.
#
# ## Summary
#
# - A drift plot is recorded paths in one shared plane. Check it against neighbours in the full space.
# - Movement is not meaning: look at a sense's share of the uses, and at its sentences.
# - Senses divide the *contexts* of a word in this corpus. They may split one meaning by topic, or miss a rare one.
#
# ## Exercises
#
# **1. On paper.** Why would it mislead to run a new PCA for each moment of training?
#
# <details><summary>Answer</summary>
#
# The plane would turn and flip from one moment to the next, so a point would move on the page even if its
# vector stood still.
#
# </details>
#
# **2. On paper.** Two unit vectors are 0.1 apart on the page. What do you know about their distance in the full space?
#
# <details><summary>Answer</summary>
#
# Only that it is at least 0.1. A projection can shorten a distance and never lengthen it, so separation on
# the page is real, and closeness may not be.
#
# </details>
#
# **3. In code.** Train with another seed. Do the two models put the same uses of the word together, whatever numbers they give
# to the senses?
#
# <details><summary>Answer</summary>
#
# ```python
# from sklearn.metrics import adjusted_rand_score
#
# other = shared.our_senses(random_state=1).model_
# first, second = (model.tag(shared.corpus(), apple)["sense"] for model in (ours, other))
# print(pd.crosstab(first.rename("seed 0"), second.rename("seed 1")))
# print(f"adjusted Rand index {adjusted_rand_score(first, second):.2f}")
# assert len(first) == len(second) > 0
# ```
#
# </details>
#
# **4. Open.** Try a word that you think has one meaning. What do its senses stand for, and how could a program tell?
#
# <details><summary>A start</summary>
#
# They are usually topics in which the word is used. Look at how far apart they end, and whether another
# seed finds the same ones. Chapter 10 makes a number of the first, and chapter 12 merges such senses.
#
# </details>
