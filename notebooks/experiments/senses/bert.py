"""Why not BERT? k-means on DistilBERT's vectors for each use. Needs the `bert` extra."""

import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from experiments.senses.sense_scores import SEEDS, cluster_scores
from lexsense.vectors.word_vectors import unit
from research.datasets import coarsewsd
from research.records import run_grid

MODEL = "distilbert/distilbert-base-uncased"


@cache
def features() -> tuple[dict, float]:
    """The last layer at the word's first piece, and the CPU seconds that all sentences took."""
    from transformers import AutoModel, AutoTokenizer

    tokenizer, network = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)

    @torch.inference_mode()
    def embed(_: str, uses: list[coarsewsd.Use]) -> np.ndarray:
        vectors = np.empty((len(uses), network.config.dim), np.float32)
        by_length = np.argsort([len(sentence) for _, sentence in uses])
        for rows in np.array_split(by_length, len(uses) // 16 + 1):
            words = [uses[row][1].split(" ") for row in rows]
            batch = tokenizer(
                words, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
            )
            spans = [batch.word_to_tokens(i, uses[row][0]) for i, row in enumerate(rows)]
            places = [span.start if span else 0 for span in spans]  # cut off: the sentence's vector
            states = network(batch["input_ids"], batch["attention_mask"]).last_hidden_state
            vectors[rows] = states[range(len(rows)), places].numpy()
        return unit(vectors)

    started = time.process_time()
    return coarsewsd.features(embed), time.process_time() - started


def measure(seed: int) -> pd.DataFrame:
    vectors, seconds = features()
    return cluster_scores(vectors, seed).assign(cpu_seconds=seconds)


def main(folder: Path) -> None:
    run_grid("bert_test", measure, [{"seed": seed} for seed in SEEDS], {"model": MODEL}, folder)
