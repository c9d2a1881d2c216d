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
# # Preface
#
# **A word vector knows the company that a word keeps. What does it miss, and can that be mended?**
#
# It misses two things. It cannot tell *similar* from *related*: *good* and *bad* keep the same company. And it
# has room for one meaning, so *apple* ends up between a fruit and a firm. This book takes one published answer to each.
#
# - **KbEMF** (Chen et al. 2017) adds a dictionary to the counts, as the trace of a matrix product.
# - **HAGCNM** (Liu et al. 2018) gives each word several senses, and chooses among them by attention.
#
# We derive both, train both, and test every claim that their papers make. Several claims fail, and finding out
# why teaches more than the ones that hold. Then we build on what is left. The text always says which of three
# things you are reading: what **a paper** says, what we had to **reconstruct**, or what is **ours**.
#
# ## What you need
#
# Matrix products, the gradient of a sum, and enough Python to read NumPy. Chapters 8, 9 and 10 show some PyTorch, and explain each
# layer that they use. You need no earlier course on language, no GPU and no network.
#
# Every chapter runs on its own, from the top. The first run of a chapter trains its models, which takes up to a few
# minutes, and they are then kept. **Before a class, run `make book` once.** Look for *Try it*: those pictures move, in
# JupyterLab and on the website. The website has no kernel, so there a text box offers only its examples.
#
# Small experiments run as you watch, on 12 million words that come with the environment. Long ones were **recorded** on
# Wikipedia; the chapters read their numbers from `figures/data/`, and say so.
#
# ## A map

# %%
from book import plots
from book.display import show

places = {
    "1\nCounts": (0, 0), "2\nFactorisation": (1, 0), "3\nThe trace": (2, 0), "4\nKbEMF": (3, 0),
    "12\nA better constraint": (5, 0), "9\nMeasuring": (3, 1), "10\nScorecard": (4, 1),
    "5\nThe layers": (0, 2), "6\nHAGCNM": (1, 2), "7\nDrift": (2, 2), "8\nSenses part": (3, 2),
    "11\nYour own corpus": (4, 2), "13\nNamed senses": (5, 1),
}  # fmt: skip
show(
    plots.chapter_map(places, "1>2 2>3 3>4 4>12 4>9 9>10 1>5 5>6 6>7 7>8 8>9 8>11 8>13 12>13"),
    "map",
    "An arrow leads to a chapter that leans on this one. The top row is the dictionary, and the bottom row the senses.",
)

# %% [markdown]
# ## Three routes
#
# **A 90-minute class**
#
# | Minutes | Chapter | Do this |
# |---|---|---|
# | 15 | [1](01_counts.ipynb) | Count the toy corpus by hand. Let the class pick words for the window slider |
# | 20 | [3](04_constraint.ipynb) | Derive the trace in its four steps, on the board |
# | 10 | [4](05_kbemf.ipynb) | Go straight to "How much dictionary?". Ask what each score will do, then drag γ |
# | 15 | [7](11_drift.ipynb) | Scrub through *apple*, then through words that the class calls out |
# | 20 | [6](09_hagcnm_training.ipynb) | Show the perplexity falling. Ask for a control before showing ours |
# | 10 | [10](13_scorecard.ipynb) | Read the scorecard. Set exercise 3 of chapter 3 as homework |
#
# **A two-week unit** of six meetings. Each chapter's exercises are the homework.
#
# | Meeting | Chapters | Afterwards a student can |
# |---|---|---|
# | 1 | 1, 2 | Explain why skip-gram factorises PMI |
# | 2 | 3, 4 | Derive the trace and its gradient, and say what γ trades |
# | 3 | 9, 12 | Put an interval on a difference, and improve a constraint |
# | 4 | 5, 6 | Follow a tensor through attention, and design a control |
# | 5 | 7, 8 | Read a drift plot critically, and fit a mixture of senses |
# | 6 | 10, 13 | Judge a claim from its numbers. Chapter 14 is the project |
#
# **A researcher in a hurry.** Read the table of [chapter 13](13_scorecard.ipynb) and the summaries of chapters
# [8](10_sense_mixture.ipynb), [12](06_retrofitting.ipynb) and [13](12_named_senses.ipynb). Then put your files into the first
# cell of [chapter 14](14_your_corpus.ipynb).
#
# ## Notation
#
# Words are always **rows**. We keep each paper's letters and equation numbers, so a few letters have two jobs.
#
# | Chapters 1–5 and 6 | | Chapters 8–10 and 12 | |
# |---|---|---|---|
# | $X$ | counts of word and context | $N$ | words in a window |
# | $n_w$, $T$ | a row's sum; the sum of all | $n$ | senses of a word |
# | $k$, $N$ | false pairs for each real one; their counts | $e_p$, $e_o$ | a frozen base vector; a trained offset |
# | $W$, $C$ | word and context vectors | $e_s$, $s_j$ | a sense |
# | $s$, $\sigma(s)$ | a score; its logistic function | $a_0$, $a_1$ | attention over senses; over words |
# | $S$, $L$ | the dictionary's links; their Laplacian | $c$, $p$ | a composite or context; a prediction |
# | $\gamma$ | the dictionary's weight | $\ell$ | the loss |
#
# Everywhere, $d$ is the number of dimensions. Works that we cite are in the [references](references.md).
