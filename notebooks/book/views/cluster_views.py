"""Induced senses beside the labels that people gave."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from book.plots import fixed_panels
from lexsense.plotting.drift import COLOURS


def labels_by_cluster(clusters: np.ndarray, labels: np.ndarray, k: int, title: str) -> Figure:
    """A bar for each of `k` clusters, divided by the labels of its uses."""
    table = pd.crosstab(clusters, labels).reindex(range(k), fill_value=0)
    table = table[table.sum().sort_values(ascending=False).index]
    figure, (axes,) = fixed_panels(1, 8, 3.4, left=0.08, right=0.76)
    for (label, uses), ends, colour in zip(table.items(), table.cumsum(axis=1).T.values, COLOURS):
        axes.barh(range(k), uses, left=ends - uses, color=colour, label=label)
    axes.set(title=title, xlabel="uses", ylabel="induced sense", yticks=range(k))
    axes.invert_yaxis()
    axes.legend(title="label", loc="upper left", bbox_to_anchor=(1, 1), alignment="left")
    return figure
