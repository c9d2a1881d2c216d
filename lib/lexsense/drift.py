"""The drift figure: one vector among landmark words, then its senses moving apart."""

from collections.abc import Mapping, Sequence

import numpy as np
from adjustText import adjust_text
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.decomposition import PCA

from lexsense.errors import LexsenseError
from lexsense.senses import SenseModel
from lexsense.vectors import unit

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
UNUSED = 0.02
Landmarks = Sequence[str] | Mapping[str, Sequence[str]]


def choose_landmarks(model: SenseModel, word: str, per_sense: int = 4) -> list[str]:
    """For each sense in use, the near words that are nearest to it rather than to the others."""
    senses, chosen = unit(model.senses(word)), []
    for index in np.flatnonzero(model.shares(word) >= UNUSED):
        near = [w for w, _ in model.vectors.most_similar(senses[index], 12, exclude=[word])]
        own = [w for w in near if (senses @ model.vectors[w]).argmax() == index]
        chosen += (own or near)[:per_sense]
    return list(dict.fromkeys(chosen))


def plot_drift(model: SenseModel, word: str, landmarks: Landmarks | None = None) -> Figure:
    """Two panels in one PCA. `landmarks` is a list of words, or named groups of them."""
    path = unit(model.path(word))
    landmarks = landmarks or choose_landmarks(model, word)
    groups = dict(landmarks) if isinstance(landmarks, Mapping) else {"": landmarks}
    places = {w: unit(model.vectors[w]) for group in groups.values() for w in group}
    single = unit(model.vectors[word])
    if len(places) < 2 or len(single) < 2:
        raise LexsenseError("A drift plot needs two landmarks and two dimensions, at least.")
    pca = PCA(2, svd_solver="full").fit(np.vstack([*places.values(), single, *path[-1]]))

    figure = Figure(figsize=(11, 4.8), layout="constrained")
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    labels = [_draw_landmarks(axes, groups, places, pca) for axes in panels]
    x, y = pca.transform([single])[0]
    panels[0].scatter(x, y, marker="*", s=220, color="black", zorder=3)
    labels[0].append(panels[0].text(x, y, word, weight="bold", fontsize=12, parse_math=False))
    for sense, share in enumerate(model.shares(word)):
        track = pca.transform(path[:, sense])
        labels[1] += _draw_track(panels[1], track, f"{word}{sense}", share, sense)

    explained = [
        f"component {i + 1} ({r:.0%} of variance)"
        for i, r in enumerate(pca.explained_variance_ratio_)
    ]
    trained = {"paper": "the paper's model", "mixture": "our model"}[model.network.KIND]
    titles = ("(a) One vector", f"(b) {path.shape[1]} senses during training: {trained}")
    for axes, title in zip(panels, titles):
        axes.set(xlabel=explained[0], title=title)
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(0.14)
    panels[0].set_ylabel(explained[1])
    if any(groups):
        for text in panels[0].legend(frameon=False, loc="best").get_texts():
            text.set_parse_math(False)
    figure.draw_without_rendering()
    for axes, texts in zip(panels, labels):
        spread_labels(axes, texts)
    return figure


def spread_labels(axes: Axes, texts: list[Text]) -> None:
    """Move labels off one another, the same way every time."""
    state = np.random.get_state()
    np.random.seed(0)  # adjustText draws on NumPy's global generator
    try:
        leader = {"arrowstyle": "-", "color": "0.75", "lw": 0.6}
        adjust_text(texts, ax=axes, iter_lim=200, expand=(1.15, 1.4), arrowprops=leader)
    finally:
        np.random.set_state(state)


def _draw_landmarks(
    axes: Axes, groups: Mapping[str, Sequence[str]], places: dict[str, np.ndarray], pca: PCA
) -> list[Text]:
    texts = []
    for index, (name, words) in enumerate(item for item in groups.items() if item[1]):
        points = pca.transform([places[word] for word in words])
        axes.scatter(*points.T, s=22, color="0.5", marker="s^Dv"[index % 4], label=name)
        texts += [
            axes.text(x, y, word, color="0.3", fontsize=9, parse_math=False)
            for word, (x, y) in zip(words, points)
        ]
    return texts


def _draw_track(axes: Axes, track: np.ndarray, name: str, share: float, sense: int) -> list[Text]:
    colour = COLOURS[sense % len(COLOURS)]
    axes.plot(*track.T, color=colour, lw=1.6, linestyle=":" if share < UNUSED else "-")
    axes.scatter(*track[0], s=30, facecolor="white", edgecolor=colour, zorder=3)
    axes.scatter(*track[-1], s=25 + 250 * share, color=colour, zorder=3)
    style = {"color": colour, "parse_math": False, "zorder": 4}
    return [
        axes.text(*track[0], f"{name}_init", fontsize=8, **style),  # type: ignore
        axes.text(*track[-1], f"{name} ({share:.0%})", weight="bold", **style),  # type: ignore
    ]
