"""A small HTML builder that knows the XPath of each labelled element."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Self

_VOID = ("img", "input", "meta", "br")


@dataclass
class Element:
    tag: str
    children: list["Element | str"]
    attributes: dict[str, str] = field(default_factory=dict)
    values: dict[str, list[str]] = field(default_factory=dict)  # by the fields that it is labelled as

    def labelled(self, name: str, *values: object) -> Self:
        self.values[name] = [str(value) for value in values]
        return self

    def html(self) -> str:
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in self.attributes.items())
        text = str if self.tag in ("style", "script") else escape
        inner = "".join(child.html() if isinstance(child, Element) else text(child) for child in self.children)
        return f"<{self.tag}{attributes}>" + ("" if self.tag in _VOID else f"{inner}</{self.tag}>")

    def labels(self, xpath: str = "/html[1]") -> Iterator[tuple[str, str, list[str]]]:
        yield from ((name, xpath, values) for name, values in self.values.items())
        seen: Counter[str] = Counter()
        for child in self.children:
            if isinstance(child, Element):
                seen[child.tag] += 1
                yield from child.labels(f"{xpath}/{child.tag}[{seen[child.tag]}]")


def element(tag: str, *children: Element | str | None, **attributes: str) -> Element:
    return Element(
        tag,
        [child for child in children if child],
        {name.replace("_", "-"): value for name, value in attributes.items()},
    )
