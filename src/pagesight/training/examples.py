"""Labelled pages joined with their trees, and checked before any training starts."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pagesight.datasets.cache import View, is_saved_tree, render_pages
from pagesight.datasets.labels import LabelError, LabelledPage
from pagesight.errors import PageError, PagesightError
from pagesight.progress import Track, untracked
from pagesight.tree import RenderTree
from pagesight.tree.address import find_xpath
from pagesight.tree.markup import without_markup
from pagesight.tree.storage import load_tree
from pagesight.values import FieldType, product


@dataclass(frozen=True)
class Example:
    page: LabelledPage
    tree_path: Path
    markup: bool = True
    is_copy: bool = False  # another view of a page: trained on, but not scored

    def tree(self) -> RenderTree:
        tree = load_tree(self.tree_path)
        return tree if self.markup else without_markup(tree)

    def targets(self, tree: RenderTree, field: str) -> list[int] | None:
        """The labelled elements: none if the field is not on the page, and None if that is unknown."""
        if field not in self.page.fields or ((truth := self.page.fields[field]) and not truth.xpaths):
            return None
        found = (find_xpath(tree, path) for path in (truth.xpaths if truth else ()))
        return [node for node in found if node is not None]


def make_examples(
    pages: Sequence[LabelledPage], *, augment: bool = False, sandbox: bool = True, track: Track = untracked
) -> list[Example]:
    examples = list(map(Example, pages, render_pages(pages, sandbox=sandbox, track=track)))
    if augment:
        examples += [
            replace(example, markup=False, is_copy=True)
            for example in examples
            if example.page.kind in ("styled", "bare")
        ]
        styled = [page for page in pages if page.kind == "styled" and not is_saved_tree(page)]
        for view in (View.UNSTYLED, View.PHONE):
            trees = render_pages(styled, view, sandbox=sandbox, track=track)
            examples += [
                Example(*pair, markup=bool(index % 2), is_copy=True)
                for index, pair in enumerate(zip(styled, trees, strict=True))
            ]
    return examples


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def fingerprint(examples: Sequence[Example], fields: Sequence[str]) -> str:
    """Changes whenever a tree, a label, a split or a shop does."""
    described = []
    for example in examples:
        labels = [example.page.fields.get(name, "unknown") for name in fields]
        described.append(
            (
                hashlib.sha256(example.tree_path.read_bytes()).digest(),
                example.markup,
                example.page.split,
                example.page.shop,
                labels,
            )
        )
    return digest(described)


def check_examples(examples: Sequence[Example], only: Collection[str] = ()) -> dict[str, FieldType]:
    """Reports every XPath that matches nothing. Returns the fields that point at elements, with their types."""
    problems: list[str] = []
    votes: dict[str, Counter[FieldType]] = {}
    for example in examples:
        try:
            tree = load_tree(example.tree_path)
        except PageError as error:
            problems.append(f"{example.page.where}: {example.tree_path}: {error}")
            continue
        for name, truth in example.page.fields.items():
            votes.setdefault(name, Counter())  # so that fields keep the order that the labels give them
            for path in truth.xpaths if truth else ():
                if (node := find_xpath(tree, path)) is None:
                    problems.append(
                        f"{example.page.where}: the XPath of {name} matches nothing in {example.page.path.name}: {path}"
                    )
                elif truth:
                    votes[name][_likely_type(tree, node, truth.values)] += 1
    if problems:
        raise LabelError(problems)
    votes = {name: kinds for name, kinds in votes.items() if kinds}
    if not votes:
        raise PagesightError('No field has an element to learn from. Give each label its "xpaths".')
    if unlabelled := set(only) - votes.keys():
        raise PagesightError(
            f"No page has an element labelled {min(unlabelled)!r}. The fields are: {', '.join(votes)}."
        )
    votes = {name: kinds for name, kinds in votes.items() if name in only or not only}
    known = {name: kind for name, kind in product.POINTED_AT.items() if name in votes}
    return known | {name: kinds.most_common(1)[0][0] for name, kinds in votes.items() if name not in known}


def _likely_type(tree: RenderTree, node: int, values: Sequence[str]) -> FieldType:
    if tree.tag[node] in ("img", "picture"):
        return FieldType.IMAGE
    if values:
        return FieldType.MONEY if re.fullmatch(r"\d+(\.\d+)?", values[0]) else FieldType.TEXT
    return FieldType.ELEMENT if tree.tag[node] in ("a", "button", "input") else FieldType.TEXT
