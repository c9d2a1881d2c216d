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
# # 12. Senses that know their names
#
# **The dictionary has names for senses and cannot find them in text. Our model finds them and cannot name them. Can each
# help the other, and does any of it help with a task?**
#
# **This chapter is the book's own work.** The HAGCNM paper names lexical knowledge as its next step, and stops there.

# %%
import pandas as pd
from nltk.corpus import wordnet
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from book import shared
from book.display import show_recorded, source
from book.explorer import box, explore, slider
from book.results import extension_tables
from book.views import sense_views
from lexsense import DocumentVectors, NamedSenses
from research.datasets import labelled_documents

for synset in wordnet.synsets("spring")[:3] + wordnet.synsets("apple"):
    print(f"{synset.name():14}", synset.definition()[:90])

# %% [markdown]
# KbEMF ties the one vector of *spring* to a season, a coil and a stream at once. And it pulls *apple* towards fruit even in a
# text about computers, since WordNet has no entry for the company. Both faults come from putting the constraint on *words*.
#
# ## The trace, on senses
#
# Let row $j$ of $S$ link sense $s_j$ to the neighbours of **one** synset: its words, the words of related synsets, and those of its
# definition. Rare words weigh more, and a row sums to 1. The neighbours $e_k$ are frozen base vectors and everything has
# length 1, so chapter 4's fine becomes
#
# $$R = \sum_{j,k} S_{jk}\, \lVert s_j - e_k \rVert^2 = \text{constant} - 2 \sum_j s_j \cdot m_j, \qquad m_j = \sum_k S_{jk}\, e_k.$$
#
# Each sense is drawn to $m_j$, the centre of its synset's neighbours. We scale each row so that the centre has length 1 too, and add
# $R$, with a weight γ, to chapter 10's loss. Three rules complete the model.
#
# 1. **Choose.** At every step, a sense takes the synset whose centre is nearest. If no centre has a cosine above 0.4,
#    its row of $S$ is zero and the sense stays **free**. That is how the company escapes.
# 2. **Start.** A word begins with six senses. Up to four set out towards synsets that are unlike one another, so that a rare
#    meaning has a sense waiting for it. The rest start at random.
# 3. **Merge.** Three quarters of the way through, and at the end, two senses become one if their cosine is above 0.7, or if one has under
#    1% of the uses. So a word keeps only the senses that the text supports.

# %%
source(NamedSenses.train_words)

# %% [markdown]
# A sense's **label** is its synset's definition, or its nearest words if it is free.

# %%
words = shared.known("apple bank spring interest plant", 2)
named = shared.our_senses(kind=NamedSenses, focus=words)
explore(
    "named",
    sense_views.drift(named, shared.corpus(), shared.base_vectors()),
    """Compare chapter 11: the senses have names, and their number depends on the word. A jump in a path is a merge. A word that is not
    in the list takes some seconds to train.""",
    word=box("Word", words),
    percent=slider("Training (%)", sense_views.MOMENTS, 100),
)

# %% [markdown]
# Here are four harder words, recorded on Wikipedia. An empty gloss is a free sense.

# %%
extension_tables.named_labels("apple", "crane", "mole", "seal")

# %% [markdown]
# A gloss is the *nearest* synset, which is not always the right one. The model knows no parts of speech, so a noun may get the gloss of
# a related verb. We have not measured how often: read the neighbours too. And merging goes by cosine alone, so a meaning that
# is used in two distinct topics can keep two senses, with one gloss.
#
# ## The test
#
# We compare with chapter 10's model, on two bases: skip-gram's loss (EMF), and KbEMF at γ = 1. Settings were chosen on the first base,
# with CoarseWSD's training split and SCWS's even-numbered items. `make results ONLY=named` recorded these means over three seeds.
# The first three columns are CoarseWSD's test split. The paper's own model is far below them all, at an ARI near 0 (chapter 10).

# %%
extension_tables.named_scores()

# %%
show_recorded("named")
extension_tables.named_gains()

# %% [markdown]
# Our target was to be better on both tests, and **every measure rises, on both bases**. But only two rises are clear of zero: the
# adjusted Rand index, by about 13 points, and SCWS, by about 2, on the odd-numbered items too. Accuracy and macro-F1 gain less than twelve
# words can resolve.
#
# The middle row of the first table says why. Six senses with merging, and no WordNet at all, give most of the gain in ARI: it
# punishes a meaning that is split in two, while accuracy does not mind. The dictionary adds the names, and about half of the gain
# on SCWS. A KbEMF base changes little: it is up to a point better on SCWS, and one or two worse in macro-F1.
#
# ## Does it help a task?
#
# `DocumentVectors` turns a document into the weighted mean of its tokens' vectors. Given a sense model, each token brings the
# senses that fit its context. It is a scikit-learn transformer, so a search can choose between the two.

# %%
stories = labelled_documents.topics().sample(400, random_state=0)
search = GridSearchCV(
    make_pipeline(DocumentVectors(shared.base_vectors()), RidgeClassifier(0.01)),
    {"documentvectors__idf": [True, False]},
    cv=3,
).fit(stories["text"], stories["label"])
pd.DataFrame(search.cv_results_)[["param_documentvectors__idf", "mean_test_score"]]

# %% [markdown]
# That only shows how: the book's own corpus contains these stories. For a fair test the vectors come from Wikipedia, and we
# classify Reuters stories by their topic, and film reviews as for or against (Pang and Lee 2004). Each document is held out once, in five
# folds, and inner folds choose the classifier's penalty. "Whitened" is the sense model's own base, and so the right control for its senses.

# %%
show_recorded("classification")
extension_tables.classification()

# %% [markdown]
# **Senses do not help here.** On both tasks they are level with single vectors, and a little below their own whitened base. Chapter 6's
# constraint gains 2 points on sentiment, where antonyms matter, and nothing on topics. And tf-idf beats the best of them, by about 8 and 14 points. A mean
# of 100 numbers forgets the few words that decide a long document.
#
# ## Summary
#
# - Put on senses, the trace draws each to one synset and leaves the rest free. The synset's gloss is then a name.
# - Merging leaves a word as many senses as its text supports.
# - Senses are for *reading* a corpus. For classifying long documents, start with tf-idf.
#
# ## Exercises
#
# **1. On paper.** A document has 500 tokens, and the right sense moves five of them by a distance of 1. How far can its mean vector move?
#
# <details><summary>Answer</summary>
#
# By 5/500 = 0.01 at most, before it is scaled to length 1. And a sense is chosen *by* the other words, which are in the mean already.
#
# </details>
#
# **2. In code.** Train the same words with `merge=1` and `least_share=0`, so that nothing is merged. How many senses does each then have?
#
# <details><summary>Answer</summary>
#
# ```python
# unmerged = shared.our_senses(kind=NamedSenses, focus=words, merge=1, least_share=0).model_
# kept = {word: [len(model.labels(word)) for model in (named.model_, unmerged)] for word in words}
# print(pd.DataFrame(kept, ["merged", "not merged"]))
# assert all(merged <= whole == 6 for merged, whole in kept.values())
# ```
#
# </details>
#
# **3. Open.** Design a task on which senses should beat single vectors. Then check that they do.
#
# <details><summary>A start</summary>
#
# The text has to be short, and one ambiguous word has to matter: a search query, say, or a headline. Include tf-idf, and the
# whitened single vectors.
#
# </details>
