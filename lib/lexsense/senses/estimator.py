"""What the two sense estimators share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from tqdm import tqdm

from lexsense.errors import LexsenseError, check_whole
from lexsense.senses.model import SenseModel
from lexsense.senses.network import SenseNetwork
from lexsense.support.checkpoints import Progress
from lexsense.support.devices import seeded, torch_device
from lexsense.support.estimator import Estimator
from lexsense.support.files import PathLike
from lexsense.support.resources import require_memory
from lexsense.text.corpus import Corpus
from lexsense.text.occurrences import Uses
from lexsense.vectors.word_vectors import WordVectors, unit

MAX_SENSES = 32
PATH_POINTS = 60
type Steps = Callable[..., Iterable[int]]  # as Progress.steps, with the shared state added


@dataclass(kw_only=True, eq=False)
class SenseEstimator(Estimator):
    """Learns `model_`, a SenseModel, and `history_`, its losses along the way.

    The `focus` words, and others with `min_count` uses unless that is None, get their senses'
    shares and `examples` typical sentences a sense. The focus words' paths are recorded.
    """

    n_senses: int = 4
    focus: Sequence[str] = ()
    min_count: int | None = 50
    examples: int = 2
    random_state: int | None = 0
    threads: int | None = None
    device: str = "cpu"
    verbose: bool = False

    def fit(
        self, corpus: Corpus, vectors: WordVectors, *, checkpoints: PathLike | None = None
    ) -> Self:
        """`vectors` may also be gensim's `KeyedVectors`.

        An interrupted fit keeps its model so far. Given a folder for `checkpoints`, the same call
        then goes on from where it stopped.
        """
        if not isinstance(vectors, WordVectors):
            vectors = WordVectors.from_gensim(vectors)
        check_whole("n_senses", self.n_senses, 1, MAX_SENSES)
        check_whole("examples", self.examples, 0, 100)
        check_whole("min_count", 1 if self.min_count is None else self.min_count, 1)
        device = torch_device(self.device)
        require_memory(
            24 * len(corpus) + 24 * self.n_senses * vectors.matrix.size,
            f"Finding {self.n_senses} senses for {len(vectors):,} words",
            "lower n_senses (--senses), or give fewer vectors or less text",
        )
        uses = Uses.in_corpus(corpus, vectors.words)
        if not uses.frequencies.any():
            raise LexsenseError("The corpus and the vectors have no word in common.")
        names = [self.focus] if isinstance(self.focus, str) else self.focus
        focus = np.unique([_focus_row(word, vectors, uses) for word in names]).astype(int)
        self.history_: list[dict[str, float]] = []
        inputs = uses.ids, vectors.matrix
        with (
            seeded(self.random_state, self.threads) as rng,
            Progress(checkpoints, self, *inputs) as progress,
        ):
            uses.shuffle(rng)
            network = self._network(self._base(vectors, uses), uses, vectors).to(device)
            path: list[np.ndarray] = []
            rows = torch.as_tensor(focus, device=device)
            state = {"rng": rng, "torch": torch.default_generator, "history": self.history_}
            state |= {"path": path, **network.state_dict()}

            def steps(total: int, **more: Any) -> Iterable[int]:
                left = progress.steps(total, **state, **more)
                return tqdm(left, "Senses", total, unit="step", disable=not self.verbose)

            for _ in self._train(network, uses, focus, rng, steps):
                path.append(network.senses(rows).detach().cpu().numpy())
            if not all(parameter.isfinite().all() for parameter in network.parameters()):
                raise LexsenseError("Training diverged; lower the learning rate.")
            moments = [np.reshape(moment, path[-1].shape) for moment in path]
            paths = dict(zip(focus.tolist(), np.stack(moments, axis=1).astype(np.float32)))
            self.model_ = SenseModel(vectors.words, network.eval(), uses.frequencies, paths)
            described = self._described(uses, focus)
            if progress.interrupted:
                described = described[network.offsets[described].any(dim=1).cpu().numpy()]
            self.model_._describe(corpus, uses, self.examples, described)
            self._name(self.model_)
            network.cpu()
        return self

    def _base(self, vectors: WordVectors, uses: Uses) -> torch.Tensor:
        """Centred on the average token, and of unit length."""
        centre = np.average(vectors.matrix, axis=0, weights=uses.frequencies)
        return torch.tensor(unit(vectors.matrix - centre), dtype=torch.float32)

    def _name(self, model: SenseModel) -> None:
        """Give glosses to the senses, if there is a dictionary."""

    def _described(self, uses: Uses, focus: np.ndarray) -> np.ndarray:
        if self.min_count is None:
            return focus
        return np.union1d(np.flatnonzero(uses.frequencies >= self.min_count), focus)

    def _network(self, base: torch.Tensor, uses: Uses, vectors: WordVectors) -> SenseNetwork:
        raise NotImplementedError

    def _train(
        self, network: Any, uses: Uses, focus: np.ndarray, rng: np.random.Generator, steps: Steps
    ) -> Iterator[None]:
        """Yield whenever the paths should gain a point, and at the end."""
        raise NotImplementedError


def path_steps(steps: int) -> set[int]:
    """Closer together at the start, when senses move fastest."""
    return set(np.ceil(np.linspace(0, 1, PATH_POINTS) ** 2 * steps).astype(int).tolist())


def _focus_row(word: str, vectors: WordVectors, uses: Uses) -> int:
    if not uses.frequencies[row := vectors.row(word)]:
        raise LexsenseError(f"{word!r} has a vector, but does not occur in the corpus.")
    return row
