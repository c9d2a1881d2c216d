"""What the book's own text may put on a class's screen. A reader's text never comes here.

The rule goes by spelling, and errs on the side of the class: a word that is often offensive is
lost in its harmless uses too. The words that it needs are apart, in `unfit_words.txt`.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from nltk.corpus import wordnet

_LINES = Path(__file__).with_name("unfit_words.txt").read_text("utf-8").splitlines()
PATTERNS = [pattern for line in _LINES if not line.startswith("#") for pattern in line.split()]

_UNFIT_WORD = re.compile("|".join(pattern for pattern in PATTERNS if "_" not in pattern))
_UNFIT_PHRASE = re.compile(
    rf"\b(?:{'|'.join(p.replace('_', r'\W{1,3}') for p in PATTERNS if '_' in p)})\b"
)
# Letters hidden by asterisks, by a run of symbols, or by dashes after an initial.
_MASKED = re.compile(r"\*|[#@$%&] ?[#@$%&!] ?[#@$%&!]|(?<![\w'])(?:[bcdfn]|fu|sh) ?(?:--|__)")
_WORD = re.compile(r"[^\W_]+")
_SENTENCE_GAP = re.compile(r"(?<=[.!?]) |(?<=[.!?][\"')]) ")
_OFFENSIVE_DOMAINS = ("obscenity.n.02", "ethnic_slur.n.01", "disparagement.n.01")
_DEFINES_ABUSE = re.compile("obscene|offensive (?:term|name|word|slang)|derogatory|vulgar slang")


def is_fit(text: str) -> bool:
    """Whether `text` is free of obscenities, slurs and sexual terms, plain or masked."""
    text = text.lower()
    return not (
        any(map(_is_unfit_word, _WORD.findall(text)))
        or _MASKED.search(text)
        or _UNFIT_PHRASE.search(text)
    )


def fit_passages(passages: Iterable[str]) -> Iterator[str]:
    """The passages less their unfit sentences. A gap ends a passage, so no window crosses it."""
    for passage in passages:
        for fit, sentences in groupby(_SENTENCE_GAP.split(passage), is_fit):
            if fit:
                yield " ".join(sentences)


def is_fit_gloss(gloss: str) -> bool:
    """Whether a definition is fit itself, and is not that of a word's offensive meaning."""
    return is_fit(gloss) and not _DEFINES_ABUSE.search(gloss) and gloss not in _marked_glosses()


@cache
def _is_unfit_word(word: str) -> bool:
    return bool(_UNFIT_WORD.fullmatch(word))


@cache
def _marked_glosses() -> set[str]:
    domains = map(wordnet.synset, _OFFENSIVE_DOMAINS)
    return {synset.definition() for domain in domains for synset in domain.in_usage_domains()}
