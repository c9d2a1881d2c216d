"""What a token is. `TokenRule` defines it; `scanner` does the same to megabytes at a time."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import regex

from lexsense.errors import LexsenseError

type Tokenizer = Callable[[str], Iterable[str]]
type Span = tuple[int, int]

BREAK = -1  # in an array of word ids: the end of a passage, which no window crosses
MAX_WORDS = 20_000_000
MAX_TOKEN_LENGTH = 10_000
LISTS = "lists of tokens"  # the tokeniser's name, when text came already in tokens

# Sets of characters. \p{DI} is Unicode's "default ignorable": soft hyphens, joiners and the like.
LETTER = r"[[\p{L}\p{N}]--\p{DI}]"
INNER = r"[[\p{L}\p{M}\p{N}]--[\p{DI}\u20e3]]"  # U+20E3 is the key that an emoji digit sits on
INVISIBLE = r"[\p{DI}--\u200b]"  # a zero-width space does part words
SMALL = r"[\p{Ll}\p{Mn}]"
UNMENDED = r"[\p{L}\p{M}\p{N}]"
HYPHENS, BLANKS, SOFT_HYPHEN = "-\u2010\u2011", " \t\r\f", "\xad"

_LINE_END = rf"[{BLANKS}]*\n[{BLANKS}]*"
_WRAP = rf"(?<={SMALL})[{HYPHENS}]{_LINE_END}(?={SMALL})|{SOFT_HYPHEN}{_LINE_END}"
# Joiners are part of the spelling in Persian and in Indic scripts, but not in Latin.
_UNSPELT = regex.compile(
    rf"(?V1){_WRAP}|{_LINE_END}|[{INVISIBLE}--[\u200c\u200d]]|(?<=\p{{Latin}})[\u200c\u200d]+"
)
_PRESENTATION_FORM = regex.compile(r"[\ufb00-\ufdf9\ufe80-\ufefc]")  # ligatures, Arabic shapes
_PLAIN_MARKS = str.maketrans("\u2010\u2011’", "--'")
_AS_SPACES = str.maketrans("\t\n\r", "   ")
_SPACING = regex.compile(rf"\s+|_|[{HYPHENS}](?:{_LINE_END})?")


class Token(NamedTuple):
    word: str
    start: int
    end: int


@dataclass(frozen=True, kw_only=True)
class TokenRule:
    """How text becomes tokens. By default they are the runs of letters and digits, in lower case.

    `keep_case` tells Bank from bank, and `hyphens` keeps covid-19 whole. Each of `phrases` is one
    token, in any letter case. `forms` counts a form as its word, as in {"mice": "mouse"}. With
    `wrapped`, a passage runs on to the next empty line, and a word broken at a line's end is
    joined. `mend=False` is the first release's rule, under which soft hyphens and ligatures make
    other words. A `Corpus` fills in `tokenizer`, the name of any function that split its text.
    """

    keep_case: bool = False
    hyphens: bool = False
    phrases: Sequence[str] = ()
    forms: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    wrapped: bool = False
    mend: bool = True
    tokenizer: str | None = None

    def __post_init__(self) -> None:
        typed = [self.phrases] if isinstance(self.phrases, str) else self.phrases
        try:
            phrases = {" ".join(normalise(phrase).replace("_", " ").split()) for phrase in typed}
            forms = {self.normalise(a): self.normalise(b) for a, b in self.forms.items()}
        except (AttributeError, TypeError):
            raise LexsenseError(
                "phrases must be a list of strings, and forms a dict such as {'mice': 'mouse'}."
            ) from None
        object.__setattr__(self, "phrases", tuple(sorted(phrases - {""})))
        object.__setattr__(self, "forms", forms)

    def tokenize(self, text: str | Iterable[str]) -> list[str]:
        """The tokens of a string, or of what another tokeniser made of one."""
        rule, text = self.reading(text)
        if rule.phrases:
            return [token.word for token in rule.tokens(text)]
        words = map(rule.normalise, rule.pattern.findall(text))
        return [rule.forms.get(word, word) for word in words]

    def reading(self, text: str | Iterable[str]) -> tuple[Self, str]:
        """A rule and a string for `tokens`, from either a string or a list of tokens."""
        if isinstance(text, str):
            return self if self.tokenizer is None else self._twin, text
        return self._twin if self.tokenizer is None else self, separated(text)

    def tokens(self, text: str) -> list[Token]:
        """First words, then phrases, longest first from the left, and last of all forms."""
        spans, found, at = [word.span() for word in self.pattern.finditer(text)], [], 0
        while at < len(spans):
            size, word = self.longest(text, spans[at : at + self.phrase_length])
            found.append(Token(self.forms.get(word, word), spans[at][0], spans[at + size - 1][1]))
            at += size
        return found

    def normalise(self, word: str) -> str:
        """A word as it is counted, from the word as it was written."""
        if word.isascii() and "\n" not in word:
            return word if self.keep_case else word.lower()
        mend = self.mend and self.tokenizer is None
        if mend:
            word = _UNSPELT.sub("", word).translate(_PLAIN_MARKS)
            word = _PRESENTATION_FORM.sub(lambda c: unicodedata.normalize("NFKC", c[0]), word)
        if not self.keep_case:  # İ would leave its dot behind, as a mark
            word = word.lower().replace("i\u0307", "i") if mend else word.lower()
        return unicodedata.normalize("NFC", word)

    def rows(self, words: Sequence[str]) -> dict[str, int]:
        """Where each token is among `words`, in which a phrase may be spelt human_rights."""

        def spelling(word: str) -> str:
            spaced = self.normalise(word.replace("_", " ")) if "_" in word else ""
            return spaced if spaced.lower() in phrases else self.normalise(word)

        phrases = set(self.phrases)
        return normalised_rows(words, spelling) | dict(zip(words, range(len(words))))

    def longest(self, text: str, spans: Sequence[Span]) -> tuple[int, str]:
        """The longest phrase that opens these words, or else the first: its size and spelling."""
        words = [self.normalise(text[slice(*spans[0])])]
        if len(spans) == 1:
            return 1, words[0]
        found, key = (1, words[0]), [normalise(words[0])]
        for (_, after), (start, end) in zip(spans, spans[1:]):
            words.append(self.normalise(text[start:end]))
            key += [self._gap(text[after:start]), normalise(words[-1])]
            if (gaps := self._phrase_gaps.get(tuple(key))) is None:
                break
            if gaps:
                found = len(words), "".join(word + gap for word, gap in zip(words, [*gaps, ""]))
        return found

    @cached_property
    def pattern(self) -> regex.Pattern:
        """One word, as it was written."""
        if self.tokenizer is not None:
            return regex.compile(r"[^\t\n]+")
        bridges = [f"{INVISIBLE}+"] * self.mend + [f"[{HYPHENS}]"] * self.hyphens
        if self.mend and self.wrapped:
            bridges += [_WRAP] + [f"[{HYPHENS}]{_LINE_END}"] * self.hyphens
        first, inner = (LETTER, INNER) if self.mend else (UNMENDED, UNMENDED)
        rest = f"(?:(?:{'|'.join(bridges)}){inner}++)*" if bridges else ""
        return regex.compile(f"(?V1){first}{inner}*+{rest}")

    @property
    def line_ends(self) -> int:
        """So many, with no word between, end a passage."""
        return 2 if self.wrapped else 1

    @cached_property
    def phrase_length(self) -> int:
        return max(map(len, self._phrase_gaps), default=0) // 2 + 1

    @cached_property
    def phrase_pairs(self) -> set[tuple[str, str]]:
        """The words that stand side by side in some phrase."""
        return {(key[-3], key[-1]) for key in self._phrase_gaps}

    @cached_property
    def _phrase_gaps(self) -> dict[tuple[str, ...], list[str]]:
        """From (word, gap, word, …) to a phrase's gaps as typed; to [] if one only starts so."""
        found: dict[tuple[str, ...], list[str]] = {}
        word = self.pattern if self.tokenizer is None else regex.compile(r"\S+")
        for phrase in self.phrases:
            words, gaps = word.findall(phrase), word.split(phrase)[1:-1]
            key = tuple(words[:1])
            for gap, later in zip(gaps, words[1:]):
                found.setdefault(key := (*key, self._gap(gap), later), [])
            if gaps:
                found[key] = gaps
        return found

    def _gap(self, between: str) -> str:
        """Spaces and a hyphen are alike inside a phrase. Any other mark must be the phrase's."""
        if between.count("\n") >= self.line_ends:
            return "\n"
        if _SPACING.fullmatch(between):
            return " "
        return regex.sub(r"\s+", " ", between.translate(_PLAIN_MARKS))

    @cached_property
    def _twin(self) -> Self:
        return replace(self, tokenizer=LISTS if self.tokenizer is None else None)


