"""Why not BERT? k-means on DistilBERT's vectors for each use. Needs the `bert` extra."""

import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from lexsense.vectors.word_vectors import unit
from research.datasets import coarsewsd
from research.records import run_grid
from research.settings import SEEDS
from research.tagging import Clusters, Use

MODEL = "distilbert/distilbert-base-uncased"


class Encoder:
    """The last layer at the word's first piece. Counts the processor seconds that it takes."""

    def __init__(self) -> None:
        from transformers import AutoModel, AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self.network = AutoModel.from_pretrained(MODEL)
        self.embed, self.cpu_seconds = cache(self._embed), 0.0

    @torch.inference_mode()
    def _embed(self, uses: tuple[Use, ...]) -> np.ndarray:
        started = time.process_time()
        vectors = np.empty((len(uses), self.network.config.dim), np.float32)
        by_length = np.argsort([len(sentence) for _, sentence in uses])
        for rows in np.array_split(by_length, len(uses) // 16 + 1):
            words = [uses[row][1].split(" ") for row in rows]
            batch = self.tokenizer(
                words, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
            )
            spans = [batch.word_to_tokens(i, uses[row][0]) for i, row in enumerate(rows)]
            places = [span.start if span else 0 for span in spans]  # cut off: the sentence's vector
            states = self.network(batch["input_ids"], batch["attention_mask"]).last_hidden_state
            vectors[rows] = states[range(len(rows)), places].numpy()
        self.cpu_seconds += time.process_time() - started
        return unit(vectors)


encoder = cache(Encoder)


def measure(seed: int) -> pd.DataFrame:
    scores = coarsewsd.score(Clusters(encoder().embed, coarsewsd.uses("train"), seed=seed), "test")
    return scores.assign(cpu_seconds=encoder().cpu_seconds)


def main(folder: Path) -> None:
    run_grid("bert_test", measure, [{"seed": seed} for seed in SEEDS], {"model": MODEL}, folder)
