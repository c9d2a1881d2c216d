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
# # 5. Training KbEMF
#
# **We have an objective. Can we minimise it, and are the vectors better for the dictionary?**
#
# $$O = \sum_{w,c} \big(Q_{wc}\, \mathrm{softplus}(s_{wc}) - X_{wc}\, s_{wc}\big) + \gamma\, \mathrm{tr}(W^\top L W), \qquad s = WC^\top \tag{3}$$
#
# We first follow the paper on a vocabulary small enough to visit every cell, and mend what goes
# wrong. Then we change the solver, not the objective, and train on the whole corpus.

# %%
from functools import partial

import numpy as np
import pandas as pd
import torch
from scipy.special import comb, expit, softmax

from book import plots, shared
from book.display import say, show, source
from book.explorer import explore, slider
from book.views import word_views
from lexsense import Counts, KbEMF, WordVectors, wordnet_lexicon
from lexsense.kbemf import exact, scalable
from lexsense.kbemf.exact import ExactObjective
from research import fitting
from research.methods import kbemf_curves

# %%
counts = shared.counts()
S = wordnet_lexicon(counts.words)

rows = np.sort(np.argsort(-S[:3000, :3000].sum(axis=1), kind="stable")[:200])
few = Counts([counts.words[i] for i in rows], counts.matrix[rows][:, rows])
S_few = S[rows][:, rows]
say(f"The small problem has {len(rows)} common, well-linked words and {S_few.nnz // 2} links.")

# %% [markdown]
# ## The paper's solver
#
# Let $E = Q\, \sigma(s)$ be the counts that the model expects. Chapters 2 and 4 give the gradients:
#
# $$\frac{\partial O}{\partial C} = (E - X)^\top W, \qquad \frac{\partial O}{\partial W} = (E - X)\, C + \gamma\, (L + L^\top)\, W. \tag{4, 5}$$
#
# Here they are in the library, with a term `l2` that we keep at zero for now, and a check against
# automatic differentiation.

# %%
source(ExactObjective.gradients)

# %%
published = KbEMF(dim=8, gamma=1, l2=0, context_power=1, solver="exact", sweeps=10)
objective = ExactObjective(published.problem(few, S_few))

W, C = objective.tensor(np.random.default_rng(0).normal(0, 0.3, (2, len(rows), 8)))
by_autograd = torch.func.grad(objective, argnums=(0, 1))(W, C)
assert all(map(torch.allclose, objective.gradients(W, C), by_autograd))

# %% [markdown]
# With $C$ fixed the scores are linear in $W$, so $O$ is convex in $W$; and likewise in $C$. It is not
# convex in both at once. The paper therefore alternates: gradient steps on $W$ until $O$ stops
# falling, then on $C$, and round again. It gives no step size, so ours comes from a line search.

# %%
source(exact.solve_exact)

# %% [markdown]
# ## Four errors in the printed equations
#
# We worked from text extracted from one printed page, so some of these may not be the authors'.
# Each would stop a reader who typed the equations in.
#
# **1. The updates have the wrong sign.** Equations (6) and (7) *add* the gradient.


# %%
def five_steps(sign):
    trail = [W]
    for _ in range(5):
        trail.append(trail[-1] + sign * 1e-4 * objective.gradients(trail[-1], C)[0])
    return [round(objective(M, C).item()) for M in trail]


pd.DataFrame({"as printed (+)": five_steps(+1), "corrected (−)": five_steps(-1)}).rename_axis(
    "step"
).T

# %% [markdown]
# **2. $Q$ has the wrong denominator.** It is printed as $k\, n_w n_c / X_{wc} + X_{wc}$, with the cell's own
# count where the total $T$ belongs. There should be $k$ false pairs for each real one.

# %%
X = few.matrix.toarray().astype(float)
products, seen = 5 * np.outer(X.sum(axis=1), X.sum(axis=0)), X > 0
say(f"""As printed, {np.sum(~seen):,} empty cells divide by zero, and the others hold
{(products[seen] / X[seen]).sum() / X.sum():,.0f} false pairs for each real one. With $T$, there are
{(products / X.sum()).sum() / X.sum():.0f}.""")

# %% [markdown]
# **3. The normalising sum runs over the wrong set.** Equation (1) is printed with
# $\log \sum_{x=0}^{N} e^{xs}$ for each cell. Its derivative is the expected count, which the paper
# says is $Q\, \sigma(s)$. That holds only if the sum runs over all outcomes of $Q$ coin tosses, so that
# $x$ is counted $\binom{Q}{x}$ times. Then the sum is $(1 + e^s)^Q$, and its logarithm is $Q\, \mathrm{softplus}(s)$.


# %%
def expected_count(ways, s):
    x = np.arange(len(ways))
    return x @ softmax(np.log(ways) + x * s)


