"""Bytes to text as a browser decides: the byte-order mark, then the declaration, then detection."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import chardetng_py
import webencodings

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's mark, which it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARATION = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(script|style|title)\b.*?(?:</\1|\Z)|(?P<body><body\b)"""
    rb"""|<(?:meta\s[^>]*?charset|\?xml\s[^>]*?encoding)\s*=\s*["']?\s*(?P<label>[\w:.-]+)""",
    re.IGNORECASE | re.DOTALL,
)
_MORE_THAN_SIGNS = re.compile(rb"[^\0-\x7f\x80\xa0\xa3\xa5]|[\xa3\xa5][a-zA-Z\xa3\xa5]")  # than €, £ and ¥
_SAMPLE = 256 * 1024  # Chromium reads declarations to the end of <head>, which can be long
# Browsers decode these labels as the larger character set.
_SUPERSETS = {"gbk": "gb18030", "big5": "big5hkscs", "shift_jis": "cp932", "euc_kr": "cp949"}
_WINDOWS_1252_BYTES = {
    ord(sign): byte for byte in range(0x80, 0xA0) for sign in bytes([byte]).decode("cp1252", "ignore")
}


def decode(content: bytes, *, html: bool = True, content_type: str = "", errors: str = "replace") -> str:
    sent = re.search(r"charset\W*([\w:.-]+)", content_type, re.IGNORECASE)
    named = webencodings.lookup(sent[1]) if sent else None
    codec = unmistakable_codec(content) or (
        named and not named.name.startswith(("x-user", "repl")) and named.codec_info.name
    )
    return content.decode(_widened(codec or (html and declared_codec(content)) or _detected_codec([content])), errors)


def open_text(path: Path) -> TextIO:
    """A text file of any size and encoding, with its line ends as they are."""
    with path.open("rb") as file:
        codec = unmistakable_codec(file.read(16))
        file.seek(0)
        codec = codec or _detected_codec(iter(lambda: file.read(_SAMPLE), b""))
    return path.open(encoding=_widened(codec), errors="replace", newline="")


def reread_as_utf8(text: str) -> str:
    """Chromium detects every encoding of a fetched page but UTF-8, which it then reads as Windows-1252.

    >>> reread_as_utf8("5 â‚¬"), reread_as_utf8("thé")
    ('5 €', 'thé')
    """
    try:
        return text.translate(_WINDOWS_1252_BYTES).encode("latin-1").decode()
    except UnicodeError:
        return text


def unmistakable_codec(content: bytes) -> str | None:
    """From a byte-order mark, or from the zero bytes that UTF-16 puts between the letters of a tag."""
    for mark, codec in _MARKS:
        if content.startswith(mark):
            return codec
    for codec, pattern in (("utf-16-le", rb"(?:[\t-~]\0){6}"), ("utf-16-be", rb"(?:\0[\t-~]){6}")):
        if re.match(pattern, content):
            return codec
    return None


def declared_codec(content: bytes) -> str | None:
    for found in _DECLARATION.finditer(content, 0, _SAMPLE):
        if found["body"] and found.start() > 1024:
            break
        if found["label"] and (encoding := webencodings.lookup(found["label"].decode())):
            # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
            readable = not encoding.name.startswith(("utf-16", "x-user", "replacement"))
            return encoding.codec_info.name if readable else "utf-8"
    return None


def _detected_codec(chunks: Iterable[bytes]) -> str:
    utf8 = codecs.getincrementaldecoder("utf-8")()
    for chunk in chunks:
        try:
            utf8.decode(chunk)
        except UnicodeDecodeError as error:
            if _is_damaged_utf8(chunk):
                break
            start = max(0, error.start - 1024)
            sample = chunk[start : start + _SAMPLE]
            # With no letters to go by, the detector would take £ for Ł.
            label = chardetng_py.detect(sample) if _MORE_THAN_SIGNS.search(sample) else "windows-1252"
            encoding = webencodings.lookup(label)
            return encoding.codec_info.name if encoding else label
    return "utf-8"


def _is_damaged_utf8(content: bytes) -> bool:
    """A stray byte, or a text cut inside a letter, must not spoil all the other letters.

    Text in another encoding passes for UTF-8 in far fewer places than it fails.
    """
    text = content.decode(errors="replace")
    faults = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - faults > 3 * faults


def _widened(codec: str) -> str:
    return _SUPERSETS.get(codecs.lookup(codec).name, codec)
