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
# # 13. The scorecard
#
# **The two papers make seventeen claims between them. Which hold?**
#
# We repeated every experiment, as far as two processor cores allow. Nothing is trained in this chapter: it reads the numbers that
# `make results` recorded. [The method](../docs/experiments.md) has a page of its own.
#
# We had the papers' prose but not their programs, and our runs are smaller. So "does not hold" means *in our reconstruction, at
# this size*. These are the texts.

# %%
from book.display import say, show_recorded, source
from book.explorer import explore, menu, slider
from book.results import paper_tables
from research import verdicts

paper_tables.sizes()

# %% [markdown]
# ## The rule
#
# A verdict should follow from the numbers, so we wrote down the rule, and each claim's quantities, before running the experiments.
# A claim is split into **parts**, each of which says that some quantity lies above or below a bound. A part needs its paired 95%
# interval (chapter 3) and all of its runs on one side.
#
# An interval does not cover the luck of training. So where we could afford only one seed, the result must clear the bound by a
# further **margin**: 2 points on a benchmark, or 10% on a ratio.

# %%
source(verdicts.judge_part, verdicts.judge_claim)

# %% [markdown]
# ## The verdicts
#
# K1 to K5 are KbEMF's claims, and H1 to H12 are HAGCNM's. Each row shows the part that decides it. The paper calls its trained model **MWE**,
# and the same model with untrained offsets **Ran-MWE**.

# %%
say(f"**{verdicts.tally(verdicts.recorded())}**")
paper_tables.scorecard()

# %%
explore(
    "evidence",
    paper_tables.evidence,
    """Pick a claim to see all its parts. The black mark is the bound, the claim's side is to its right, and grey is the
    margin. Which verdicts change if you distrust a single seed more, or less?""",
    claim=menu("Claim", list(verdicts.CLAIMS)[3:], "H7"),
    margin=slider("Margin ×", [0, 1, 2], 1),
)

# %% [markdown]
# The rest of the chapter is the evidence.
#
# ## KbEMF
#
# K1 to K3 are mathematics, and we check them on ten random problems. K3's convergence is that of the objective's *value*: chapter 5
# showed that, as published, there is no minimum for the vectors to reach.
#
# K5 needs rivals. All of these share one text, one vocabulary and one post-processing.

# %%
show_recorded("baselines")
paper_tables.baselines()

# %% [markdown]
# EMF does more than match skip-gram: it is about 6 points ahead on analogies, and 16 ahead of the SVD. The two share one loss, so read the
# first gap as one between solvers, since gensim had five epochs. GloVe (Pennington et al. 2014) comes last. It is usually given far more
# text and a wider window, and we tuned no rival.

# %%
show_recorded("gamma")
paper_tables.lexicon_gains()

# %% [markdown]
# The scores rise with γ and then fall, as K4 says. But the best that KbEMF does for SimLex is 3 points, and retrofitting, which takes a
# second, gains 9. The split by link shows how KbEMF earns its points. It orders neither the linked pairs nor the unlinked ones any better;
# it lifts the linked ones *as a group*. Chapter 6 finds out why.
#
# Taken alone, synonyms and hypernyms each give about the whole of KbEMF's gain on SimLex. *Part* gives the gain on analogies, since it
# links cities to their countries and states: there the dictionary holds the answers.

# %%
show_recorded("relations")

# %% [markdown]
# ## HAGCNM's picture
#
# H1 and H2 describe the paper's drawing of *apple*. Here it is on the large corpus, with the paper's own landmarks.

# %%
show_recorded("apple_paper")
paper_tables.scorecard_parts("H1", "H2")

# %% [markdown]
# Each of the four bases counts as one run. The single vector is nearer to the computers on all of them, and between the two groups on all
# but one. For H2, "cannot tell" is generous. We asked only that one sense *lean* to the fruit, and the sense that takes every use can do
# that by running away from both groups, as it does above. Our own model draws the paper's picture: one fruit, and three computers.

# %%
show_recorded("apple")

# %% [markdown]
# ## Its tables
#
# H3 to H5 are about analogies, and H9 about similarity. Two words are as similar as the mean cosine over their pairs of senses.
# The paper's model and ours (chapter 10) have separate columns. First the small corpus, then the large one.

