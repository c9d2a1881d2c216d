"""Which runs the papers' tables and figures need."""

from dataclasses import replace

from experiments.papers.runs import Run
from lexsense.lexicon.wordnet import PAPER_RELATIONS
from research.datasets import texts
from research.settings import SCALE, SEEDS

PAPER_BASES = ("skip-gram", "CBOW", "GloVe")
GAMMAS = (0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
MATRICES = ("W", "W+C")
ABLATIONS = {"residual": (False, True), "dropped": (0.0, 0.25, 0.75)}


def kbemf(gamma: float = 0.0, **settings: object) -> Run:
    return Run(base="KbEMF", gamma=gamma, **settings)


def reference() -> Run:
    """Figure 6 and the ablations each change one setting of this run."""
    return Run(model="paper", tokens=SCALE.sweep_tokens)


def sweeps() -> dict[str, tuple]:
    return {"n_senses": (1, 2, 4, 6), "window": (10, 20, 40), "dim": SCALE.dims}


def methods() -> dict[str, Run]:
    ours = {"EMF": kbemf(), "KbEMF": kbemf(1.0), "EMF, retrofitted": kbemf(model="retrofitted")}
    return {base: Run(base=base) for base in (*PAPER_BASES, "SVD")} | ours


def seeds(run: Run) -> list[Run]:
    """Three where they are cheap, or where a verdict rests on a small difference. Else one."""
    untrained = run.model == "paper" and run.tokens == 0
    cheap = untrained or (run.base == "KbEMF" and run.relations == "all")
    close = run in varied(ABLATIONS)
    return [replace(run, seed=seed) for seed in (SEEDS if cheap or close else SEEDS[:1])]


def table_bases() -> list[Run]:
    small = [Run(base=base) for base in PAPER_BASES]
    return small + [Run(text="large", base=base) for base in SCALE.large_bases]


def untrained(base: Run, model: str = "paper") -> Run:
    return replace(base, model=model, tokens=0)


def trained(base: Run, model: str = "paper") -> Run:
    if model == "ours":
        share = SCALE.our_passages if base.text == "large" else 1
        return replace(base, model=model, tokens=len(texts.corpus(base.text)) // share)
    tokens = SCALE.large_tokens if base.text == "large" else SCALE.table_tokens
    return replace(base, model=model, tokens=tokens)


def base_of(run: Run) -> Run:
    return Run(text=run.text, base=run.base, dim=run.dim)


def varied(settings: dict[str, tuple]) -> list[Run]:
    runs = [replace(reference(), **{name: v}) for name, values in settings.items() for v in values]
    return list(dict.fromkeys(runs))


def gamma_curve() -> list[Run]:
    pulled = [kbemf(gamma, matrix=matrix) for matrix in MATRICES for gamma in GAMMAS]
    return pulled + [kbemf(model="retrofitted", matrix=matrix) for matrix in MATRICES]


def relations() -> list[Run]:
    names = (*PAPER_RELATIONS, "all")
    pulled = [kbemf(1.0, relations=name) for name in names]
    return pulled + [kbemf(model="retrofitted", relations=name) for name in names]
