"""Long lists of words in many languages, which are looked for in any case."""

import re


def folded(text: str) -> str:
    """In lower case and of the same length. Turkish has an i with a dot and one without, in both cases."""
    return text.replace("İ", "i").lower().replace("ı", "i")


class Wording:
    """A pattern in lower case. Searching the folded text is several times faster than `re.IGNORECASE`.

    >>> sold_out = Wording("sold ?out|tükendi")
    >>> sold_out.is_in("Large, TÜKENDİ"), sold_out.removed_from("Large Sold Out")
    (True, 'Large ')
    """

    def __init__(self, pattern: str):
        self._pattern = re.compile(pattern.replace("ı", "i"))

    def is_in(self, text: str) -> bool:
        return bool(self._pattern.search(folded(text)))

    def starts(self, text: str) -> bool:
        return bool(self._pattern.match(folded(text)))

    def removed_from(self, text: str) -> str:
        for found in reversed(list(self._pattern.finditer(folded(text)))):
            text = text[: found.start()] + text[found.end() :]
        return text
