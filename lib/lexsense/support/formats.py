"""What a file is, by its first bytes, whatever its name."""

import lzma
import os
import re
import zipfile
import zlib
from contextlib import suppress

from xopen import xopen

PathLike = str | os.PathLike[str]

# What puremagic does not know, or cannot tell from text.
_STARTS = {
    "fasttext": rb"\xba\x16\x4f\x2f",
    "pickle": rb"\x80[\x02-\x05]",
    "pdf": rb"%PDF-\d",
    "rtf": rb"\{\\rtf1",
    "arrow": rb"ARROW1\0",
    "office": rb"\xd0\xcf\x11\xe0",
    "model": rb"PK\x03\x04.{26}(network/|header\.json)",  # even when it is cut off
    "zip": rb"PK\x03\x04",
}
_ZIP_MEMBERS = {
    "model": r"header\.json",
    "office": r"\[Content_Types\]\.xml|content\.xml",
    "pickle": r".*/data\.pkl",  # as torch.save writes
    "npy": r".*\.npy",
}
_EXPLANATIONS = {
    "model": "a lexsense sense model; 'lexsense export' writes its vectors",
    "fasttext": "a fastText model; use the .vec file that comes with it, or "
    "WordVectors.from_gensim(gensim.models.fasttext.load_facebook_vectors(path))",
    "pickle": "a Python pickle, which could run code; if you trust it, load it with what wrote "
    "it, and save it as text (in gensim, with save_word2vec_format)",
    "npy": "a NumPy file; in Python, give its words and matrix to WordVectors(words, matrix)",
    "pdf": "a PDF file; extract its text first, with a tool such as pdftotext",
    "office": "an Office document; save it as plain text or CSV",
    "parquet": "a Parquet table; for a corpus, name its text with --column, or else save it as CSV",
    "zip": "a zip archive; unpack it first",
    "tar": "a tar archive; unpack it first",
}


def identify(path: PathLike) -> str | None:
    """A key of `_EXPLANATIONS`, or another format's usual extension, under any compression.

    None is for text, word2vec's binary format, an unknown or unreadable file, and a pipe.
    """
    head = b""
    if os.path.isfile(path):  # reading a pipe would use it up
        unreadable = OSError, EOFError, lzma.LZMAError, zlib.error
        with suppress(*unreadable), xopen(path, "rb", threads=0) as file:
            head = file.read(512)
    kind = next((kind for kind, start in _STARTS.items() if re.match(start, head, re.S)), None)
    if kind == "zip":
        with suppress(zipfile.BadZipFile, ValueError), zipfile.ZipFile(path) as archive:
            for inner, member in _ZIP_MEMBERS.items():
                if any(re.fullmatch(member, name) for name in archive.namelist()):
                    return inner
    if kind or b"\0" not in head:  # text may well start as a format does: "BMW", "From "
        return kind
    import puremagic  # slow to import

    with suppress(puremagic.PureError):
        for match in puremagic.magic_string(head):
            if match.confidence > 0.2 and match.extension not in ("", ".txt"):  # over two bytes
                return match.extension[1:]
    return None


def explain(kind: str) -> str:
    """What a file of this kind is, and what to do with it, to follow "FILE is"."""
    return _EXPLANATIONS.get(kind, f"a .{kind} file, which lexsense does not read")
