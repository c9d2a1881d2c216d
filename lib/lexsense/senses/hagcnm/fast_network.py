"""The same outputs and gradients as `HAGCNM`, for less work. The plain class is its oracle."""

import functools

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, glu, pad

from lexsense.senses.hagcnm.network import HAGCNM, GatedConvolution

_POINTS = (0, 1, -1, 2, -2, 0.5, -0.5)


@functools.cache
def _winograd(length: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Matrices with which a convolution is `collect @ ((spread @ x) * (taps @ kernel))`.

    A tile of outputs is a product of two polynomials. Found from its values at eight points, it
    takes eight multiplications, where four outputs of five taps take twenty (Lavin and Gray 2016).
    """
    size = len(_POINTS) + 1
    tile = size - width + 1

    def values(degree: int) -> np.ndarray:  # the last point is infinity
        return np.vstack([np.vander(_POINTS, degree, increasing=True), np.eye(degree)[-1]])

    starts = range(0, length, tile)
    spread = np.zeros((size, len(starts), length + size + width))
    collect = np.zeros((length + tile, size, len(starts)))
    for index, start in enumerate(starts):
        spread[:, index, start : start + size] = np.linalg.inv(values(size)).T
        collect[start : start + tile, :, index] = values(tile).T
    spread = spread[:, :, width // 2 : width // 2 + length]
    return spread.reshape(-1, length), values(width), collect[:length].reshape(length, -1)


def convolve(layer: GatedConvolution, x: Tensor) -> Tensor:
    """`layer`'s convolution alone, with the length first. (length, B, d) → (length, B, 2d)"""
    kernel = layer.convolution.weight
    (length, batch, dim), width = x.shape, kernel.shape[2]
    if not 1 < width <= 5:
        patches = pad(x, (0, 0, 0, 0, width // 2, width // 2)).unfold(0, width, 1)
        return patches.flatten(2) @ kernel.flatten(1).T
    spread, taps, collect = (x.new_tensor(matrix) for matrix in _winograd(length, width))
    inputs = (spread @ x.flatten(1)).view(len(taps), -1, dim)
    kernels = (taps @ kernel.view(-1, width).T).view(len(taps), -1, dim)
    products = torch.bmm(inputs, kernels.mT)
    return (collect @ products.view(len(spread), -1)).view(length, batch, -1)


def _scale_and_shift(
    norm: nn.BatchNorm1d, mean: Tensor, variance: Tensor, size: int
) -> tuple[Tensor, Tensor]:
    """What `norm` does to a batch of `size` values with these statistics."""
    assert norm.running_mean is not None and norm.running_var is not None and norm.momentum
    if norm.training:
        norm.running_mean.lerp_(mean.detach(), norm.momentum)
        norm.running_var.lerp_(variance.detach() * size / (size - 1), norm.momentum)
    else:
        mean, variance = norm.running_mean, norm.running_var
    scale = norm.weight * torch.rsqrt(variance + norm.eps)
    return scale, norm.bias - mean * scale


class FastHAGCNM(HAGCNM):
    def composites(self, ids: Tensor) -> Tensor:
        words, where, uses = ids.unique(return_inverse=True, return_counts=True)
        senses = self.senses(words)
        Y = self._convolved_senses(senses, uses)
        Y = embedding(where, Y.transpose(0, 1).flatten(1)).view(len(ids), -1, Y.shape[-1])
        weights = self.sense_weights(self._pooled(Y, senses.shape[1]).view(*ids.shape, -1))
        senses = embedding(where, senses.flatten(1)).view(*weights.shape, -1)
        return (weights.unsqueeze(-1) * senses).sum(dim=2)

    def _convolved_senses(self, senses: Tensor, uses: Tensor) -> Tensor:
        """Once for each distinct word, which counts in the statistics as often as it is used."""
        AB = convolve(self.sense_convolution, senses.transpose(0, 1).contiguous())
        size = len(AB) * int(uses.sum())
        share, rows = uses.to(AB.dtype).repeat(len(AB)) / size, AB.flatten(0, 1)
        mean = share @ rows
        variance = share @ rows.square() - mean.square()
        scale, shift = _scale_and_shift(self.sense_convolution.norm, mean, variance, size)
        gated = glu(torch.addcmul(shift, AB, scale))
        return senses.transpose(0, 1) + gated if self.reading.residual else gated

    def _pooled(self, Y: Tensor, n_senses: int) -> Tensor:
        """Normalising keeps or reverses the order of the entries, so pool first."""
        a0 = Y @ self.dropout(Y).mT  # transposed, so that a column is contiguous
        flat = a0.view(-1)
        mean = flat.mean()
        variance = flat @ flat / len(flat) - mean.square()
        scale, shift = _scale_and_shift(self.sense_norm, mean[None], variance[None], len(flat))
        group = torch.arange(Y.shape[1], device=Y.device)
        group = group if self.reading.own_senses else group // n_senses
        barred = torch.where(group[:, None] == group, -torch.inf, 0.0)
        best = torch.addcmul(barred, a0.detach(), scale.detach().sign()).max(dim=2, keepdim=True)
        return a0.gather(2, best.indices) * scale + shift

    def convolved_context(self, composites: Tensor) -> Tensor:
        x = composites.transpose(0, 1).contiguous()
        for layer in self.context_convolutions:
            assert isinstance(layer, GatedConvolution)
            gated = glu(layer.norm(convolve(layer, x).flatten(0, 1))).view(x.shape)
            x = x + gated if layer.residual else gated
        return x.transpose(0, 1)
