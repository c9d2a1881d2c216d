"""Opening users' files, and writing ours whole or not at all."""

import lzma
import os
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from platformdirs import user_cache_path
from xopen import xopen

from lexsense.errors import LexsenseError

PathLike = str | os.PathLike[str]


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Read UTF-8 text, compressed or not, with any line ends."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", threads=0) as file:
            yield file
    except UnicodeDecodeError:
        raise LexsenseError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise LexsenseError(f"Cannot read {path}: {reason}.") from None


def check_writable(path: PathLike) -> None:
    """Fail before a long run, not after it."""
    folder = Path(path).parent
    if Path(path).is_dir():
        raise LexsenseError(f"Cannot write {path}: it is a folder.")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise LexsenseError(f"Cannot write {path}: {folder} is not a folder that you can write to.")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    check_writable(path)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # a pipe or a device must not be replaced
        yield target
        return
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise LexsenseError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        scratch.unlink(missing_ok=True)


def cache_folder() -> Path:
    folder = Path(os.environ.get("LEXSENSE_CACHE") or user_cache_path("lexsense")).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    return folder
