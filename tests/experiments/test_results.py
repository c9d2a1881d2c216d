"""`make results` and `make figures`, from a made-up data folder at the smallest size."""

import lzma
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy import sparse

from book.results import gallery, paper_tables
from experiments.papers import perplexity
from lexsense import HAGCNM
from lexsense.vectors.word_vectors import unit
from research import verdicts
from research.datasets import word_benchmarks
from research.methods import constraints, word_baselines
from research.records import DATA, load, load_runs, read_notes
from research.settings import ROOT

PAPERS = "baselines gamma relations kbemf_loss senses apple sweeps ablations perplexity"
PAPERS += " scorecard_kbemf scorecard_hagcnm constraint"


def python(*arguments, **variables):
    env = os.environ | {f"LEXSENSE_{name}": str(value) for name, value in variables.items()}
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT / "notebooks", env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Lines that each repeat one benchmark item, so that there is something to learn."""
    folder, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)
    rated = word_benchmarks.pairs("WS353")[:60] + word_benchmarks.pairs("SimLex")[::8]
    groups = [[a, b] for a, b, _ in rated] + word_benchmarks.questions()[::400][
        [*"abcd"]
    ].values.tolist()
    groups += [["apple", "pineapple", "banana", "fruit"], ["apple", "mac", "iphone", "computer"]]
    groups += [["car", "wheel", "window"]]

    def text(repeats):
        return "".join(" ".join(rng.choice(group, 12)) + "\n" for group in groups * repeats)

    for name in ("enwiki", "wordsim", "ptb"):
        (folder / name).mkdir()
    for part in ("AA", "AB", "AC", "AD"):
        (folder / f"enwiki/enwiki-2015-{part}.txt.xz").write_bytes(lzma.compress(text(6).encode()))
    for split in ("train", "valid", "test"):
        (folder / f"ptb/ptb.{split}.txt").write_text(text(4 if split == "train" else 1))
    for start, name in enumerate(filter(None, word_benchmarks.PAIR_SETS.values())):
        rows = [f"{a}\t{b}\t{rating}\n" for a, b, rating in rated[start::6]]
        (folder / name).write_text("".join(rows) + "unheard\tof\t1\n")
    return folder


@pytest.fixture(scope="module")
def results(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures") / "data"
    done = python("experiments", *PAPERS.split(), "--output", folder, DATA=data, SIZE="small")
    assert done.returncode == 0, done.stderr
    return folder


def test_the_recorded_tables_are_the_ones_that_the_code_makes(results):
    for path in results.iterdir():
        made, recorded = load(path.stem, results), load(path.stem)
        assert list(made.columns) == list(recorded.columns), path.name
        assert len(made) == len(recorded) or path.stem.startswith("apple"), path.name
        notes = read_notes(path.stem)
        assert notes["seeds"] and notes["versions"] and notes["scale"]["dim"] == 100
        assert all(len(text["sha256"]) == 64 for text in notes["texts"].values())


def test_every_claim_is_judged_and_the_mathematics_holds(results):
    found = paper_tables.scorecard(results)["verdict"]
    assert list(found.index) == list(verdicts.CLAIMS)
    assert set(found[["K1", "K2", "K3"]]) == {verdicts.HOLDS}


def test_a_gain_is_the_difference_of_two_scores(results):
    table = (
        paper_tables.sense_runs(results).query("benchmark == 'MC'").set_index(["column", "entry"])
    )
    gains = table.loc["paper's MWE", "score"] - table.loc["base", "score"]
    assert gains.to_dict() == pytest.approx(
        table.loc["paper's MWE", "over_base"].to_dict(), abs=0.01
    )
    assert gains.abs().max() > 0.1 and set(table["covered"]) == {
        round(1 - 1 / table["items"].max(), 3)
    }


def test_a_second_run_trains_nothing_and_gives_the_same_table(results, data, tmp_path):
    python("experiments", "sweeps", "--output", tmp_path, DATA=data, SIZE="small")
    assert load_runs("sweeps", tmp_path).equals(load_runs("sweeps", results))  # timings and all


def test_without_the_data_folder_the_message_says_what_to_do(tmp_path):
    done = python("experiments", "gamma", "--output", tmp_path)
    assert "Set LEXSENSE_DATA" in done.stderr and "Traceback" not in done.stderr


def test_figures_come_out_the_same_twice_and_the_index_is_current(tmp_path):
    drawn = []
    for name in ("first", "second"):
        shutil.copytree(DATA, tmp_path / name / "data")
        assert python("book.figures", "--folder", tmp_path / name).returncode == 0
        drawn.append({file.name: file.read_bytes() for file in (tmp_path / name).glob("*.*")})
    assert drawn[0] == drawn[1] and len(drawn[0]) == 2 * len(gallery.FIGURES) + 2
    assert set(drawn[0]) == {file.name for file in DATA.parent.glob("*.*")}
    assert drawn[0]["README.md"] == (DATA.parent / "README.md").read_bytes()


def test_the_readme_gives_the_tally():
    assert verdicts.tally(verdicts.recorded()) in " ".join((ROOT / "README.md").read_text().split())


def test_retrofitting_reaches_the_fixed_point_of_faruquis_update():
    rng = np.random.default_rng(0)
    start, S = unit(rng.normal(size=(12, 4))), np.triu(rng.random((12, 12)) < 0.25, 1)
    S[0] = False
    S, expected = S | S.T, start.copy()
    for word in list(np.flatnonzero(S.any(axis=1))) * 30:  # in place, as his program does
        near = np.flatnonzero(S[word])
        expected[word] = (len(near) * start[word] + expected[near].sum(axis=0)) / (2 * len(near))
    assert constraints.retrofit(3 * start, sparse.csr_array(S * 1.0)) == pytest.approx(
        expected, abs=2e-3
    )


def test_shifted_ppmi_matches_its_formula(counts):
    X = counts.matrix.toarray().astype(float)
    context = X.sum(axis=0) ** 0.75 / (X.sum(axis=0) ** 0.75).sum()
    with np.errstate(divide="ignore"):
        expected = np.maximum(0, np.log(X / X.sum(axis=1, keepdims=True) / context) - np.log(5))
    assert expected.any()
    assert word_baselines.shifted_ppmi(counts.matrix).toarray() == pytest.approx(expected, abs=1e-5)


def test_the_perplexity_baselines_are_scored_as_the_network_is():
    vectors, ids = np.random.default_rng(0).normal(size=(9, 4)), np.array([[1, 5, 1, 7, 2]])
    others = [np.delete(vectors[ids[0]], place, axis=0).mean(axis=0) for place in range(5)]
    similarity = perplexity.similarities(vectors[ids], "averaged")
    assert similarity[0] == pytest.approx(others @ vectors[ids[0]].T)
    network = HAGCNM(torch.zeros(9, 4))
    network.forward = lambda *_: torch.tensor(similarity)
    expected = network.loss(torch.tensor(ids)).item()
    assert perplexity.window_losses(similarity, ids).item() == pytest.approx(expected)
