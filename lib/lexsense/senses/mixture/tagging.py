"""`SenseMixture.sense_probabilities`, compiled, for tagging a whole corpus on the processor."""

from typing import Any

import numpy as np
import torch

from lexsense.senses.network import Tagger
from lexsense.support.compiling import kernel
from lexsense.support.simd import exp, prefetch
from lexsense.text.occurrences import PAD, contexts
from lexsense.vectors.word_vectors import unit


@torch.no_grad()
def compiled_tagger(network: Any, words: np.ndarray, reach: int) -> Tagger:
    base, rarity, prior = network.base.numpy(), network.rarity.numpy(), network.prior.numpy()
    senses = unit(network.senses(torch.as_tensor(words)).numpy())
    n_senses = network.n_senses  # padded with copies, which change no maximum
    senses = np.pad(senses, [(0, 0), (0, -n_senses % 4), (0, 0)], "edge")
    slots = np.zeros(len(base), np.int64)
    slots[words] = range(len(words))
    taps = torch.tensordot(network.base, network.convolution.weight.permute(1, 2, 0), 1).numpy()
    gate = taps, network.convolution.bias.numpy()
    weights = rarity, network.closeness.numpy(), np.float32(network.RELEVANCE)
    skipped, temperature = rarity == 0, np.float32(network.CHOICE_TEMPERATURE)
    has_choice = network.live().sum(axis=1) > 1

    def tag(ids: np.ndarray, positions: np.ndarray) -> np.ndarray:
        scores, open_ = prior[ids[positions]], has_choice[ids[positions]]
        windows = contexts(ids, positions[open_], reach, skipped, False)
        cosines = _cosines(windows, slots, senses, base, *gate, *weights)[:, :n_senses]
        scores[open_] += cosines / temperature
        scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        return scores / scores.sum(axis=1, keepdims=True)

    return tag


@kernel(fastmath=True)
def _cosines(
    windows: np.ndarray,
    slots: np.ndarray,
    senses: np.ndarray,
    base: np.ndarray,
    taps: np.ndarray,
    bias: np.ndarray,
    rarity: np.ndarray,
    closeness: np.ndarray,
    relevance: np.float32,
) -> np.ndarray:
    """Between each window's context and each unit sense of its middle word."""
    (_, n_senses, dim), size, middle = senses.shape, windows.shape[1], windows.shape[1] // 2
    cosines, context = np.zeros((len(windows), n_senses), np.float32), np.empty(dim, np.float32)
    dots, one = np.empty(n_senses, np.float32), np.float32(1)
    for use in range(len(windows)):
        own = slots[windows[use, middle]]
        context[:] = 0
        for place in range(size):
            word, upcoming = windows[use, place], windows[min(use + 1, len(windows) - 1), place]
            prefetch(taps, 6 * upcoming)
            for i in range(0, dim + 15, 16):
                prefetch(base, upcoming * dim + i)
            if word == PAD or place == middle:
                continue
            a, b = bias[0], bias[1]
            for tap in range(3):
                near = place + tap - 1
                if 0 <= near < size and near != middle and windows[use, near] != PAD:
                    a += taps[windows[use, near], tap, 0]
                    b += taps[windows[use, near], tap, 1]
            nearest = np.float32(-2)
            for sense in range(0, n_senses, 4):  # four senses for each reading of the word
                w = x = y = z = np.float32(0)
                for i in range(dim):
                    w += senses[own, sense, i] * base[word, i]
                    x += senses[own, sense + 1, i] * base[word, i]
                    y += senses[own, sense + 2, i] * base[word, i]
                    z += senses[own, sense + 3, i] * base[word, i]
                dots[sense], dots[sense + 1], dots[sense + 2], dots[sense + 3] = w, x, y, z
                nearest = max(nearest, w, x, y, z)
            attention = exp(a / (one + exp(-b)) + relevance * nearest)
            weight = rarity[word] * closeness[place] * attention
            for sense in range(n_senses):
                cosines[use, sense] += weight * dots[sense]
            for i in range(dim):
                context[i] += weight * base[word, i]
        length = np.float32(0)
        for i in range(dim):
            length += context[i] * context[i]
        for sense in range(n_senses):
            cosines[use, sense] /= max(np.sqrt(length), np.float32(1e-20))
    return cosines
