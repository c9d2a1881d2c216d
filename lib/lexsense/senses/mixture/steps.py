"""Steps of Adam on `SenseMixture.loss`. `PlainSteps` is the oracle for `CompiledSteps`.

Shapes: G words, U uses of each, N places in a window, n senses a word, d dimensions.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from lexsense.senses.mixture import gradient
from lexsense.senses.mixture.network import REACH, RETIRED, SenseMixture

GATE_LEARNING_RATE, BETAS = 0.003, (0.9, 0.99)
type Penalty = Callable[[Tensor], Tensor]  # of unit senses (G, n, d)


class PlainSteps:
    """Changes `offsets` and `prior` in place, and if `gated` the network's convolution."""

    def __init__(
        self,
        network: SenseMixture,
        offsets: Tensor,
        prior: Tensor,
        rate: float,
        gated: bool,
        penalty: Penalty | None,
        rng: np.random.Generator,
    ) -> None:
        self.network, self.gated, self.penalty, self.rng = network, gated, penalty, rng
        self.trained = [own.detach().requires_grad_() for own in (offsets, prior)]
        self.trained += [*network.convolution.parameters()] * gated
        self.rates = [rate, rate, GATE_LEARNING_RATE, GATE_LEARNING_RATE]

    def gradients(self, windows: np.ndarray, rivals: Tensor) -> tuple[float, list[Tensor]]:
        """The loss of `windows` (G, U, N), and its gradient in each of `trained`."""
        network, (offsets, prior, *_) = self.network, self.trained
        ids = torch.as_tensor(windows, dtype=torch.long, device=offsets.device)
        loss = network.loss(offsets, prior, ids, rivals, self.gated)
        if self.penalty:
            senses = normalize(network.base[ids[:, 0, REACH], None] + offsets, dim=-1)
            loss = loss + self.penalty(senses)
        return loss.item(), [*torch.autograd.grad(loss, self.trained)]

    def move(self, gradients: list[Tensor], pace: float) -> None:
        """`pace` scales the learning rates."""
        for group, rate, own in zip(self._adam.param_groups, self.rates, gradients):
            group["lr"], group["params"][0].grad = pace * rate, own
        self._adam.step()
        self._adam.zero_grad()

    @cached_property
    def _adam(self) -> torch.optim.Adam:
        return torch.optim.Adam([{"params": own} for own in self.trained], betas=BETAS)


class CompiledSteps(PlainSteps):
    """The chain rule by hand, but for the gate and the penalty. Merged senses cost nothing."""

    taken = 0

    def gradients(self, windows: np.ndarray, rivals: Tensor) -> tuple[float, list[Tensor]]:
        network, (offsets, prior) = self.network, (own.data for own in self.trained[:2])
        base = network.base.numpy()  # NumPy picks rows several times as fast as PyTorch
        senses = torch.from_numpy(base[windows[:, 0, REACH], None]) + offsets
        lengths = senses.norm(dim=-1, keepdim=True).clamp_min_(1e-12)
        senses /= lengths
        live = prior.numpy() > RETIRED / 2
        scaled_rivals = network.base.index_select(0, rivals).div_(network.PREDICTION_TEMPERATURE)
        scores = torch.from_numpy(senses.numpy()[live]) @ scaled_rivals.T
        odds = scores.exp_()  # of unit vectors, so they cannot overflow
        partition, log_partition = odds.sum(dim=1), np.zeros(live.shape, np.float32)
        log_partition[live] = partition.log().numpy() - math.log(len(rivals))

        gate = torch.empty(0, 0, 0)
        if self.gated:
            gate = network.gate(torch.from_numpy(windows).flatten(0, 1).long()).view(windows.shape)
        trained = senses.numpy(), log_partition, prior.numpy(), gate.detach().numpy()
        cold = 1 / np.array([network.CHOICE_TEMPERATURE, network.PREDICTION_TEMPERATURE], "f4")
        frozen = base, network.rarity.numpy(), network.closeness.numpy(), cold
        loss, found = gradient.fit(windows, self._tosses(windows), trained, live, frozen)
        to_unit, to_log_partition = found[:2]

        odds *= (torch.from_numpy(to_log_partition[live]) / partition)[:, None]
        to_unit[live] += (odds @ scaled_rivals).numpy()
        to_senses, to_prior, to_gate = map(torch.from_numpy, (to_unit, *found[2:]))
        if self.penalty:
            penalty = self.penalty(leaf := senses.detach().requires_grad_())
            to_senses += torch.autograd.grad(penalty, leaf)[0]
            loss += penalty.item()
        to_senses.addcmul_(senses, torch.linalg.vecdot(senses, to_senses)[..., None], value=-1)
        to_offsets = to_senses.div_(lengths).add_(offsets, alpha=network.SHRINKAGE / len(offsets))
        to_convolution = torch.autograd.grad(gate, self.trained[2:], to_gate) if self.gated else ()
        return loss + network.shrinkage(offsets).item(), [to_offsets, to_prior, *to_convolution]

    def move(self, gradients: list[Tensor], pace: float) -> None:
        self.taken += 1
        for values, own, moments, rate in zip(self.trained, gradients, self._moments, self.rates):
            flat = values.data.view(-1).numpy(), own.reshape(-1).numpy()
            gradient.adam(*flat, *moments, pace * rate, *BETAS, self.taken)

    @cached_property
    def _moments(self) -> list[np.ndarray]:
        return [np.zeros((2, own.numel()), np.float32) for own in self.trained]

    def _tosses(self, windows: np.ndarray) -> np.ndarray:
        """Bit i of a use's number says which half gets place i of its window. (G, U)"""
        if not self.gated:  # on a worker, which must not draw from torch's one generator
            return self.rng.integers(2 ** windows.shape[2], size=windows.shape[:2])
        first = self.network.halves(torch.from_numpy(windows))[:, : windows.shape[1]]
        return first.numpy() @ (1 << np.arange(windows.shape[2]))
