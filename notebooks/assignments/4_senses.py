# %% [markdown]
# # Assignment 4. Word sense induction
#
# A *line* may be a cord, a queue or a range of products. **Word sense disambiguation** learns to tell such
# senses apart from labelled examples. **Word sense induction** has no labels: it must find the senses by
# clustering the word's uses. You will induce senses with a mixture model, fit it by expectation–maximisation
# (EM), and score it against labels that people gave.
#
# **Before you start,** read the book's chapters on counts and on word senses. The model here is a simpler
# relative of the book's later sense mixture, and all its equations are below. Allow two to three
# hours. You need NumPy, SciPy, scikit-learn and NLTK, with the Senseval data:
# `python -m nltk.downloader senseval`.

# %%
from collections import Counter

import numpy as np
from nltk.corpus import senseval
from scipy import sparse
from scipy.special import logsumexp
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfTransformer
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer


def close(a, b):
    """Do two arrays, dense or sparse, have the same shape and nearly the same values?"""
    a, b = (M.toarray() if sparse.issparse(M) else M for M in (a, b))
    return np.shape(a) == np.shape(b) and np.allclose(a, b, atol=1e-5)


# %% [markdown]
# ## 1. A bag of words for each use (2 points)
#
# A **use** is a pair `(tokens, position)`: a list of words, and the place of the ambiguous word, the
# **target**, in that list. Build a matrix $X$ with a row for each use and a column for each of the $V$ `words`.
# $X_{uc}$ counts how often word $c$ stands at most `window` places from the target, on either side.
#
# Leave out the target's own position. Tokens that are not in `words` take up a place, but are not counted.
#
# *Hint.* `sparse.coo_array((values, (rows, columns)), shape=...).tocsr()` adds up the values of repeated cells.


# %% answer="context_counts"
def context_counts(uses, words, window):
    """Return X, a sparse.csr_array of shape len(uses) × len(words)."""
    # BEGIN SOLUTION
    ids, rows, columns = {word: i for i, word in enumerate(words)}, [], []
    for row, (tokens, at) in enumerate(uses):
        near = tokens[max(0, at - window) : at] + tokens[at + 1 : at + 1 + window]
        found = [ids[token] for token in near if token in ids]
        rows += [row] * len(found)
        columns += found
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(uses), len(words)))
    # END SOLUTION


# %% test="contexts" points=2
uses = [(["the", "phone", "line", "is", "busy", "now"], 2), (["a", "line", "a", "a"], 1)]
X = context_counts(uses, ["a", "busy", "line", "now", "phone"], window=2)
assert sparse.issparse(X) and X.shape == (2, 5), "Return a sparse array with a row for each use."
X = X.toarray()
assert X[0, 2] == 0, "The target is not part of its own context."
assert close(X[0], [0, 1, 0, 0, 1]), (
    f"Row 0 is {X[0]}. 'busy' is 2 places from the target and counts; 'now' is 3 places away."
)
assert X[1, 0] == 3, (
    "The second use has 'a' three times. Do repeats add up? Does your window begin at a negative "
    "index, which Python counts from the end?"
)
# BEGIN HIDDEN TESTS
X = context_counts([(["x", "y", "x"], 2), (["z", "x"], 1)], ["x", "y", "w"], window=5)
assert close(X, [[1, 1, 0], [0, 0, 0]]), (
    "A second token of the target word counts, and a use with no known context keeps its row."
)
# END HIDDEN TESTS

# %% [markdown]
# ## 2. The E-step (3 points)
#
# The model is a **mixture of multinomials**. Each use has one of $K$ senses. Sense $j$ is chosen with the
# **prior** probability $\pi_j$, and then draws each context word independently from its own distribution
# $\theta_j$ over the vocabulary. So the probability of sense $j$ together with the context of use $u$ is
#
# $$p(j, u) = \pi_j \prod_c \theta_{jc}^{X_{uc}}.$$
#
# The E-step applies Bayes' rule. It finds the **responsibility** $r_{uj}$, the probability that use $u$ has
# sense $j$. The same sums give the **log-likelihood** $\ell$ of the data:
#
# $$r_{uj} = \frac{p(j, u)}{\sum_{j'} p(j', u)}, \qquad \ell = \sum_u \log \sum_j p(j, u).$$
#
# `prior` has $K$ entries and `theta` has the shape $K \times V$; all their entries are positive.
#
# *Hint.* A product of many small numbers rounds to zero, so work with logarithms. All the $\log p(j, u)$ come
# from one matrix product and one addition. Look up `logsumexp`.


