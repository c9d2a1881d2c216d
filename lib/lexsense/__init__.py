"""Word vectors under a WordNet constraint (KbEMF), and several senses a word (HAGCNM).

The names in `__all__` are the public interface. They load on first use, so that the command
line starts quickly and KbEMF runs without importing torch.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "LexsenseError": "errors",
    "tokenize": "tokens",
    "Corpus": "corpus",
    "Counts": "counts",
    "count_pairs": "counts",
    "read_lexicon": "lexicon",
    "wordnet_lexicon": "lexicon",
    "KbEMF": "kbemf",
    "constrain": "directions",
    "WordVectors": "vectors",
    "HAGCNM": "hagcnm",
    "Reading": "hagcnm",
    "PaperSenses": "paper_training",
    "SenseMixture": "mixture",
    "MixtureSenses": "mixture_training",
    "NamedSenses": "named_senses",
    "SenseModel": "senses",
    "read_analogies": "benchmarks",
    "read_pairs": "benchmarks",
    "score_analogies": "evaluate",
    "score_pairs": "evaluate",
    "DocumentVectors": "features",
    "write_csv": "tables",
    "plot_drift": "drift",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lexsense' has no attribute {name!r}")
    return getattr(import_module(f"lexsense.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
