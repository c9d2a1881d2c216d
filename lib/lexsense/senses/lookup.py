"""Finding words in later text, under the rule that a model's own text was tokenised by."""

import itertools
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lexsense.errors import LexsenseError
from lexsense.text.corpus import Corpus
from lexsense.text.tokens import LISTS, TokenRule
from lexsense.vectors.word_vectors import WordVectors

_SETTINGS = "keep_case", "hyphens", "phrases", "forms"


def check_settings(rule: TokenRule, given: TokenRule) -> None:
    for name in _SETTINGS:
        if getattr(given, name) and getattr(given, name) != getattr(rule, name):
            raise LexsenseError(
                f"The model's text was tokenised with another setting of {name} "
                f"(--{name.replace('_', '-')}); leave it out, and the model applies its own."
            )


def conformed(corpus: Corpus, rule: TokenRule) -> Corpus:
    """The corpus as the model reads it. Where its passages end is its own affair."""
    if not isinstance(corpus, Corpus):
        raise LexsenseError("Give a Corpus first, as Corpus(texts), and then the words.")
    check_settings(rule, corpus.rule)
    warn_of_tokenizer(rule, corpus.rule.tokenizer)
    return corpus.under(replace(rule, wrapped=corpus.rule.wrapped))


def tokenizer_conflict(rule: TokenRule, given: str | None) -> str | None:
    """What is wrong with splitting text by `given`. Lists of tokens are taken on trust."""
    own = rule.tokenizer
    if own == given or LISTS in (own, given) or (own is None and not rule.mend):
        return None  # the first release did not record a tokeniser
    if own and given:  # a function may have moved from a script or a notebook to a module
        (module, _, function), (other_module, _, other) = own.partition(":"), given.partition(":")
        if "<" in function or (function == other and "__main__" in (module, other_module)):
            return None
    own, given = (name or "the default tokeniser" for name in (own, given))
    return f"The model's text was split by {own}, but this text by {given}"


def warn_of_tokenizer(rule: TokenRule, given: str | None) -> None:
    if conflict := tokenizer_conflict(rule, given):
        warnings.warn(f"{conflict}; use the same tokeniser, or give its tokens.", stacklevel=1)


def counted_row(word: str, vectors: WordVectors, rule: TokenRule, rows: Mapping[str, int]) -> int:
    """The row that `word` has in text. If the rule keeps it from matching, the error says how."""
    row = vectors.find(word)
    spelt = word.strip() if row is None else vectors.words[row]
    tokens = rule.tokens(spelt)
    if len(tokens) == 1 and tokens[0].end - tokens[0].start == len(spelt):
        if row is None or rows.get(tokens[0].word) == row:
            return rows[tokens[0].word] if tokens[0].word in rows else vectors.row(word)
        is_form = rule.normalise(spelt) in rule.forms
        fix = "ask for that" + ", or train with keep_case (--keep-case)" * (not is_form)
    elif len(tokens) < 2:
        fix = "train with a tokeniser of your own (--tokenizer)"
    elif len(replace(rule, hyphens=True, forms={}).tokens(spelt)) == 1:
        fix = "train with hyphens (--hyphens)"
    else:
        fix = "train with it among the phrases (--phrases)"
    found = ", ".join(repr(token.word) for token in tokens) or "nothing"
    raise LexsenseError(f"{spelt!r} cannot match, as the tokeniser reads it as {found}; {fix}.")


def locate(
    target: int | str, sentence: str | Sequence[str], rule: TokenRule, rows: Mapping[str, int]
) -> tuple[list[str], int | None]:
    """A sentence's tokens, and which of them is the target."""
    is_text = isinstance(sentence, str)
    if isinstance(target, str):
        words, wanted = rule.tokenize(sentence), rule.tokenize(target if is_text else [target])
        if len(wanted) > 1:
            _warn_of_split(target, wanted)
        return words, words.index(wanted[0]) if len(wanted) == 1 and wanted[0] in words else None
    rule, text = rule.reading(sentence)
    pieces = re.finditer(r"[^ ]+" if is_text else r"[^\t]*\t", text)
    if target < 0 or not (piece := next(itertools.islice(pieces, target, None), None)):
        raise LexsenseError(f"There is no token {target} in {' '.join(text[:60].split())!r}.")
    tokens = rule.tokens(text)
    inside = [n for n, t in enumerate(tokens) if t.start < piece.end() and t.end > piece.start()]
    words = [token.word for token in tokens]
    if len(inside) > 1 and rule.mend:
        whole = text[tokens[inside[0]].start : tokens[inside[-1]].end]
        if rule.normalise(whole) in rows:  # it has a vector of its own, so a part will not do
            _warn_of_split(whole, [words[n] for n in inside])
            return words, None
    return words, inside[0] if inside else None


def _warn_of_split(word: str, parts: list[str]) -> None:
    warnings.warn(
        f"{word!r} is not tagged, as the tokeniser reads it as {', '.join(map(repr, parts))}; "
        "train with hyphens (--hyphens) or phrases (--phrases).",
        stacklevel=1,
    )