def normalise(word: str) -> str:
    return _DEFAULT.normalise(word)


_DEFAULT, FIRST_RULE = TokenRule(), TokenRule(mend=False)


def tokenize(text: str) -> list[str]:
    """The runs of letters and digits in `text`, in lower case."""
    return _DEFAULT.tokenize(text)


def normalised_rows(
    words: Sequence[str], spell: Callable[[str], str] = normalise
) -> dict[str, int]:
    """Where each word, as a corpus spells it, is among `words`: "may" if it can, or else "May"."""
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        if (spelling := spell(word)) == word or spelling not in rows:
            rows[spelling] = row
    return rows


def separated(tokens: Iterable[str]) -> str:
    """Another tokeniser's tokens as one string. A tab follows each, and one inside is a space."""
    if isinstance(tokens, str):
        raise LexsenseError("The tokeniser must return a list of tokens, not one string.")
    try:
        return "\t".join([*(str.translate(token, _AS_SPACES).strip() for token in tokens), ""])
    except TypeError:
        raise LexsenseError("A document must be a string, or a list of strings.") from None


def tokenizer_name(tokenizer: Tokenizer) -> str:
    """MODULE:FUNCTION, the same from one run to the next."""
    named = getattr(tokenizer, "func", tokenizer)  # of a functools.partial
    named = named if hasattr(named, "__qualname__") else type(named)
    module = getattr(named, "__module__", None) or "builtins"
    is_exported = getattr(sys.modules.get(module), named.__name__, None) == named  # as jieba:lcut
    return f"{module}:{named.__name__ if is_exported else named.__qualname__}"
