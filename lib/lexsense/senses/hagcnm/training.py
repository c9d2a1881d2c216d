"""Training HAGCNM with the paper's optimiser and schedule."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from lexsense.errors import LexsenseError, check_range, check_whole
from lexsense.senses.estimator import SenseEstimator, Steps, path_steps
from lexsense.senses.hagcnm.fast_network import FastHAGCNM
from lexsense.senses.hagcnm.lazy_nesterov import MOMENTUM, LazyNesterov
from lexsense.senses.hagcnm.network import HAGCNM, Reading
from lexsense.senses.hagcnm.windows import Windows, batched
from lexsense.text.occurrences import PAD, Uses
from lexsense.vectors.word_vectors import WordVectors

CLIP, DECAY, DECAY_STEPS = 0.035, 0.85, 2000
HELD_OUT_WINDOWS, CHECKS = 512, 25


@dataclass(kw_only=True, eq=False)
class PaperSenses(SenseEstimator):
    """HAGCNM as reconstructed, trained on `tokens` tokens in windows `stride` apart.

    A window is cut short at the end of a passage, unless the text is read as `one_stream`, as the
    paper's Text8 is. Every window with a focus word is trained on, even if that makes more tokens.
    Some of the others are held out, as `held_out_` (−1 pads a short one), for the loss in
    `history_`. With `patience`, training stops once that many entries in a row have not lowered
    it by 0.005.
    """

    NETWORK = FastHAGCNM

    tokens: int = 2_000_000
    window: int = 20
    stride: int | None = None  # None: windows do not overlap
    one_stream: bool = False
    batch_size: int = 64
    learning_rate: float = 0.5
    clip_by_value: bool = False
    patience: int | None = None
    reading: Reading = field(default_factory=Reading)

    def build_network(self, base: Tensor, uses: Uses, vectors: WordVectors) -> HAGCNM:
        check_whole("tokens", self.tokens, 0)
        check_whole("stride", self.stride or 1, 1)
        check_whole("batch_size", self.batch_size, 1)
        check_range("learning_rate", self.learning_rate, 0)
        return self.NETWORK(base, self.n_senses, self.reading, self.window)

    def train_network(
        self,
        network: HAGCNM,
        uses: Uses,
        words: np.ndarray,
        focus: np.ndarray,
        rng: np.random.Generator,
        steps: Steps,
    ) -> Iterator[None]:
        training, self.held_out_ = self._windows(uses, focus, rng)
        batches = batched(training, self.batch_size)
        tokens_seen = np.cumsum([batch.numel() for batch in batches])
        layers = [weights for name, weights in network.named_parameters() if name != "offsets"]
        optimiser = torch.optim.SGD(
            layers, self.learning_rate, MOMENTUM, nesterov=True, foreach=True
        )
        offsets = LazyNesterov(network.offsets, self.learning_rate)
        recorded = path_steps(len(batches))
        losses: list[float] = []
        focus_rows, held_out_rows = (
            torch.as_tensor(np.unique(ids), device=network.base.device).long()
            for ids in (focus, self.held_out_[self.held_out_ != PAD])
        )
        self._settle_norms(network)
        self._record(network, 0, losses)
        yield
        state: dict = {"losses": losses, "velocity": offsets.velocity, "seen": offsets.seen}
        for index, weights in enumerate(layers):
            momentum = state[f"momentum {index}"] = torch.zeros_like(weights)
            optimiser.state[weights]["momentum_buffer"] = momentum
        for step in steps(len(batches), clock=offsets.clock, rate=offsets.rate, **state):
            rate = self.learning_rate * DECAY ** (step // DECAY_STEPS)
            optimiser.param_groups[0]["lr"] = rate
            offsets.set_rate(rate)
            batch = batches[step].to(network.base.device).long()
            offsets.catch_up(batch.unique())
            network.zero_grad()
            loss = network.loss(batch, phase=step)
            if not loss.isfinite():
                raise LexsenseError("Training diverged; lower the learning rate.")
            loss.backward()
            gradient = network.offsets.grad.coalesce()  # type: ignore[union-attr]
            self._clip([gradient.values(), *(w.grad for w in layers if w.grad is not None)])
            optimiser.step()
            offsets.step(gradient.indices()[0], gradient.values())
            losses.append(loss.item())
            if (len(batches) - step - 1) % -(-len(batches) // CHECKS) == 0:
                offsets.catch_up(held_out_rows)
                self._record(network, int(tokens_seen[step]), losses)
                if self._stalled():
                    break
            if step + 1 in recorded:
                offsets.catch_up(focus_rows)
                yield
        offsets.catch_up()
        yield

    def _stalled(self) -> bool:
        losses = [entry["held_out"] for entry in self.history_]
        if self.patience is None or len(losses) <= self.patience:
            return False
        return min(losses[-self.patience :]) > min(losses[: -self.patience]) - 0.005

    def _windows(
        self, uses: Uses, focus: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The windows to train on, in order, and those held out."""
        tiles = Windows.tiling(uses, self.window, self.one_stream)
        others = rng.permutation(np.flatnonzero(~tiles.holding(focus)))
        held_out = others[: min(HELD_OUT_WINDOWS, len(others) // 10)]
        if len(held_out) == 0:
            raise LexsenseError("The corpus needs ten windows of known words, none a focus word.")
        if self.tokens == 0:
            return tiles.rows(held_out[:0]), tiles.rows(held_out)
        training = tiles.without(held_out, self.stride or self.window)
        has_focus = training.holding(focus)
        pool = np.append(np.flatnonzero(has_focus), rng.permutation(np.flatnonzero(~has_focus)))
        rounds = np.tile(pool, -(-self.tokens // training.lengths.sum()))
        enough = training.lengths[rounds].cumsum().searchsorted(self.tokens) + 1
        chosen = rounds[: max(has_focus.sum(), enough)]
        epochs = np.split(chosen, range(len(pool), len(chosen), len(pool)))
        order = np.concatenate([rng.permutation(epoch) for epoch in epochs])
        return training.rows(order), tiles.rows(held_out)

    def _clip(self, gradients: list[Tensor]) -> None:
        scale = (CLIP / nn.utils.get_total_norm(gradients)).clamp_max(1)
        for gradient in gradients:
            gradient.clamp_(-CLIP, CLIP) if self.clip_by_value else gradient.mul_(scale)

    @torch.no_grad()
    def _settle_norms(self, network: HAGCNM) -> None:
        """Give batch normalisation real statistics, so that the untrained network can be scored."""
        norms = [module for module in network.modules() if isinstance(module, nn.BatchNorm1d)]
        for norm in norms:
            norm.momentum = 1.0
        largest = max(batched(self.held_out_, HELD_OUT_WINDOWS), key=Tensor.numel)
        network(largest.to(network.base.device).long())
        for norm in norms:
            norm.momentum = 0.1

    def _record(self, network: HAGCNM, tokens: int, losses: list[float]) -> None:
        training = float(np.mean(losses)) if losses else np.nan
        held_out = mean_loss(network, self.held_out_)
        self.history_.append({"tokens": tokens, "training": training, "held_out": held_out})
        losses.clear()


@torch.no_grad()
def mean_loss(network: HAGCNM, windows: np.ndarray) -> float:
    """The loss without dropout; its exponential is the paper's perplexity."""
    was_training = network.training
    batches = [batch.to(network.base.device).long() for batch in batched(windows, 64)]
    network.eval()
    total = sum(network.loss(b, phase).item() * b.numel() for phase, b in enumerate(batches))
    network.train(was_training)
    return total / sum(map(Tensor.numel, batches))