# %% answer="e_step"
def e_step(X, prior, theta):
    """Return (r, log_likelihood). The array r has a row for each use and a column for each sense."""
    # BEGIN SOLUTION
    joint = np.log(prior) + X @ np.log(theta).T
    evidence = logsumexp(joint, axis=1, keepdims=True)
    return np.exp(joint - evidence), evidence.sum()
    # END SOLUTION


# %% test="responsibilities" points=2
prior, theta = np.array([0.25, 0.75]), np.array([[0.8, 0.2], [0.4, 0.6]])
r, log_likelihood = e_step(sparse.csr_array([[0.0, 0], [1, 0], [2, 0]]), prior, theta)
assert close(r.sum(axis=1), np.ones(3)), "Each use's responsibilities sum to 1 over the senses."
assert close(r[0], prior), "A use with no context words gives no evidence, so r is the prior."
assert close(r[1:], [[0.4, 0.6], [4 / 7, 3 / 7]]), (
    f"Got\n{r}\nFor use 1, p(j, u) is 0.25 × 0.8 and 0.75 × 0.4. Use 2 has the word twice."
)
assert close(log_likelihood, np.log(1 * 0.5 * 0.28)), (
    f"Got {log_likelihood}. The three uses have the probabilities 1, 0.5 and 0.28. "
    "The sum over senses is inside the logarithm, and the sum over uses is outside."
)
# BEGIN HIDDEN TESTS
rng = np.random.default_rng(1)
A, prior, theta = rng.integers(3, size=(5, 4)), rng.dirichlet([2] * 3), rng.dirichlet([2] * 4, 3)
p = np.array([[prior[j] * np.prod(theta[j] ** row) for j in range(3)] for row in A])
r, log_likelihood = e_step(sparse.csr_array(A), prior, theta)
assert close(r, p / p.sum(axis=1, keepdims=True)), "Wrong r for three senses and four words."
assert close(log_likelihood, np.log(p.sum(axis=1)).sum()), "Wrong log-likelihood for three senses."
# END HIDDEN TESTS

# %% test="long_contexts" points=1
prior, theta = np.array([0.5, 0.5]), np.array([[0.9, 0.1], [0.1, 0.9]])
r, log_likelihood = e_step(sparse.csr_array([[1001.0, 1000], [1, 0]]), prior, theta)
assert close(r, [[0.9, 0.1], [0.9, 0.1]]) and np.isfinite(log_likelihood), (
    f"Got r =\n{r}\nand a log-likelihood of {log_likelihood}. The first use's probability is too "
    "small for a float. Normalise each row while it still holds logarithms."
)

# %% [markdown]
# ## 3. The M-step (3 points)
#
# The M-step holds $r$ fixed, and finds the $\pi$ and $\theta$ that maximise
#
# $$Q = \sum_{u,j} r_{uj} \log p(j, u) + \beta \Big(\sum_j \log \pi_j + \sum_{j,c} \log \theta_{jc}\Big),$$
#
# where $\pi$ and each row of $\theta$ must sum to 1. The second term, with $\beta > 0$, is **smoothing**: it
# keeps every probability above zero. Derive the maximum on paper, and then implement it.
#
# *Hint.* Write out $\log p(j, u)$, and collect what multiplies each $\log \pi_j$ and each $\log \theta_{jc}$.
# You are left with several problems of one form: maximise $\sum_i a_i \log x_i$, subject to $\sum_i x_i = 1$.
# Solve that once, with a Lagrange multiplier.


# %% answer="m_step"
def m_step(X, r, beta):
    """Return (prior, theta), dense arrays of shapes K and K × V."""
    # BEGIN SOLUTION
    sizes, counts = r.sum(axis=0) + beta, r.T @ X + beta
    return sizes / sizes.sum(), counts / counts.sum(axis=1, keepdims=True)
    # END SOLUTION


