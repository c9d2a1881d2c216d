"""tf-idf, single vectors and sense vectors as features, under nested cross-validation.

Vectors come from Wikipedia, which holds none of the documents.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from lexsense import DocumentVectors, NamedSenses, constrain, tokenize, wordnet_lexicon
from research import bootstrap
from research.datasets import coarsewsd, labelled_documents
from research.fitting import fit_senses
from research.records import save
from research.settings import SCALE

TASKS = {
    "Reuters topics": labelled_documents.topics,
    "movie sentiment": labelled_documents.sentiment,
}
PENALTIES = np.geomspace(1e-3, 10, 5)


@cache
def sources() -> dict[str, object]:
    base = coarsewsd.base_vectors()
    estimator = NamedSenses(examples=0, min_count=200, steps=SCALE.our_steps)
    senses = fit_senses(estimator, coarsewsd.corpus(), base).model_
    return {
        "single vectors": base,
        "single vectors, our constraint": constrain(
            base, wordnet_lexicon(base.words, weighted=True)
        ),
        "single vectors, whitened": senses.vectors,
        "sense vectors": senses,
    }


def hits(features: object, labels: pd.Series, *steps: object) -> np.ndarray:
    """Whether each document is classified rightly when held out. Inner folds choose the penalty."""
    search = GridSearchCV(RidgeClassifier(), {"alpha": PENALTIES}, cv=3)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    guesses = cross_val_predict(make_pipeline(*steps, search), features, labels, cv=folds)
    return guesses == labels.to_numpy()


def main(folder: Path) -> None:
    rows, notes = [], coarsewsd.notes(seeds=[0], senses=NamedSenses(min_count=200))
    for task, read in TASKS.items():
        table = read()
        tokens = table["text"].map(tokenize)
        found = {
            "tf-idf": hits(
                tokens, table["label"], TfidfVectorizer(analyzer=list, sublinear_tf=True)
            )
        }
        for name, source in sources().items():
            # Tagging is slow, so it is done once. Only the idf weights, no labels, see all folds.
            found[name] = hits(DocumentVectors(source).fit_transform(tokens), table["label"])
        scores = {name: 100 * bootstrap.mean(right) for name, right in found.items()}
        for name, own in scores.items():
            row = {"task": task, "documents": len(table), "features": name}
            row |= bootstrap.columns("accuracy", own)
            rows.append(row | bootstrap.columns("over_single", own - scores["single vectors"]))
    save("classification", pd.DataFrame(rows), notes, folder)
