"""The paper's optimiser, touching only the offsets that a batch uses."""

import numpy as np
import torch
from torch import Tensor, nn

MOMENTUM = 0.99


class LazyNesterov:
    """torch's SGD(nesterov=True) for a table with sparse gradients, with the same result.

    A row without a gradient still coasts on its momentum. That is a geometric series, so the row
    is left alone and moved the whole way by `catch_up` before it is next read.
    """

    def __init__(self, table: nn.Parameter, rate: float) -> None:
        self.table, self.rate = table, np.array(rate, float)  # an array, for checkpoints to refill
        self.velocity = torch.zeros_like(table)
        self.clock = torch.tensor(0, device=table.device)
        self.seen = torch.zeros(len(table), dtype=torch.long, device=table.device)

    @torch.no_grad()
    def catch_up(self, rows: Tensor | None = None) -> None:
        """Bring distinct `rows`, or all rows, up to date."""
        rows = torch.arange(len(self.table), device=self.table.device) if rows is None else rows
        left = (MOMENTUM ** (self.clock - self.seen[rows]).to(self.table.dtype))[:, None]
        left = torch.where(left < 1e-12, 0, left)  # denormal numbers are slow
        velocity = self.velocity.index_select(0, rows)
        coasted = (1 - left) * (-self.rate.item() * MOMENTUM**2 / (1 - MOMENTUM))
        self.table.index_add_(0, rows, velocity * coasted)
        self.velocity.index_copy_(0, rows, velocity.mul_(left))
        self.seen[rows] = self.clock

    def set_rate(self, rate: float) -> None:
        if rate != self.rate:
            self.catch_up()
            self.rate[...] = rate

    @torch.no_grad()
    def step(self, rows: Tensor, gradient: Tensor) -> None:
        velocity = gradient.add(self.velocity.index_select(0, rows), alpha=MOMENTUM)
        self.velocity.index_copy_(0, rows, velocity)
        direction = gradient.add(velocity, alpha=MOMENTUM)
        self.table.index_add_(0, rows, direction, alpha=-self.rate.item())
        self.clock += 1
        self.seen[rows] = self.clock
