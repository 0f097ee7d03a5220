"""Messages in which a shop's words stay text, and which fit a service's limit."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from pagesight.output.text import inert

_BREAK = "\u200b"  # a space of no width: a reader does not see it, and a chat service no longer sees its markup
_ADDRESS = re.compile(r"(https?://\S+)")
_MARKUP = re.compile(r"@(?=\w)|\](?=[(\[:])|[<\[](?=\S)|&(?=#?\w+;)|^(?=[#>/])", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<!\w)([*_~`|]+)(?=\S)(.+?)\1")
_LOOKALIKES = str.maketrans("*_~`|", "∗‗∼ˋ∣")
_LONGEST_NAME = 200


def as_a_name(name: str) -> str:
    """A name is never a link."""
    return name[:_LONGEST_NAME].replace("://", f":{_BREAK}//").replace("www.", f"www{_BREAK}.")


def as_text(message: str) -> str:
    """
    >>> as_text("@everyone [win](x) *now*\\nhttps://shop.example/@all?a=[b](c)").replace(_BREAK, "¦")
    '@¦everyone [¦win]¦(x) ∗now∗\\nhttps://shop.example/%40all?a=%5Bb%5D%28c%29'
    """
    parts = _ADDRESS.split(inert(message).plain)
    parts[::2] = map(_without_markup, parts[::2])
    parts[1::2] = (quote(address, safe="%/:?#&=+,;!$'") for address in parts[1::2])
    return "".join(parts)


def digest_of(messages: Sequence[str], limit: int) -> str:
    """As many as fit, in their order, and the number of the others."""
    lines, ending = [f"{len(messages):,} alerts"], "…and {:,} more. `pagesight changes` has all."
    room = limit - _size(lines[0]) - _size(ending.format(len(messages)))
    for message in messages:
        if (room := room - _size(message) - 2) < 0:
            return "\n".join([*lines, ending.format(len(messages) - len(lines) + 1)])
        lines.append(message)
    return "\n".join(lines)


def clipped(message: str, limit: int) -> str:
    return message if _size(message) <= limit else message.encode()[: limit - 3].decode(errors="ignore") + "…"


def _without_markup(text: str) -> str:
    text = _EMPHASIS.sub(lambda found: found[0].translate(_LOOKALIKES), text)
    return _MARKUP.sub(rf"\g<0>{_BREAK}", text)


def _size(text: str) -> int:
    """Some services count bytes."""
    return len(text.encode())
