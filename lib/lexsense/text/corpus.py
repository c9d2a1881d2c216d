"""A corpus: text that is read once and kept on disk, as word ids."""

import hashlib
import itertools
import tempfile
import threading
import weakref
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
import regex

from lexsense.errors import LexsenseError, check_whole
from lexsense.support.files import PathLike
from lexsense.support.resources import thread_count, thread_pool
from lexsense.text import readers
from lexsense.text.readers import MAX_TOKEN_LENGTH, Tokenizer
from lexsense.text.tokens import BREAK, MAX_WORDS, WORD, index_tokens, normalise, normalised_rows

SENTENCE_REACH = 150  # characters shown on each side of a word, at most
SHORT_SENTENCE = 50  # characters; a shorter one is shown with the text around it

# Runs too long to be one word, in the scripts that put no space between words.
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー]{7,}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20,}"
)
_SENTENCE_END = regex.compile(r"(?<=\w\w\w[\"”)]?|\s)[.!?][\"”)]?\s|[。！？]")


class _Block(NamedTuple):
    start: int  # in the spool: the ids, then the text
    n_ids: int
    n_bytes: int


class Corpus:
    """Tokenised text. Each line is a passage, and no window of counts crosses its end.

    `texts` is any iterable of documents, which are all strings or all lists of tokens. It is read
    once. `tokenizer` turns a line into tokens, in place of `tokenize`. With `wrapped=True` a
    passage runs on to the next empty line, as in a plain-text book.
    """

    def __init__(
        self,
        texts: Iterable[str] | Iterable[Iterable[str]],
        *,
        tokenizer: Tokenizer | None = None,
        wrapped: bool = False,
        threads: int | None = None,
    ) -> None:
        rest = iter([texts] if isinstance(texts, str) else texts)
        first = next(rest, "")
        every: Iterator = itertools.chain([first], rest)
        is_text = isinstance(first, str)
        blocks = readers.text_blocks(every, tokenizer) if is_text else readers.token_blocks(every)
        self._read(blocks, tokenizer is not None or not is_text, wrapped, threads)

    @classmethod
    def from_files(
        cls,
        paths: PathLike | Iterable[PathLike],
        *,
        column: str | None = None,
        encoding: str = "utf-8",
        tokenizer: Tokenizer | None = None,
        wrapped: bool = False,
        threads: int | None = None,
    ) -> Self:
        """Read files and folders, compressed or not. In CSV or JSON Lines, `column` is the text."""
        files, corpus = readers.list_files(paths), cls.__new__(cls)
        blocks = (b for f in files for b in readers.file_blocks(f, column, encoding, tokenizer))
        corpus._read(blocks, tokenizer is not None, wrapped, threads)  # noqa: SLF001
        return corpus

    def __len__(self) -> int:
        return int(self.frequencies.sum())

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} tokens and {len(self.words):,} distinct words>"

    def vocabulary(self, min_count: int = 1, max_words: int | None = None) -> list[str]:
        """The words that occur at least `min_count` times, commonest first."""
        check_whole("min_count", min_count, 1)
        return self.words[: int((self.frequencies >= min_count).sum())][:max_words]

    def id_blocks(self, words: Sequence[str]) -> Iterator[np.ndarray]:
        """The text as indices into `words`, with len(words) for any other word, and BREAKs."""
        table = np.full(len(self._ids) + 1, len(words), np.int32)
        table[BREAK] = BREAK
        for word, index in normalised_rows(words).items():
            if (own := self._ids.get(word)) is not None:
                table[own] = index
        for block in self._blocks:
            yield table[np.frombuffer(self._load(block.start, 4 * block.n_ids), np.int32)]

    def ids(self, words: Sequence[str]) -> np.ndarray:
        return np.concatenate(list(self.id_blocks(words)))

    def sentences(self, positions: np.ndarray) -> list[str]:
        """The sentence, as it was written, around each position in `ids`."""
        found, first = [""] * len(positions), 0
        passage_end = regex.compile("\n" * self._line_ends)
        for block in self._blocks:
            wanted = np.flatnonzero((positions >= first) & (positions < first + block.n_ids))
            if len(wanted):
                text = self._load(block.start + 4 * block.n_ids, block.n_bytes).decode()
                offsets = self._index(text)[1][positions[wanted] - first]
                passage = _between(passage_end, text, offsets)
                sentence = _between(_SENTENCE_END, text, offsets).clip(*passage)
                short = sentence[1] - sentence[0] < SHORT_SENTENCE
                starts, ends = np.where(short, passage, sentence)
                for slot, at, start, end in zip(wanted, offsets, starts, ends):
                    found[slot] = _excerpt(text, start, at, end)
            first += block.n_ids
        return found

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the text, whatever files it came in."""
        digest = hashlib.sha256()
        for block in self._blocks:
            digest.update(self._load(block.start + 4 * block.n_ids, block.n_bytes))
        return digest.hexdigest()

    def _load(self, start: int, size: int) -> bytes:
        with self._lock:
            self._spool.seek(start)
            return self._spool.read(size)

    def _read(
        self, texts: Iterator[str], is_separated: bool, wrapped: bool, threads: int | None
    ) -> None:
        self._spool, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._spool.close)
        self._line_ends = 2 if wrapped else 1
        self._index = partial(index_tokens, line_ends=self._line_ends, is_separated=is_separated)
        texts = readers.merged(texts)
        texts = texts if is_separated else _spaced(texts)
        self._blocks: list[_Block] = []
        self._ids: dict[str, int] = defaultdict(itertools.count().__next__)
        spelling_ids: dict[str, int] = {}
        totals = np.zeros(0, np.int64)
        for text, (local, _, spans) in self._indexed(texts, threads):
            _check_token_lengths(text, spans)
            spellings = [text[start:end] for start, end in zip(*spans.T.tolist())]
            for new in itertools.filterfalse(spelling_ids.__contains__, spellings):
                spelling_ids[new] = self._ids[normalise(new)]
            if len(self._ids) > MAX_WORDS:
                raise LexsenseError(f"The corpus has over {MAX_WORDS:,} distinct words, the limit.")
            table = np.array([*map(spelling_ids.__getitem__, spellings), BREAK], np.int32)
            if len(totals) < len(self._ids):
                totals = np.pad(totals, (0, len(self._ids)))
            np.add.at(totals, table[:-1], np.bincount(local + 1, minlength=len(table))[1:])
            encoded = text.encode(errors="replace")
            self._blocks.append(_Block(self._spool.tell(), len(local), len(encoded)))
            try:
                self._spool.writelines([table[local].data, encoded])
                self._spool.flush()
            except OSError as error:
                raise LexsenseError(
                    f"Cannot keep the corpus in {tempfile.gettempdir()}: {error.strerror}; "
                    "name another folder in TMPDIR."
                ) from None
        if not self._ids:
            raise LexsenseError("The corpus is empty: it holds no words, or was already read.")
        order = np.argsort(-totals, kind="stable")[: len(self._ids)]
        self.words: list[str] = np.array(list(self._ids), object)[order].tolist()
        self.frequencies = totals[order]

    def _indexed(self, texts: Iterator[str], threads: int | None) -> Iterator[tuple[str, tuple]]:
        """Read and tokenise a few blocks ahead of the caller, on other threads."""
        ahead: deque[tuple[str, Future]] = deque()
        with thread_pool(threads) as pool:
            reading = pool.submit(next, texts, None)
            while (text := reading.result()) is not None:
                reading = pool.submit(next, texts, None)
                ahead.append((text, pool.submit(self._index, text)))
                if len(ahead) > min(thread_count(threads), 4):
                    text, job = ahead.popleft()
                    yield text, job.result()
            yield from ((text, job.result()) for text, job in ahead)


def _spaced(texts: Iterator[str]) -> Iterator[str]:
    """Pass the text on, unless much of it has sentences where words should be."""
    letters = unspaced = 0.0
    for text in texts:
        starts = range(0, len(text), max(1000, len(text) // 20))
        sample = " ".join(text[start : start + 1000] for start in starts)
        weight = len(text) / max(1, len(sample))
        letters += weight * sum(map(len, WORD.findall(sample)))
        unspaced += weight * sum(map(len, _UNSPACED.findall(sample)))
        if unspaced > letters / 3:
            raise LexsenseError(
                "This text has no spaces between its words; give a tokeniser (--tokenizer), "
                "such as jieba:lcut for Chinese."
            )
        yield text


def _check_token_lengths(text: str, spans: np.ndarray) -> None:
    for start, _ in spans[spans[:, 1] - spans[:, 0] > MAX_TOKEN_LENGTH]:
        raise LexsenseError(
            f"The word that starts {text[start : start + 20]!r} is longer than the limit of "
            f"{MAX_TOKEN_LENGTH:,} characters; separate words with spaces, or give a tokeniser."
        )


def _between(boundary: regex.Pattern, text: str, offsets: np.ndarray) -> np.ndarray:
    """Two rows: the last boundary before each offset, and the first after it."""
    edges = np.array([0, *(found.end() for found in boundary.finditer(text)), len(text)])
    return edges[np.searchsorted(edges, offsets, "right") + [[-1], [0]]]


def _excerpt(text: str, start: int, at: int, end: int) -> str:
    words = text[max(start, at - SENTENCE_REACH) : min(end, at + SENTENCE_REACH)].split()
    if start < at - SENTENCE_REACH:
        words[0] = "…"
    if end > at + SENTENCE_REACH:
        words[-1] = "…"
    return " ".join(words)
