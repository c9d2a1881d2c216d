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
# # 8. Gated convolutions and two attentions
#
# ***Apple* has one vector and at least two meanings. What would a network look like that keeps
# several vectors for a word, and chooses among them?**
#
# HAGCNM (Liu et al. 2018) is one answer. The name stands for its parts: hierarchical attention and
# gated convolutions, for multi-sense embeddings. It reads a window of $N$ words and does three things.
#
# 1. It gives each word $n$ senses, and blends them into one vector that should suit this window.
# 2. It predicts each word's blend from the blends of the other words.
# 3. It checks whether that prediction picks the right word out of the window.
#
# We follow one sentence through every layer. So that the pictures show more than noise, we borrow the
# weights that chapter 9 trains; the first run takes a minute or two. Equation numbers from here on are
# the HAGCNM paper's.

# %%
from functools import partial

import pandas as pd
import torch
from torch.nn.functional import pad

from book import plots, shared
from book.display import plain, say, show, source
from book.explorer import box, explore
from book.views import sense_views
from lexsense import HAGCNM
from lexsense.senses.hagcnm.network import GatedConvolution

torch.set_grad_enabled(False)
model = shared.paper_senses().model_
network = HAGCNM(model.network.base).eval()
network.load_state_dict(model.network.state_dict())

words = shared.known("she ate an apple from the old tree", 8)
ids = torch.tensor([[model.vectors.row(word) for word in words]])

# %% [markdown]
# ## Senses are offsets
#
# The network does not learn words from nothing. It starts from a **base vector** $e_p$ for each word,
# here the EMF vector of chapter 2, centred and scaled to length 1, and never changes it. Sense $j$ is
# that vector plus an **offset**, which starts small and random:
#
# $$e_s^{(j)} = e_p + e_o^{(j)}. \tag{6}$$

# %%
senses = network.senses(ids)
_, N, n, d = senses.shape
say(
    f"One window of $N$ = {N} words, $n$ = {n} senses each, $d$ = {d}: shape `{tuple(senses.shape)}`."
)

# %% [markdown]
# ## A gated convolution
#
# A **convolution** slides along a sequence of vectors. At each place it takes a few neighbouring
# vectors, here $n + 1$, multiplies each by its own matrix, and adds the results. Zeros pad both ends,
# so the output is as long as the input.
#
# A **gated** convolution (Dauphin et al. 2017) makes $2d$ numbers at each place, and splits them into
# halves $A$ and $B$. The second half decides, number by number, how much of the first gets through:
#
# $$Y = A \otimes \sigma(B). \tag{7}$$
#
# Before the gate comes **batch normalisation**, which shifts and scales each of the $2d$ numbers by
# its mean and spread in training, and keeps a deep stack from exploding.

# %%
source(GatedConvolution)

# %% [markdown]
# The first one runs along the $n$ senses of a single word. Here is one word's first output, by hand.

# %%
layer = network.sense_convolution
Y = layer(senses[0])