# %%
paper_tables.sense_table("small")

# %%
paper_tables.sense_table("large")

# %%
show_recorded("senses")
paper_tables.sense_gains()

# %% [markdown]
# The paper reports that training lifts its senses about a point above their base. Here **training lowers them on every base**: on average by about 13
# points on analogies, and by 2 to 14 on the similarity sets. Untrained offsets are small noise, and cost under a point on analogies.
#
# **Our model is no way to better word vectors either.** On average it is about level with its base on similarity, ahead on relatedness, and 19 points
# behind on syntactic analogies, since it is trained on bags of words. Its use is to choose a sense in a sentence, which none of these
# tests asks for. "Our Ran-MWE" differs from the base mainly because we whiten it.
#
# The paper does not say how it answers an analogy with several senses. We tried another reading too, in which two words are as
# similar as their *closest* senses. It is worse for both trained models.

# %%
paper_tables.sense_table("small", best_sense=True)

# %% [markdown]
# ## Its Figure 6
#
# H6 to H8 vary one setting at a time, on CBOW vectors.

# %%
show_recorded("sweeps")
paper_tables.scorecard_parts("H6", "H7", "H8")

# %% [markdown]
# H6 holds, but look at the dashed line: **every point is below its base**. One sense takes nearly all of a word's uses and wanders off
# (chapter 11). The more senses stay behind, the less harm it does to their mean. Longer training does more harm, too: these runs of 2M tokens
# lose 6 points, where the tables' 8M lost 14. The times are those of our code, which convolves senses four at a time.
#
# A model with *one* sense has a trained offset and nothing to choose. On all tests but one it harms the vectors more than four senses do,
# yet its perplexity is no worse: 4.2 against 4.4. So the low perplexity is not the senses' doing.

# %%
paper_tables.one_sense()

# %% [markdown]
# ## Its perplexity
#
# For H10 the paper's model gets the better of our two readings, and each baseline gets a fitted scale, without which a softmax over
# cosines is nearly flat.

# %%
show_recorded("perplexity")
paper_tables.perplexities()

# %% [markdown]
# The gap to the baselines is real, and at 1.24 the better reading comes near the paper's figure; longer training might reach it. But it
# scores 1.29 on *shuffled* text, where context says nothing. The baselines give the reason away. For averaged vectors the best scale is
# **negative**: the word least like the mean of the others is the one that was left out. This quiz can be passed by elimination (chapter 9).
#
# ## Its ablations

# %%
show_recorded("ablations")
paper_tables.ablations()

# %% [markdown]
# Each change moves accuracy by less than a point, while seeds differ by one or two. We see no sign that the paper's settings are the
# best, and cannot show that they are not.
#
# ## Summary
#
# - KbEMF's mathematics is sound, and its claims hold. Its lexicon does less than retrofitting does.
# - HAGCNM's main claim, that trained senses beat their base, fails in our reconstruction on every base. Its perplexity is low for a
#   reason that has little to do with language.
# - A claim can hold for the wrong reason, as H6 does. Read the evidence, and not only the verdict.
#
# ## Exercises
#
# **1. On paper.** A gain of 1 point has an interval from −0.5 to 2.5. About how many times larger must the test be to tell it from zero?
#
# <details><summary>Answer</summary>
#
# The interval reaches 1.5 points each way and must reach less than 1. It shrinks as the root of the number of items, so the test must be
# more than 2.25 times as large. Even then the gain would show only about half the time.
#
# </details>
#
# **2. In code.** How many verdicts rest on the margin? Judge every claim again without it.
#
# <details><summary>Answer</summary>
#
# ```python
# parts = verdicts.recorded()
# usual, lenient = verdicts.verdicts(parts), verdicts.verdicts(parts.assign(margin=0))
# print(usual.compare(lenient, result_names=("with the margin", "without")))
# assert all(usual[usual != lenient] == verdicts.UNSURE)
# ```
#
# </details>
#
# **3. Open.** Choose a claim that does not hold. What is the likeliest difference between the authors' program and ours, and what is the cheapest
# experiment that would show it?
#
# <details><summary>A start</summary>
#
# Chapter 8 lists every choice that we had to make, and each is one setting. Size is a choice too: `LEXSENSE_SIZE=full` runs all this at
# the paper's.
#
# </details>
