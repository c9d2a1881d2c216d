"""The drift figure: one vector among landmark words, then its senses moving apart."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.text import Text
from sklearn.decomposition import PCA

from lexsense.errors import LexsenseError, printable
from lexsense.plotting.label_placement import spread_labels
from lexsense.senses.model import SenseModel
from lexsense.vectors.word_vectors import unit

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
UNUSED = 0.02
LONGEST_NAME = 30  # characters of a word that are drawn
# Matplotlib's own font has no Chinese, Japanese or Korean; these stand in where installed.
_WIDER = ("Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei")
FONTS = ["DejaVu Sans", *sorted(set(_WIDER) & set(get_font_names()))]
_AS_TYPED: dict = {"parse_math": False, "family": FONTS}
Landmarks = Sequence[str] | Mapping[str, Sequence[str]]


def choose_landmarks(model: SenseModel, word: str, per_sense: int = 4) -> list[str]:
    """For each sense in use, the near words that are nearest to it rather than to the others."""
    senses, chosen = unit(model.senses(word)), []
    for index in np.flatnonzero(model.shares(word) >= UNUSED):
        near = [w for w, _ in model.vectors.most_similar(senses[index], 12, exclude=[word])]
        own = [w for w in near if (senses @ model.vectors[w]).argmax() == index]
        chosen += (own if len(own) > 1 else near)[:per_sense]  # a plane needs two
    return list(dict.fromkeys(chosen))


def plot_drift(model: SenseModel, word: str, landmarks: Landmarks | None = None) -> Figure:
    """Two panels in one PCA. `landmarks` is a list of words, or named groups of them."""
    return Plane.of(model, word, landmarks).figure(model.network.TITLE)


@dataclass(frozen=True, eq=False)
class Plane:
    """A word, its landmarks and its senses' paths in two dimensions. Drawing returns the labels."""

    points: pd.DataFrame  # role ("word", "landmark" or "sense"), group, name, x, y
    variance: Sequence[float]
    shares: Sequence[float]
    labels: Sequence[str]

    @classmethod
    def of(cls, model: SenseModel, word: str, landmarks: Landmarks | None = None) -> Self:
        """The PCA is that of the word, its landmarks and its senses' ends."""
        labels = model.labels(word)
        path, shares = unit(model.path(word))[:, list(labels)], model.shares(word)[list(labels)]
        landmarks = landmarks or choose_landmarks(model, word)
        groups = landmarks if isinstance(landmarks, Mapping) else {"": landmarks}
        rows = [("word", "", word)]
        rows += [("landmark", group, name) for group, names in groups.items() for name in names]
        places = {name: unit(model.vectors[name]) for *_, name in rows}
        if len(places) < 3 or path.shape[2] < 2:
            raise LexsenseError("A drift plot needs two landmarks and two dimensions, at least.")
        pca = PCA(2, svd_solver="full").fit(np.vstack([*places.values(), *path[-1]]))
        x, y = pca.transform(
            np.vstack([*(places[name] for *_, name in rows), *path.swapaxes(0, 1)])
        ).T
        rows += [("sense", "", f"{word}{sense}") for sense in labels for _ in path]
        points = pd.DataFrame(rows, columns=["role", "group", "name"]).assign(x=x, y=y)
        points[["group", "name"]] = points[["group", "name"]].map(_short)
        return cls(
            points, pca.explained_variance_ratio_.tolist(), shares.tolist(), [*labels.values()]
        )

    def figure(self, trained: str) -> Figure:
        figure = Figure(figsize=(11, 5.4), layout="constrained")
        left, right = figure.subplots(1, 2, sharex=True, sharey=True)
        labels = {left: self.draw_single(left), right: self.draw_senses(right)}
        left.set_title("(a) One vector")
        right.set(title=f"(b) Its senses during training: {trained}", ylabel="")
        entries = right.get_legend_handles_labels()
        legend = figure.legend(*entries, loc="outside lower center", ncols=2, frameon=False)
        for text in legend.get_texts():
            text.set(text=text.get_text().lstrip(), **_AS_TYPED)
        figure.draw_without_rendering()
        for axes, texts in labels.items():
            spread_labels(axes, texts)
        return figure

    def draw_single(self, axes: Axes) -> list[Text]:
        word, x, y = self.points.iloc[0][["name", "x", "y"]]
        axes.scatter(x, y, marker="*", s=220, color="black", zorder=3)
        label = axes.text(x, y, word, weight="bold", fontsize=12, **_AS_TYPED)
        return [*self.draw_landmarks(axes), label]

    def draw_senses(self, axes: Axes) -> list[Text]:
        texts = self.draw_landmarks(axes)
        for sense, (name, track) in enumerate(self.tracks().items()):
            # Without the space, Matplotlib would keep a word such as _x out of the legend.
            label = (
                f" {name}: {textwrap.shorten(printable(self.labels[sense]), 60, placeholder='…')}"
            )
            texts += _draw_track(axes, track, name, label, self.shares[sense], sense)
        return texts

    def tracks(self) -> dict[str, np.ndarray]:
        senses = self.points.query("role == 'sense'").groupby("name", sort=False)
        return {name: rows[["x", "y"]].to_numpy() for name, rows in senses}

    def draw_landmarks(self, axes: Axes) -> list[Text]:
        axes.set_xlabel(f"component 1 ({self.variance[0]:.0%} of variance)")
        axes.set_ylabel(f"component 2 ({self.variance[1]:.0%} of variance)")
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(0.14)
        landmarks = self.points.query("role == 'landmark'")
        for index, (group, rows) in enumerate(landmarks.groupby("group", sort=False)):
            marker = "s^Dv"[index % 4]
            axes.scatter(rows["x"], rows["y"], s=22, color="0.5", marker=marker, label=group)
        return [
            axes.text(x, y, word, color="0.3", fontsize=9, **_AS_TYPED)
            for word, x, y in landmarks[["name", "x", "y"]].to_numpy()
        ]


def _short(name: str) -> str:
    return printable(str(name), LONGEST_NAME)


def _draw_track(
    axes: Axes, track: np.ndarray, name: str, label: str, share: float, sense: int
) -> list[Text]:
    colour = COLOURS[sense % len(COLOURS)]
    axes.plot(*track.T, color=colour, lw=1.2, alpha=0.7, linestyle=":" if share < UNUSED else "-")
    (x0, y0), (x1, y1) = track[0], track[-1]
    axes.scatter(x0, y0, s=30, facecolor="white", edgecolor=colour, zorder=3)
    axes.scatter(x1, y1, s=40 + 200 * share, color=colour, edgecolor="white", zorder=3, label=label)
    style: dict = {"color": colour, **_AS_TYPED}
    return [
        axes.text(x0, y0, f"{name}_init", fontsize=8, **style),
        axes.text(x1, y1, f"{name} ({share:.0%})", weight="bold", **style),
    ]