kernel = layer.convolution.weight  # (2d, d, width)
padded = pad(senses[0, 0], (0, 0, n // 2, n // 2))
AB = sum(kernel[:, :, tap] @ padded[tap] for tap in range(kernel.shape[2]))
A, B = layer.norm(AB[None])[0].chunk(2)

assert torch.allclose(A * torch.sigmoid(B), Y[0, 0], atol=1e-4)
Y.shape

# %% [markdown]
# Notice that $Y$ depends on the word alone. Nothing has seen the sentence yet.
#
# ## First attention: which sense?
#
# **Attention** means comparing vectors by inner products, and using the results as weights. Stack all
# the window's outputs into $nN$ rows, and compare every sense with every other:
#
# $$a_0 = \mathrm{Dropout}(Y)\, Y^\top. \tag{8}$$
#
# Dropout zeroes a random part of $Y$ during training. The diagonal is left out, since every vector
# resembles itself.

# %%
a0 = network.sense_attention(Y[None])[0]
labels = pd.Index([word for word in words for _ in range(n)])
show(
    plots.heat_map(pd.DataFrame(a0, labels, labels), "attention, normalised", every=n),
    "sense_attention",
    f"Every sense against every other. Each word is a block of {n} rows and {n} columns.",
)

# %% [markdown]
# A sense's weight is the **maximum of its column**: it counts for much if *something* in the window
# resembles it. The hope is that *tree* will single out the fruit sense of *apple*. We turn each word's
# $n$ maxima into weights that sum to 1, and the weighted sum of its senses is the word's **composite**.

# %%
weights = a0.amax(dim=0).view(N, n).softmax(dim=1)
composites = (weights[..., None] * senses[0]).sum(dim=1)

assert torch.allclose(composites, network.composites(ids)[0], atol=1e-5)
table = pd.DataFrame(weights.T, columns=words).rename_axis("sense")
show(
    plots.heat_map(table, "weight", numbers=True),
    "sense_weights",
    "Each column is one word's blend of senses.",
)

# %% [markdown]
# That is the design. Does the sentence really decide? We put the same word among very different ones.

# %%
target = shared.known("apple bank", 2)[0]
sentences = [
    f"she ate an {target} from the old tree",
    f"the new {target} computer has better software",
]
pd.DataFrame(model.predict_proba((target, s) for s in sentences), sentences).rename_axis(
    columns="weight of sense"
).round(2)

# %%
say(f"""Over the whole corpus, one sense is the heaviest in {model.shares(target).max():.0%} of the uses of
*{plain(target)}*. Nothing in a maximum says that the *sentence* must matter: a sense whose row of $Y$ is long
has a large inner product with something in any window, if only with the word's other senses.""")

# %% [markdown]
# ## Second attention: which context words?
#
# Four more gated convolutions now run along the *sentence*, over the composites. Their outputs are
# compared as before. Row $i$ of the result says how much word $i$ draws on each other word.

# %%
a1 = network.context_attention(composites[None])[0]
table = pd.DataFrame(a1, words, words).rename_axis(index="word to predict", columns="draws on")
show(
    plots.heat_map(table, "attention", numbers=True),
    "context_attention",
    "Each row sums to 1, and no word draws on itself.",
)

# %%
examples = [words, shared.known("the new apple computer has better software", 2)]
explore(
    "attention",
    partial(sense_views.attention, network, model.vectors),
    "Type a sentence. Both maps change. Can you find one in which a word takes another sense?",
    sentence=box("Sentence", [" ".join(example) for example in examples]),
)

# %% [markdown]
# ## The output
#
# Word $i$'s **prediction** is the weighted sum of the other words' composites. It is compared with all
# $N$ composites of the window, a softmax turns the $N$ similarities into probabilities, and the loss is
# the cross-entropy of the right answer:
#
# $$\ell = -\frac{1}{N} \sum_i \log \frac{\exp(p_i \cdot c_i)}{\sum_j \exp(p_i \cdot c_j)}, \qquad p_i = \sum_{j \ne i} (a_1)_{ij}\, c_j. \tag{9}$$

# %%
predictions = a1 @ composites
probabilities = (predictions @ composites.T).softmax(dim=1)
loss = -probabilities.diagonal().log().mean()

assert torch.isclose(loss, network.loss(ids), atol=1e-4)
table = pd.DataFrame(probabilities, words, words).rename_axis(
    index="word to predict", columns="candidate"
)
show(
    plots.heat_map(table, "probability", numbers=True),
    "prediction",
    f"The right answers are on the diagonal. The loss is {loss:.2f}; blind guessing gives log {N} = {torch.tensor(N).log():.2f}.",
)

# %% [markdown]
# ## Does the prediction know the answer?
#
# No word draws on itself, so $p_i$ seems to be made of the context alone. But the *weights* come from
# convolutions that ran over the whole window, word $i$ included. If we swap the word that is to be
# predicted, an honest prediction of it should not change. We try that at each place in turn.

# %%
stranger = shared.known("government", 9)[0]
swapped = ids.repeat(N, 1).fill_diagonal_(model.vectors.row(stranger))  # copy i loses word i
after = network.context_attention(network.composites(swapped))[range(N), range(N)]
moved = (after - a1).abs().sum(dim=1) / 2
say(f"""With *{plain(stranger)}* in a word's place, {moved.mean():.0%} of the attention that predicts that place
goes elsewhere, on average, and at most {moved.max():.0%}. The network can peek. Chapter 9 measures what that is worth.""")

# %% [markdown]
# ## What the paper says, and what we had to choose
#
# We worked from the paper's prose, without most of its displayed equations. The layers, their widths,
# the column maximum and the candidates of (9) are the paper's. Everything in this table is **our
# reconstruction**, and chapter 9 tries the other readings.
#
# | The text does not say | We chose | Why | To change it |
# |---|---|---|---|
# | Whether the column maxima are normalised | Softmax over a word's senses | A composite then keeps the length of a sense | `Reading(sense_softmax=False)` |
# | Whether (8) is meant to link a word's own senses | It does | Section 2.2.1 says that they attend to one another | `Reading(own_senses=False)` |
# | The second attention's equations | As (8), then a softmax over the other words | The prose calls the prediction a weighted sum | `Reading(context_softmax=False)` |
# | Its kernel width | As wide as the first | Only one width is given | `Reading(context_kernel=1)` |
# | Whether its convolutions see the target | They do | Every word of a window is a target at once | `Reading(hide_target=True)` |
# | What the similarity matrix compares | Predictions with composites; another copy of the target is no candidate | Two copies cannot be told apart | `Reading(mask_repeats=False)` |
# | Whether "dropout 0.75" is dropped or kept | Kept | TensorFlow counted that way in 2018 | `Reading(dropout=0.75)` |
# | How offsets start | Normal, with deviation 0.02 | Small beside a base vector | `Reading(offset_scale=0.1)` |
# | What is clipped at 0.035 | The norm of the whole gradient | The usual meaning | `PaperSenses(clip_by_value=True)` |
# | Batch size; stride between windows | 64 windows that do not overlap | Every token is a target once | `PaperSenses(batch_size=16, stride=10)` |
# | Analogies with several senses | Mean cosine over pairs of senses | The paper's rule for similarity | |
#
# There are three departures too. We use $d$ = 100 where the paper has 200, and base vectors from a
# window of 5 where it has 20. And where it sets the diagonal of (8) to 0, we leave it out of the
# maximum, which is the same unless a whole column is negative.
#
# ## Summary
#
# - A sense is a frozen vector plus a trained offset.
# - The first attention blends a word's senses, and the second predicts that blend from the other words.
# - A sense's weight need not depend on the context, and a word's prediction may depend on the word.
#
# ## Exercises
#
# **1. On paper.** How many weights do the five gated convolutions hold for $d$ = 100 and $n$ = 4? How many do the
# offsets of 30,000 words hold?
#
# <details><summary>Answer</summary>
#
# Each has $5 \cdot d \cdot 2d$ = 100,000, so 500,000 in all. The offsets have $30{,}000 \cdot n \cdot d$ = 12 million.
#
# </details>
#
# **2. On paper.** After four convolutions of width 5, how far away can a word be and still affect an output?
#
# <details><summary>Answer</summary>
#
# Each layer reaches 2 places further, so 8 on each side. An output sees up to 17 of a window's 20 words.
#
# </details>
#
# **3. In code.** Reverse the sentence. Show that each word keeps its composite, but that the second attention changes.
#
# <details><summary>Answer</summary>
#
# ```python
# backwards = network.composites(ids.flip(1))
# assert torch.allclose(backwards[0].flip(0), composites, atol=1e-5)
# assert not torch.allclose(network.context_attention(backwards)[0].flip(0, 1), a1, atol=1e-5)
# ```
#
# </details>
#
# **4. Open.** Change the first attention so that a word's senses *must* depend on the sentence.
#
# <details><summary>A start</summary>
#
# Barring a word's own senses is not enough, since a long row of $Y$ still wins everywhere. Compare directions
# instead of inner products, and against a summary of the other words.
#
# </details>