N, Q, s = 5, 8, -0.5
pd.Series(
    {
        "over the counts 0…N, as printed": expected_count(np.ones(N + 1), s),
        "over Q tosses": expected_count(comb(Q, np.arange(Q + 1)), s),
        "Q·σ(s)": Q * expit(s),
    }
).to_frame("expected count")

# %% [markdown]
# **4. Rows and columns are mixed.** Words are columns of $W$ in (1) and rows in (2). Equation (5) is
# printed as $C(E - X) + \gamma(L + L^\top)W$, and its first term needs one layout and its second
# the other. Equation (4) gives the transpose of a gradient.

# %%
for layout, M in {"rows": np.ones((len(X), 8)), "columns": np.ones((8, len(X)))}.items():
    for term, (left, right) in {"C (E − X)": (M, X), "(L + Lᵀ) W": (X, M)}.items():
        verdict = "fine" if left.shape[1] == right.shape[0] else "cannot be multiplied"
        print(f"words as {layout:8} {term:11} {left.shape} @ {right.shape}: {verdict}")

# %% [markdown]
# ## The objective has no minimum
#
# This one is not a misprint. Multiply $W$ by a small $\varepsilon$ and divide $C$ by it. The scores
# do not change, so neither does the EMF loss, but $R$ is multiplied by $\varepsilon^2$. The model can
# make the fine as small as it likes **without moving any word towards its neighbours**, since
# cosines do not change either.
#
# The cure, which is **our addition**, is to charge for length: add
# $\frac{\lambda}{2}(\lVert W \rVert^2 + \lVert C \rVert^2)$ to $O$. Then a huge $C$ is no longer free. The
# library calls $\lambda$ `l2`.

# %%
published.fit(few, S_few)
W, C = objective.tensor(published.W_), objective.tensor(published.C_)
with_l2 = ExactObjective(KbEMF(gamma=1, l2=1, context_power=1).problem(few, S_few))

epsilon = pd.Index(np.geomspace(0.4, 3, 40), name="ε")
versions = {"as published": objective, "with λ = 1": with_l2}
heights = pd.DataFrame(
    {name: [f(e * W, C / e).item() for e in epsilon] for name, f in versions.items()}, epsilon
)
show(
    plots.lines({"O at (εW, C/ε)": heights}),
    "no_minimum",
    """As published, the objective keeps falling as ε shrinks, so γ matters only because training stops
    early. With an L2 term there is a lowest point.""",
)

# %% [markdown]
# ## A solver that scales
#
# Every step above visits all $V^2$ cells, and takes thousands of steps. For a real vocabulary we use
# **our own solver** for the same objective. It has two ideas.
#
# *Sample the empty cells.* Cells with a count are handled exactly. The empty ones, nearly all of
# the matrix, only push scores gently down, and a few hundred random columns, suitably weighted,
# estimate that push without bias.
#
# *Give each word its own step.* A common word sits in a far steeper valley than a rare one, so no
# single step size suits both. We divide each row's gradient by an estimate of its curvature, as
# Newton's method does. One such step on $W$ and one on $C$ make a **sweep**.

# %%
source(scalable.emf_gradient)

# %% [markdown]
# A quick solver is worth having only if it solves the same problem. We give both the same
# settings, let the scalable one sample just half the columns, and measure both with the exact objective.

# %%
same = {"dim": 8, "gamma": 1, "l2": 15, "samples": 100}
objective = ExactObjective(KbEMF(**same).problem(few, S_few))


def reached(solver, sweeps):
    fit = KbEMF(**same, solver=solver, sweeps=sweeps).fit(few, S_few)
    return objective(objective.tensor(fit.W_), objective.tensor(fit.C_)).item()


rounds = shared.SIZE.exact_rounds
slow, quick = reached("exact", rounds), reached("scalable", 2 * rounds)
say(f"""The exact solver ends at {slow:,.0f} and the scalable one at {quick:,.0f}, a
difference of {abs(quick / slow - 1):.3%}.""")

# %% [markdown]
# ## The whole corpus
#
# Now we fit every word, with and without the dictionary. To keep the curves cheap, the EMF loss
# is measured on a fixed sample of rows.

# %%
curves = pd.concat(
    {f"γ = {g}": kbemf_curves.loss_curve(shared.kbemf(gamma=g), counts, S) for g in (0, 1)}
)
show(
    plots.lines({name: column.unstack(0) for name, column in curves.items()}, marker="o"),
    "kbemf_loss",
    """The dictionary costs little in the fit to the counts (left), and shortens the links (right), in part by
    shrinking all of $W$. The steps rest on a sample, so the loss levels off, and falls again when they shrink in the second half.""",
)

# %%
fits = {g: fitting.fit_vectors(shared.kbemf(gamma=g), counts, S) for g in (0, 0.3, 1, 3, 10, 30)}


