"""The two promises: a release's programs keep working, and its files keep opening.

Run with a release's library on PYTHONPATH, this file writes that release's fixtures:
python test_release.py FOLDER
"""

import dataclasses
import inspect
import json
import lzma
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import lexsense as ls
from lexsense.cli import build_parser

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASE = FIXTURES / "9fcbd62"
DOCUMENTS = ["pear juice apple plum", "chip code apple disk", "plum pear", "disk chip"]
# Readers have copied these lines from the chapters.
SHOWN = [
    "from lexsense.counts import keep_probability",
    "from lexsense.uses import Uses",
    "from lexsense.objective import constraint_matrix",
    "from lexsense.wordnet import PAPER_RELATIONS, RELATIONS",
    "from lexsense import exact, scalable; exact.solve_exact, scalable.emf_gradient",
    "from lexsense.exact import ExactObjective",
    "from lexsense.hagcnm import GatedConvolution",
    "from lexsense.vectors import unit",
    "from lexsense.directions import GAMMA, HOLD",
    "import lexsense.counts; lexsense.counts.keep_probability",
    "from lexsense.cli import main",
]


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in found]


def members(value):
    """Each public member that lexsense defines, with its parameters if it is a method."""
    own = [base for base in value.__mro__ if base.__module__.startswith("lexsense")]
    names = {name for base in own for name in vars(base) if not name.startswith("_")}
    names |= (
        {f.name for f in dataclasses.fields(value)} if dataclasses.is_dataclass(value) else set()
    )
    found = {name: getattr(value, name, None) for name in sorted(names)}
    return {name: parameters(m) if callable(m) else [] for name, m in found.items()}


def callables():
    found = {}
    for name in ls.__all__:
        value = getattr(ls, name)
        found[name] = [] if value is ls.LexsenseError else parameters(value)
        if inspect.isclass(value):
            found |= {f"{name}.{member}": taken for member, taken in members(value).items()}
    return found


def flags():
    commands = next(a for a in build_parser()._actions if a.dest == "command").choices
    found = {}
    for command, parser in commands.items():
        positional = [action for action in parser._actions if not action.option_strings]
        for action in parser._actions:
            for flag in action.option_strings or [positional.index(action)]:
                found[f"{command} {flag}"] = {
                    "form": [type(action).__name__, action.nargs, action.default],
                    "required": action.required,
                    "choices": list(action.choices or ()),
                }
    return found


def trained():
    """One of everything that a user could have pickled."""
    rng, topics = np.random.default_rng(0), [text.split() for text in DOCUMENTS[:2]]
    corpus = ls.Corpus(" ".join(rng.choice(topics[line % 2], 5)) for line in range(200))
    counts = ls.count_pairs(corpus, min_count=1)
    kbemf = ls.KbEMF(dim=4).fit(counts)
    vectors, shared = kbemf.vectors_, {"focus": ["apple"], "n_senses": 2}
    objects = {"counts": counts, "kbemf": kbemf, "vectors": vectors}
    objects["score"] = ls.score_pairs(vectors, [("pear", "plum", 9), ("pear", "disk", 1)])
    features = {"words": ls.DocumentVectors(vectors)}
    features["tokens"] = TfidfVectorizer(analyzer=ls.tokenize)
    for name, estimator in {
        "mixture": ls.MixtureSenses(steps=8, **shared),
        "named": ls.NamedSenses(steps=8, **shared),
        "paper": ls.PaperSenses(tokens=500, **shared),
    }.items():
        objects[name] = estimator.fit(corpus, vectors)
        objects[f"{name} model"] = estimator.model_
        features[name] = ls.DocumentVectors(estimator.model_)
    for name, step in features.items():
        pipeline = make_pipeline(step, LogisticRegression())
        objects[f"{name} pipeline"] = pipeline.fit(DOCUMENTS, [0, 1, 0, 1])
    return objects, corpus


def attributes(objects, corpus):
    ours = {name: o for name, o in (objects | {"corpus": corpus}).items() if "pipeline" not in name}
    names = {name: getattr(o, "_fields", None) or vars(o) for name, o in ours.items()}
    return sorted([name, a] for name, found in names.items() for a in found if a[0] != "_")


def answers(objects):
    found = {n: o.predict_proba(DOCUMENTS).tolist() for n, o in objects.items() if "pipeline" in n}
    for name in ("mixture model", "named model", "paper model"):
        found[name] = objects[name].predict_proba([("apple", DOCUMENTS[0])]).tolist()
        found[f"{name} shares"] = objects[name].shares("apple").tolist()
    return found


@pytest.fixture(scope="module")
def released():
    return json.loads((RELEASE / "surface.json").read_text())


def test_every_released_call_still_binds_to_the_same_parameters(released):
    now = callables()
    for name, before in released["callables"].items():
        positional = [
            [p[0] for p in each if p[1] != "KEYWORD_ONLY"] for each in (before, now[name])
        ]
        assert positional[1][: len(positional[0])] == positional[0], name
        defaults = {p[0]: p[2] for p in now[name]}
        for parameter, _, default in before:
            assert default in (defaults.pop(parameter), None), (name, parameter)
        assert None not in defaults.values(), f"{name} needs a new argument"


def test_every_released_flag_is_still_read_as_it_was(released):
    now = flags()
    for name, before in released["flags"].items():
        assert now[name]["form"] == before["form"], name
        assert set(now[name]["choices"]) >= set(before["choices"]), name
    commands = {name.split()[0] for name in released["flags"]}
    needed = {
        name for name, flag in now.items() if flag["required"] and name.split()[0] in commands
    }
    assert needed <= {name for name, flag in released["flags"].items() if flag["required"]}


def test_fitted_objects_keep_their_public_attributes(released):
    objects, corpus = trained()
    objects["corpus"] = corpus
    assert [(name, a) for name, a in released["attributes"] if not hasattr(objects[name], a)] == []


def in_a_new_process(code, *arguments):
    """Modules that other tests have loaded would hide a missing one."""
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_imports_that_the_chapters_showed_still_work():
    in_a_new_process("\n".join(SHOWN))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_released_pickles_give_the_same_answers(released, tmp_path):
    path = RELEASE / "objects.pickle.xz"
    in_a_new_process("import lzma, pickle, sys; pickle.load(lzma.open(sys.argv[1]))", path)
    objects = pickle.loads(lzma.decompress(path.read_bytes()))
    for name, found in answers(objects).items():
        np.testing.assert_allclose(found, released["answers"][name], atol=1e-4, err_msg=name)
    for name in ("mixture model", "named model", "paper model"):
        objects[name].save(tmp_path / "model")
        again = ls.SenseModel.load(tmp_path / "model")
        assert again.neighbours("apple").equals(objects[name].neighbours("apple"))


if __name__ == "__main__":
    folder, (objects, corpus) = Path(sys.argv[1]), trained()
    surface = {"callables": callables(), "flags": flags(), "answers": answers(objects)}
    surface["attributes"] = attributes(objects, corpus)
    parts = (
        f"{json.dumps(part)}: {json.dumps(content)}".replace(']], "', ']],\n"').replace(
            "}, ", "},\n"
        )
        for part, content in surface.items()
    )
    (folder / "surface.json").write_text("{" + ",\n".join(parts) + "}\n")
    (folder / "objects.pickle.xz").write_bytes(lzma.compress(pickle.dumps(objects)))
