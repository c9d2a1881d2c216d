"""The one pass over a corpus's text, which numbers its words and counts them."""

import functools
import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import regex

from lexsense.errors import LexsenseError
from lexsense.support.resources import mapped_ahead
from lexsense.text import repeats
from lexsense.text.blocks import Block, Spool, merged
from lexsense.text.documents import Piece
from lexsense.text.readers import unescaped
from lexsense.text.scanner import Scan, scan
from lexsense.text.tokens import BREAK, MAX_WORDS, Tokenizer, TokenRule, separated

# Runs too long to be one word, in the scripts that put no space between words.
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー]{7,}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20,}"
)


class Indexer:
    """After `read`, `spool` has the text, and word w has the id `ids[w]` and `totals[id]` uses."""

    def __init__(self, rule: TokenRule, tokenizer: Tokenizer | None, drop_repeats: bool) -> None:
        self.rule, self.tokenizer, self.drop_repeats = rule, tokenizer, drop_repeats
        self.spool, self.totals = Spool(), np.zeros(0, np.int64)
        self.ids: dict[str, int] = defaultdict(itertools.count().__next__)
        self.digest = hashlib.sha256(b"without repeats" * drop_repeats)
        self.document_starts: list[np.ndarray] = []
        self.passages: list[np.ndarray] = []
        self._id_of = functools.cache(functools.partial(_word_id, rule, self.ids))

    def read(self, pieces: Iterable[Piece], threads: int | None) -> None:
        rule, seen = self.rule, set[int]()
        blocks = merged(map(self._prepared, pieces), rule)
        blocks = _spaced(blocks, rule) if rule.tokenizer is None else blocks
        for block, found in mapped_ahead(lambda b: (b, scan(b.text, rule)), blocks, threads):
            ids, first = self._numbered(found), self.spool.starts[-1]
            if self.drop_repeats:
                block = Block(repeats.blanked(block.text, found, ids, seen), block.documents)
                ids = self._numbered(found := scan(block.text, rule))
            if len(self.totals) < len(self.ids):
                self.totals = np.pad(self.totals, (0, len(self.ids)))
            np.add.at(self.totals, ids[ids != BREAK], 1)
            offsets = np.array([at for at, _ in block.documents], np.int32)
            self.document_starts.append(first + found.starts.searchsorted(offsets))
            self.passages.append(repeats.passages(ids, first))
            self.spool.append(ids, block, found.starts[ids == BREAK])
        if not self.totals.any():
            raise LexsenseError("The corpus is empty: it holds no words, or was already read.")

    def _prepared(self, piece: Piece) -> Piece:
        """Unescaped, and split by any tokeniser. The checksum is of the source, or those tokens."""
        document, source = piece
        if document.escaped:
            piece = Piece(document, unescaped(source))
        if (split := self.tokenizer) is not None:
            source = "\n".join(line and separated(split(line)) for line in piece.text.split("\n"))
            piece = Piece(document, source)
        self.digest.update(source.encode(errors="replace"))
        return piece

    def _numbered(self, found: Scan) -> np.ndarray:
        table = np.array([*map(self._id_of, found.spellings), BREAK], np.int32)
        if len(self.ids) > MAX_WORDS:
            raise LexsenseError(f"The corpus has over {MAX_WORDS:,} distinct words, the limit.")
        return table[found.numbers]


def _word_id(rule: TokenRule, ids: dict[str, int], spelling: str) -> int:
    word = rule.normalise(spelling)
    return ids[rule.forms.get(word, word)]


def _spaced(blocks: Iterable[Block], rule: TokenRule) -> Iterator[Block]:
    """Pass the blocks on, unless much of their text has sentences where words should be."""
    letters = unspaced = 0.0
    for block in blocks:
        starts = range(0, len(block.text), max(1000, len(block.text) // 20))
        sample = " ".join(block.text[start : start + 1000] for start in starts)
        weight = len(block.text) / max(1, len(sample))
        letters += weight * sum(map(len, rule.pattern.findall(sample)))
        unspaced += weight * sum(map(len, _UNSPACED.findall(sample)))
        if unspaced > letters / 3:
            raise LexsenseError(
                "This text has no spaces between its words; give a tokeniser (--tokenizer), "
                "such as jieba:lcut for Chinese."
            )
        yield block