def nearest(gamma, word):
    return ", ".join(other for other, _ in fits[gamma].vectors_.most_similar(word, 6))


words = shared.known("happy cheap doctor car apple")
pd.DataFrame({f"γ = {g}": [nearest(g, word) for word in words] for g in (0, 3)}, words)

# %% [markdown]
# ## How much dictionary?
#
# The paper says that too small a $\gamma$ wastes the dictionary, and too large a one harms the
# vectors. The constraint acts on $W$ alone, so we score $W$ as well as our usual $W + C$, both centred.

# %%
both = {g: fit.vectors_ for g, fit in fits.items()}
only_W = {g: WordVectors(counts.words, fit.W_ - fit.W_.mean(axis=0)) for g, fit in fits.items()}
sweep = {"W + C": shared.scores(both), "W": shared.scores(only_W)}

# %%
pairs = shared.pairs(
    S, "car-automobile happy-glad big-large doctor-physician dog-animal coffee-cup ship-sea"
)
explore(
    "gamma",
    partial(word_views.pull, only_W, sweep["W"], pairs),
    "Drag γ. Linked words pull together in $W$, and the scores rise, then fall.",
    gamma=slider("γ", list(fits), 1),
)

# %%
show(
    plots.gamma_sweep(sweep),
    "gamma_sweep",
    "Benchmark scores against γ, from one run each. The first point of each line is plain EMF.",
)

# %%
for matrix, scores in sweep.items():
    changes = ", ".join(f"{name.split()[0]} by {s[1] - s[0]:+.1f}" for name, s in scores.items())
    say(f"- With ${matrix}$, going from γ = 0 to γ = 1 changes {changes}.")

# %% [markdown]
# So the dictionary is a trade, not a gift: what it adds to *similarity* it can take from *relatedness*, and
# $W$ feels both more than $W + C$ does. Past some point every score falls, as the paper says.
#
# Two cautions. Picking the best $\gamma$ from these curves and quoting its score would be tuning
# on the test. And WordNet links many of the very pairs that SimLex asks about, so a gain may be
# the dictionary showing through, not better vectors in general. We can look, at $W$.

# %%
kbemf_curves.linked_and_unlinked({f"γ = {g}": only_W[g] for g in (0, 1, 10)}, S)

# %% [markdown]
# The gain *within* each column can be smaller than the gain on the whole test. The rest comes from lifting
# the linked pairs, which people mostly rate as similar, above the others: that part is the dictionary showing
# through. A gain in the second column is the constraint reaching pairs that it was never told about.
# Chapter 13 repeats this on Wikipedia with intervals, and chapter 6 builds a better constraint.
#
# ## Summary
#
# - The printed equations need four corrections, and the objective needs an L2 term to have a minimum.
# - Sampling the empty cells and scaling each word's step reach the same objective in a few sweeps.
# - $\gamma$ trades the counts against the dictionary, and the benchmarks disagree on where to stop.
#
# ## Exercises
#
# **1. On paper.** With the L2 term, which $\varepsilon$ minimises $O(\varepsilon W, C/\varepsilon)$?
#
# <details><summary>Answer</summary>
#
# Only $\varepsilon^2(\gamma R + \frac{\lambda}{2}\lVert W \rVert^2) + \varepsilon^{-2}\frac{\lambda}{2}\lVert C \rVert^2$ varies. It is least at
# $\varepsilon^4 = \lambda \lVert C \rVert^2 / (2\gamma R + \lambda \lVert W \rVert^2)$. So a large $\gamma$ still shrinks $W$ against $C$, which is one reason why
# $W + C$ suffers less from it than $W$.
#
# </details>
#
# **2. On paper.** Show that $O$ is not convex in $W$ and $C$ together.
#
# <details><summary>Answer</summary>
#
# $(W, C)$ and $(-W, -C)$ have the same value. If $O$ were convex, their midpoint, where every vector is zero,
# would be at least as good. For trained vectors it is far worse.
#
# </details>
#
# **3. In code.** The fits above were made with the L2 term. Does a large $\gamma$ shrink $W$ against $C$, as exercise 1 says?
#
# <details><summary>Answer</summary>
#
# ```python
# ratios = {g: np.linalg.norm(fit.W_) / np.linalg.norm(fit.C_) for g, fit in fits.items()}
# print(pd.Series(ratios).rename_axis("γ").round(2))
# assert ratios[30] < ratios[0]
# ```
#
# </details>
#
# **4. Open.** Repeat the sweep with `wordnet_lexicon(counts.words, ["synonym"])`. Is the best $\gamma$ larger or
# smaller than before, and why might that be?
#
# <details><summary>A start</summary>
#
# The pull on a word is $\gamma$ times its number of links, and synonyms are a small part of all the links.
# They are also the ones least likely to be wrong.
#
# </details>
