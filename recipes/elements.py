"""A small HTML builder that knows the XPath of each labelled element."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Self

_VOID = ("img", "input", "meta", "br", "link")


@dataclass
class Element:
    tag: str
    children: list["Element | str"]
    attributes: dict[str, str] = field(default_factory=dict)
    values: dict[str, list[str]] = field(default_factory=dict)  # by the fields that it is labelled as
    members: dict[str, list[object]] = field(default_factory=dict)

    def labelled(self, name: str, *values: object) -> Self:
        self.values[name] = [str(value) for value in values]
        return self

    def holding(self, name: str, *members: object) -> Self:
        """Labels it as a container of a list or a long text."""
        self.members[name] = list(members)
        return self

    def containers(self, xpath: str = "/html[1]") -> Iterator[tuple[str, str, list[object]]]:
        for path, inner in self._walk(xpath):
            yield from ((name, path, members) for name, members in inner.members.items())

    def html(self) -> str:
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in self.attributes.items())
        text = str if self.tag in ("style", "script") else escape
        inner = "".join(child.html() if isinstance(child, Element) else text(child) for child in self.children)
        return f"<{self.tag}{attributes}>" + ("" if self.tag in _VOID else f"{inner}</{self.tag}>")

    def labels(self, xpath: str = "/html[1]") -> Iterator[tuple[str, str, list[str]]]:
        for path, inner in self._walk(xpath):
            yield from ((name, path, values) for name, values in inner.values.items())

    def _walk(self, xpath: str) -> Iterator[tuple[str, "Element"]]:
        yield xpath, self
        seen: Counter[str] = Counter()
        for child in self.children:
            if isinstance(child, Element):
                seen[child.tag] += 1
                yield from child._walk(f"{xpath}/{child.tag}[{seen[child.tag]}]")


def element(tag: str, *children: Element | str | None, **attributes: str) -> Element:
    return Element(
        tag,
        [child for child in children if child],
        {name.replace("_", "-"): value for name, value in attributes.items()},
    )