# %% test="parameters" points=3
X, r = sparse.csr_array([[3.0, 0, 1], [0, 2, 0]]), np.array([[1, 0], [0.5, 0.5]])
prior, theta = m_step(X, r, beta=1)
assert prior.shape == (2,) and theta.shape == (2, 3), "The shapes should be K and K × V."
assert close(prior.sum(), 1) and close(theta.sum(axis=1), [1, 1]), (
    "The prior and each row of theta sum to 1. Smooth first, and then normalise."
)
assert close(prior, [0.625, 0.375]), (
    f"The prior is {prior}. The senses have 1.5 and 0.5 uses, and beta smooths the prior too."
)
assert close(theta[1], [0.25, 0.5, 0.25]), (
    f"theta[1] is {theta[1]}. Before smoothing, sense 1 gets half of the second use's counts. "
    "Share each use among the senses; do not give it whole to the likeliest."
)
# BEGIN HIDDEN TESTS
rng = np.random.default_rng(2)
A, r = rng.integers(4, size=(6, 5)), rng.dirichlet([1] * 3, 6)
prior, theta = m_step(sparse.csr_array(A), r, beta=0.3)
assert close((r.sum(axis=0) + 0.3) / prior, [6.9] * 3), "Q is not stationary in the prior."
slopes = (r.T @ A + 0.3) / theta
assert close(slopes, slopes[:, [0] * 5]), "Q is not stationary in theta."
# END HIDDEN TESTS

# %% [markdown]
# ## 4. Expectation–maximisation (3 points)
#
# Start from random responsibilities, `rng.dirichlet(np.ones(K), size=number_of_uses)`. Then repeat `steps`
# times, at least once: make an M-step, make an E-step, and append to the list `history` the **objective**
#
# $$\ell + \beta \Big(\sum_j \log \pi_j + \sum_{j,c} \log \theta_{jc}\Big).$$
#
# A round of EM can never lower this objective, which makes a sharp test of both steps. EM finds only a local
# maximum, though, so the result depends on the start.


# %% answer="fit_mixture"
def fit_mixture(X, K, beta, steps, rng):
    """Return (prior, theta, history), with the last prior and theta."""
    # BEGIN SOLUTION
    r, history = rng.dirichlet(np.ones(K), size=X.shape[0]), []
    for _ in range(steps):
        prior, theta = m_step(X, r, beta)
        r, log_likelihood = e_step(X, prior, theta)
        history.append(log_likelihood + beta * (np.log(prior).sum() + np.log(theta).sum()))
    return prior, theta, history
    # END SOLUTION


# %% test="em" points=3
# Two planted senses: the first 60 uses prefer words 0 and 1, and the other 40 words 2 and 3.
planted = np.repeat([0, 1], [60, 40])
preferences = np.array([[0.45, 0.45, 0.05, 0.05], [0.05, 0.05, 0.45, 0.45]])
X = sparse.csr_array(np.random.default_rng(0).multinomial(40, preferences[planted]))
prior, theta, history = fit_mixture(X, 2, 0.5, 25, np.random.default_rng(0))
r, log_likelihood = e_step(X, prior, theta)
assert len(history) == 25, "history has one value for each step."
assert np.diff(history).min() > -1e-6, "The objective fell. Recheck both steps, and their order."
assert close(history[-1], log_likelihood + 0.5 * np.log([*prior, *theta.ravel()]).sum()), (
    "The last value should be the objective of the returned parameters, with its smoothing term."
)
assert adjusted_rand_score(planted, r.argmax(axis=1)) > 0.9, (
    "The planted senses were not found. Senses that start identical stay identical: is your start "
    "random? Does each M-step use the newest r?"
)
# BEGIN HIDDEN TESTS
X = sparse.csr_array(np.random.default_rng(3).poisson(1, (30, 8)))
prior, theta, history = fit_mixture(X, 3, 2.0, 10, np.random.default_rng(4))
assert theta.shape == (3, 8) and np.diff(history).min() > -1e-6, "Wrong for three senses."
assert history[-1] > history[0], "The objective should rise."
assert close(fit_mixture(X, 3, 2.0, 10, np.random.default_rng(4))[1], theta), "Use the given rng."
# END HIDDEN TESTS

# %% [markdown]
# ## 5. Scoring clusters against labels (5 points)
#
# Clusters have numbers, not names, so they cannot be compared with the labels directly. Here are two
# remedies. All their arguments are NumPy arrays, with an entry for each use.
#
# **Mapped accuracy.** Name each cluster after its commonest label among the *training* uses. Then return the
# share of *test* uses whose cluster has the right name. A cluster with no training use takes the commonest
# training label. You may break ties as you like.
#
# **The adjusted Rand index (ARI)** needs no names, because it counts *pairs* of uses. Of all $P$ pairs, let $A$
# be the number that share a cluster, $B$ the number that share a label, and $G$ the number that share both. If
# the clusters were dealt out at random, $G$ would be $AB/P$ on average. So
#
# $$\mathrm{ARI} = \frac{G - AB/P}{(A + B)/2 - AB/P}$$
#
# is about 0 for random clusters, and 1 for perfect ones. Write it yourself, without scikit-learn and with no
# loop over pairs: a group of $n$ uses holds $n(n - 1)/2$ of them. Assume that the denominator is not zero.


