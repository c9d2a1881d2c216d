"""What each command does: read files, call the library, print."""

import itertools
import json
import math
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import lexsense
from lexsense.benchmarks import bundled
from lexsense.errors import LexsenseError
from lexsense.files import check_writable, open_text, replacing
from lexsense.vectors import WordVectors

if TYPE_CHECKING:
    from lexsense.corpus import Corpus
    from lexsense.senses import SenseModel

_INDEXED = re.compile(r'\s*"?(\d{1,9})(?:\.0+)?"?[\s,;]\s*(.*)')


def train(args: Namespace) -> None:
    model = lexsense.KbEMF(
        dim=args.dim, gamma=args.gamma, output=args.matrix, solver=args.solver, sweeps=args.sweeps,
        **_run_settings(args),
    )  # fmt: skip
    model.check_settings()
    own_lexicon = args.lexicon.lower() != "wordnet"
    corpus = _read_corpus(args, also_read=[args.lexicon] * own_lexicon)
    words, lexicon = corpus.vocabulary(args.min_count), None
    model.check_settings(len(words))
    if args.gamma and len(words) > 1:
        lexicon = (
            lexsense.read_lexicon(args.lexicon, words)
            if own_lexicon
            else lexsense.wordnet_lexicon(words)
        )
    counts = lexsense.count_pairs(
        corpus, window=args.window, min_count=args.min_count, random_state=args.seed,
        threads=args.threads,
    )  # fmt: skip
    model.fit(counts, lexicon).vectors_.save(args.output)
    links = 0 if lexicon is None else lexicon.nnz // 2
    print(f"Wrote {args.output}: {len(words):,} words, {len(corpus):,} tokens, {links:,} links.")


def senses(args: Namespace) -> None:
    kind = lexsense.PaperSenses if args.model == "paper" else lexsense.MixtureSenses
    model = kind(
        n_senses=args.senses, focus=args.focus, min_count=args.min_count, **_run_settings(args)
    )
    if args.tokens is not None:
        if args.model != "paper":
            raise LexsenseError(
                "--tokens goes with --model paper; our model reads the whole corpus."
            )
        model.set_params(tokens=args.tokens)
    vectors = WordVectors.load(args.vectors)
    model.fit(_read_corpus(args, also_read=[args.vectors]), vectors).model_.save(args.output)
    print(f"Wrote {args.output}: {len(vectors):,} words, {args.senses} senses each.")


def neighbours(args: Namespace) -> None:
    source = _load(args.source)
    if isinstance(source, WordVectors):
        for word, cosine in source.most_similar(args.word):
            print(f"{word}\t{cosine:.3f}")
        return
    table = source.neighbours(args.word)
    if table["share"].isna().any():
        print(f"{args.word} was too rare to be given senses; it is near: {table['nearest'][0]}")
        return
    print(f"{args.word}: separation {source.separation(args.word):.2f}")
    for sense, sentences in enumerate(source.examples(args.word)):
        print(f"{args.word}{sense}  {table['share'][sense]:4.0%}  {table['nearest'][sense]}")
        for sentence in sentences:
            print("    " + "".join(c if c.isprintable() else " " for c in sentence))


def tag(args: Namespace) -> None:
    model = lexsense.SenseModel.load(args.model)
    for batch in itertools.batched(_targets(args.file, args.word), 4096):
        for row in model.predict_proba(batch):
            known = not math.isnan(row[0])
            print(*([row.argmax(), *(f"{p:.3f}" for p in row)] if known else "-"), sep="\t")


def drift(args: Namespace) -> None:
    _check_output(args.output, [args.model])
    if Path(args.output).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise LexsenseError(f"Cannot write {args.output}: end its name in .png, .svg or .pdf.")
    figure = lexsense.plot_drift(lexsense.SenseModel.load(args.model), args.word, args.landmarks)
    with replacing(args.output) as scratch:
        figure.savefig(scratch, dpi=150)
    print(f"Wrote {args.output}.")


def evaluate(args: Namespace) -> None:
    pairs, analogies = {path: path for path in args.pairs}, {args.analogies: args.analogies}
    if not args.pairs and not args.analogies:
        pairs = {name: bundled(name) for name in ("WS353", "SimLex")}
        analogies = {"analogies": bundled("analogies")}
    source = _load(args.source)
    results = [
        (name, "spearman", lexsense.score_pairs(source, lexsense.read_pairs(path)))
        for name, path in pairs.items()
    ] + [
        (name, "accuracy", lexsense.score_analogies(source, lexsense.read_analogies(path)))
        for name, path in analogies.items()
        if path
    ]
    report = {}
    for name, measure, (value, covered, total) in results:
        score = None if math.isnan(value) else round(value, 2)
        report[name] = {"measure": measure, "score": score, "covered": covered, "total": total}
        if not args.json:
            shown = "-" if score is None else score
            print(name, measure, shown, f"{covered} of {total} covered", sep="\t")
    if args.json:
        print(json.dumps(report, indent=2))


def _run_settings(args: Namespace) -> dict:
    shared = {"threads": args.threads, "device": args.device}
    return shared | {"random_state": args.seed, "verbose": sys.stderr.isatty()}


def _read_corpus(args: Namespace, also_read: list[str]) -> "Corpus":
    _check_output(args.output, [*args.corpus, *also_read])
    return lexsense.Corpus.from_files(args.corpus, wrapped=args.wrapped, threads=args.threads)


def _check_output(output: str, inputs: list[str]) -> None:
    check_writable(output)
    for path in map(Path, inputs):
        if not path.exists():
            raise LexsenseError(f"Cannot read {path}: there is no such file or folder.")
        if Path(output).resolve().is_relative_to(path.resolve()):
            raise LexsenseError(f"Cannot write {output}: it would become part of the input {path}.")


def _load(path: str) -> "WordVectors | SenseModel":
    start = b""
    if Path(path).is_file():
        with open(path, "rb") as file:
            start = file.read(4)
    return (lexsense.SenseModel if start == b"PK\3\4" else WordVectors).load(path)


def _targets(path: str, word: str | None) -> Iterator[tuple[int | str, str]]:
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if word is not None or not line.strip():
                yield word or "", line
                continue
            found = _INDEXED.match(line)
            if not found or int(found[1]) >= len([*filter(None, found[2].split(" "))]):
                raise LexsenseError(
                    f"{path}, line {number}: expected the index of a token, a tab and the "
                    "sentence (for plain sentences, use --word)."
                )
            yield int(found[1]), found[2]
