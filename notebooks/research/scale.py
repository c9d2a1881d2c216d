"""How large the papers' experiments are run. LEXSENSE_SIZE=full is the HAGCNM paper's size."""

from dataclasses import dataclass

from research.settings import SIZE_NAME

SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class Scale:
    dim: int = 100
    window: int = 5  # of the base vectors, on each side
    min_count: int = 20
    epochs: int = 5  # of skip-gram and CBOW
    large_epochs: int = 2
    large_bases: tuple[str, ...] = ("skip-gram",)
    table_tokens: int = 8_000_000
    large_tokens: int = 8_000_000
    sweep_tokens: int = 2_000_000
    our_steps: int = 200
    our_passages: int = 4  # on the large corpus, our model reads one passage in so many
    dims: tuple[int, ...] = (50, 100, 200)
    resamples: int = 2000


SCALES = {
    "small": Scale(8, 2, 5, 1, 1, ("skip-gram",), 2000, 2000, 1000, 2, 4, (4, 8, 12), 50),
    "default": Scale(),
    "full": Scale(
        dim=200,
        window=20,
        large_epochs=5,
        large_bases=("skip-gram", "CBOW", "GloVe"),
        table_tokens=17_000_000,
        large_tokens=150_000_000,
        sweep_tokens=17_000_000,
        our_passages=1,
        dims=(50, 100, 200, 300, 400),
    ),
}
SCALE = SCALES[SIZE_NAME]