# %% answer="mapped_accuracy"
def mapped_accuracy(train_clusters, train_labels, test_clusters, test_labels):
    """The share, from 0 to 1, of test uses whose cluster is named after their label."""

    # BEGIN SOLUTION
    def commonest(labels):
        return Counter(labels).most_common(1)[0][0]

    names = {j: commonest(train_labels[train_clusters == j]) for j in set(train_clusters)}
    fallback = commonest(train_labels)
    return np.mean(
        [names.get(j, fallback) == label for j, label in zip(test_clusters, test_labels)]
    )
    # END SOLUTION


def adjusted_rand(clusters, labels):
    """The adjusted Rand index."""

    # BEGIN SOLUTION
    def pairs_within(groups):
        return sum(n * (n - 1) // 2 for n in Counter(groups).values())

    A, B, G = pairs_within(clusters), pairs_within(labels), pairs_within(zip(clusters, labels))
    by_chance = A * B / (len(labels) * (len(labels) - 1) / 2)
    return (G - by_chance) / ((A + B) / 2 - by_chance)
    # END SOLUTION


# %% test="accuracy" points=2
training = np.array([0, 0, 0, 1, 2]), np.array(["cord", "text", "text", "cord", "text"])
assert mapped_accuracy(*training, np.array([0, 1, 2]), np.array(["text", "cord", "text"])) == 1, (
    "Clusters 0 and 2 are both named 'text', and cluster 1 'cord'. Two clusters may share a name."
)
assert mapped_accuracy(*training, np.array([0, 0]), np.array(["cord", "cord"])) == 0, (
    "Cluster 0 is 'text' in training. Naming it from the test labels would inflate the score."
)
assert mapped_accuracy(*training, np.array([7, 7]), np.array(["text", "cord"])) == 0.5, (
    "Cluster 7 has no training use, so it takes the commonest training label."
)
# BEGIN HIDDEN TESTS
test = np.array([9, 9, 9, 1, 0]), np.array(["text", "text", "cord", "cord", "phone"])
assert close(mapped_accuracy(*training, *test), 0.6), "Wrong with a new cluster and a new label."
# END HIDDEN TESTS

# %% test="ari" points=3
labels = np.array(["cord", "cord", "cord", "text", "text", "text"])
assert "adjusted_rand_score" not in adjusted_rand.__code__.co_names, "Count the pairs yourself."
assert close(adjusted_rand(np.array([5, 5, 5, 2, 2, 2]), labels), 1), (
    "These clusters are perfect, whatever their numbers are."
)
assert close(adjusted_rand(np.zeros(6, int), labels), 0), (
    "One cluster for everything is no better than chance. Did you subtract AB/P?"
)
assert close(adjusted_rand(np.array([0, 0, 1, 1, 2, 2]), labels), 8 / 33), (
    "Here P = 15, A = 3, B = 6 and G = 2. Print your four counts, and compare them."
)
# BEGIN HIDDEN TESTS
rng = np.random.default_rng(5)
for size in (12, 300):
    labels = rng.integers(4, size=size)
    for clusters in (rng.integers(6, size=size), labels // 2):
        assert close(adjusted_rand(clusters, labels), adjusted_rand_score(labels, clusters)), (
            "Your ARI differs from scikit-learn's on random clusters."
        )
# END HIDDEN TESTS

# %% [markdown]
# ## 6. An experiment on real labels
#
# NLTK's Senseval corpus holds uses of a few words, each labelled with its sense by people. We take two nouns with
# six senses each: *line*, from Leacock, Towell and Voorhees (1993), and *interest*, from Bruce and Wiebe
# (1994). Ted Pedersen prepared the corpus. The commonest senses of *interest* are money paid on a loan (6), a
# share in a business (5) and attention (1). Run the cells; there is nothing to fill in.


# %%
def load(word):
    instances = list(senseval.instances(f"{word}.pos"))
    uses = [([token[0].lower() for token in use.context], use.position) for use in instances]
    return uses, np.array([use.senses[0] for use in instances])


data = {word: load(word) for word in ("line", "interest")}
for word, (_, labels) in data.items():
    print(f"{word}:", ", ".join(f"{label} {n}" for label, n in Counter(labels).most_common()))

# %% [markdown]
# Each run trains on a random half of the uses and tests on the other half. The usual baseline is **k-means**,
# here on rows of $X$ that are weighted by tf-idf, which favours rare words, and shortened by an SVD. It and the
# mixture both get six clusters and the best of three starts, each judged by its own objective. Neither sees a
# label until its clusters are named.
#
# One cluster for everything gives the **most frequent sense** baseline. The last row is disambiguation: your
# M-step, given the true labels as $r$, is the **naive Bayes** classifier.


# %%
def cluster_in_five_ways(X, labels, train, rng, K, beta):
    fits = [fit_mixture(X[train], K, beta, 30, rng) for _ in range(3)]
    mixture = max(fits, key=lambda fit: fit[2][-1])[:2]
    supervised = m_step(X[train], 1.0 * (labels[train, None] == np.unique(labels)), beta)
    k_means = make_pipeline(
        TfidfTransformer(),
        TruncatedSVD(50, random_state=0),
        Normalizer(),
        KMeans(K, n_init=3, random_state=rng.integers(1000)),
    ).fit(X[train])
    return {
        "most frequent sense": np.zeros(len(labels), int),
        "random clusters": rng.integers(K, size=len(labels)),
        "k-means": k_means.predict(X),
        "mixture, by EM": e_step(X, *mixture)[0].argmax(axis=1),
        "naive Bayes, with labels": e_step(X, *supervised)[0].argmax(axis=1),
    }


# %% [markdown]
# A run splits the uses, counts their contexts, and scores each clustering on the test half.


# %%
def one_run(uses, labels, rng, K=6, beta=1, window=10):
    train, test = np.array_split(rng.permutation(len(uses)), 2)
    frequency = Counter(token for u in train for token in uses[u][0] if token.isalpha())
    words = [word for word, n in frequency.items() if n >= 5 and word not in ENGLISH_STOP_WORDS]
    X = context_counts(uses, words, window)
    clusterings = cluster_in_five_ways(X, labels, train, rng, K, beta)
    return {
        name: [
            mapped_accuracy(clusters[train], labels[train], clusters[test], labels[test]),
            adjusted_rand(clusters[test], labels[test]),
        ]
        for name, clusters in clusterings.items()
    }


# %% [markdown]
# We repeat that with five seeds, which change both the split and the starts.

# %%
print("The mean ± the standard deviation over five runs")
for word, (uses, labels) in data.items():
    runs = [one_run(uses, labels, np.random.default_rng(seed)) for seed in range(5)]
    print(f"\n{word:26}{'accuracy':>15}{'ARI':>15}")
    for name in runs[0]:
        scores = np.array([run[name] for run in runs]).T
        print(f"{name:26}", *(f"{column.mean():6.3f} ± {column.std():.3f}" for column in scores))

# %% [markdown]
# ## 7. Written question (4 points)
#
# Answer in at most 200 words, and quote numbers from your tables.
#
# 1. Random clusters are right about half the time. Why, and why does the ARI not reward them?
# 2. Do these runs show that the mixture is better than k-means, or worse? Use the standard deviations.
# 3. The mixture and naive Bayes are the same model. Why do they score so differently? Suggest one change that
#    needs no labels and might narrow the gap.

# %% [markdown] written="discussion" points=4
# **Marking guide.** Give a point for each part, and one for numbers that support the claims.
#
# 1. One sense has over half of the uses, so every random cluster is named after it, and the accuracy is that
#    of the most frequent sense. The ARI subtracts the agreement that chance would give.
# 2. The mixture's ARI is higher for both words, by two standard deviations or more, as is its accuracy for
#    *interest*. Its lead in accuracy for *line* is about one standard deviation, which shows little. The runs
#    share their data and cover two words at one setting, so they do not rank the methods in general.
# 3. Naive Bayes is told which split matters. EM seeks any split that explains the context words, such as one
#    by topic or source, may divide the commonest sense among several clusters, and stops at a local maximum.
#    Accept any reasoned change: word vectors from a large corpus, more unlabelled uses, more weight for near
#    words, or more starts.
