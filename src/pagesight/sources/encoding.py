"""Bytes to text as a browser decides: the byte-order mark, then the declaration, then detection."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import turbohtml
import webencodings
from turbohtml.detect import detect  # which also registers the `whatwg-` codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's mark, which it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_MORE_THAN_SIGNS = re.compile(rb"[^\0-\x7f\x80\xa0\xa3\xa5]|[\xa3\xa5][a-zA-Z\xa3\xa5]")  # than €, £ and ¥
_SAMPLE = 256 * 1024  # Chromium reads declarations to the end of <head>, which can be long
_LONGEST_TAG = 1024  # bytes
# Browsers decode these labels as the larger character set.
_SUPERSETS = {"gbk": "gb18030", "big5": "big5hkscs", "shift_jis": "cp932", "euc_kr": "cp949"}
_WINDOWS_1252_BYTES = {
    ord(sign): byte for byte in range(0x80, 0xA0) for sign in bytes([byte]).decode("cp1252", "ignore")
}


def decode(content: bytes, *, html: bool = True, content_type: str = "", errors: str = "replace") -> str:
    """`errors` applies to the Unicode encodings. The others are decoded as the WHATWG standard says."""
    if codec := unmistakable_codec(content):
        return content.decode(codec, errors)
    sent = re.search(r"charset\W*([\w:.-]+)", content_type, re.IGNORECASE)
    name = (sent and _standard_name(sent[1])) or (html and _declared_encoding(content)) or _detected_encoding([content])
    return content.decode(name if name.startswith("utf-") else f"whatwg-{name}", errors)


def open_text(path: Path) -> TextIO:
    """A text file of any size and encoding, with its line ends as they are."""
    with path.open("rb") as file:
        codec = unmistakable_codec(file.read(16))
        file.seek(0)
        codec = codec or webencodings.lookup(_detected_encoding(iter(lambda: file.read(_SAMPLE), b""))).codec_info.name
    # Only Python's codecs can decode a file piece by piece.
    return path.open(encoding=_SUPERSETS.get(codec, codec), errors="replace", newline="")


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


def _standard_name(label: str) -> str | None:
    encoding = webencodings.lookup(label)
    return encoding.name if encoding and encoding.name not in ("x-user-defined", "replacement") else None


def _declared_encoding(content: bytes) -> str | None:
    """The first declaration counts, so the text after the first sign of one is parsed only if that was none."""
    sign = re.search(rb"(?i)charset|encoding=", sample := content[:_SAMPLE])
    for stop in (sign.end() + _LONGEST_TAG, _SAMPLE) if sign else ():
        document = turbohtml.parse(sample[:stop], positions=False)
        if document.encoding_confidence == "certain":
            return _standard_name(document.encoding or "")
    return None


def _detected_encoding(chunks: Iterable[bytes]) -> str:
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
            label = detect(sample).encoding if _MORE_THAN_SIGNS.search(sample) else None
            return _standard_name(label or "") or "windows-1252"
    return "utf-8"


def _is_damaged_utf8(content: bytes) -> bool:
    """A stray byte, or a text cut inside a letter, must not spoil all the other letters.

    Text in another encoding passes for UTF-8 in far fewer places than it fails.
    """
    text = content.decode(errors="replace")
    faults = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - faults > 3 * faults
