"""The HAGCNM paper's Figure 3 on the large corpus, for its model and for ours."""

from dataclasses import replace
from pathlib import Path

from experiments.papers import plan
from experiments.papers.runs import LANDMARKS, Run, estimator, raw_vectors
from lexsense.plotting.drift import Plane
from research.datasets import texts
from research.fitting import fit_senses
from research.records import save
from research.settings import SCALE


def main(folder: Path) -> None:
    paper = plan.trained(Run(text="large", base="skip-gram"))
    # Our words train apart from one another, so one can read the whole corpus at little cost.
    ours = estimator(replace(paper, model="ours")).set_params(min_count=None)
    for name, unfitted in {"apple": ours, "apple_paper": estimator(paper)}.items():
        model = fit_senses(unfitted, texts.corpus("large"), raw_vectors(paper)).model_
        plane = Plane.of(model, "apple", LANDMARKS)
        notes = {
            "texts": texts.notes("large"),
            "scale": SCALE.now(),
            "settings": {"base": paper.base} | unfitted.get_params(),
            "seeds": [paper.seed],
            "variance": [round(share, 4) for share in plane.variance],
            "shares": [round(share, 4) for share in plane.shares],
            "nearest": model.neighbours("apple", 6)["nearest"].tolist(),
        }
        save(name, plane.points, notes, folder)
