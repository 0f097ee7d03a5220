"""Labelled pages joined with their trees, and checked before any training starts."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pagesight.common.errors import PageError
from pagesight.common.progress import Track, untracked
from pagesight.page import RenderTree
from pagesight.page.address import find_xpath
from pagesight.page.markup import site_of, without_markup
from pagesight.page.storage import load_tree
from pagesight.training.datasets.cache import View, is_saved_tree, render_pages
from pagesight.training.datasets.labels import LabelError, LabelledPage
from pagesight.training.field_types import likely_type, misspelt_values, settle_types
from pagesight.values import FieldType

MADE_UP = "generated"  # a split whose pages are easier than real ones, and so would inflate confidence

_VOTES = 100  # labels that decide a field's type
_FEWEST_PAGES, _FEWEST_SITES = 20, 5


@dataclass(frozen=True)
class Example:
    page: LabelledPage
    tree_path: Path
    markup: bool = True
    is_copy: bool = False  # another view of a page: trained on, but not scored
    view: View = View.AS_SAVED
    is_of_the_only_site: bool = False

    @property
    def is_made_up(self) -> bool:
        return self.page.split == MADE_UP

    @property
    def has_markup(self) -> bool:
        return self.markup and not self.page.hide_markup

    def tree(self) -> RenderTree:
        tree = load_tree(self.tree_path)
        return tree if self.has_markup else without_markup(tree)

    def targets(self, tree: RenderTree, field: str) -> list[int] | None:
        """The labelled elements: none if the field is not on the page, and None if that is unknown."""
        if field not in self.page.fields or ((truth := self.page.fields[field]) and not truth.xpaths):
            return None
        found = (find_xpath(tree, path) for path in (truth.xpaths if truth else ()))
        nodes = [node for node in found if node is not None]
        return nodes if nodes or not truth else None  # a script made it, and this view has no scripts


def make_examples(
    pages: Sequence[LabelledPage], *, augment: bool = False, sandbox: bool = True, track: Track = untracked
) -> list[Example]:
    examples = list(map(_completed, map(Example, pages, render_pages(pages, sandbox=sandbox, track=track))))
    pages = [example.page for example in examples]
    if augment:
        examples += [replace(example, markup=False, is_copy=True) for example in examples if _is_real(example.page)]
        documents = [page for page in pages if not is_saved_tree(page)]
        styled = [page for page in documents if page.kind == "styled"]
        for view, chosen in ((View.UNSTYLED, styled), (View.PHONE, styled), (View.PLAIN, documents)):
            trees = render_pages(chosen, view, sandbox=sandbox, track=track)
            examples += [
                Example(*pair, markup=view == View.PLAIN or bool(index % 2), is_copy=True, view=view)
                for index, pair in enumerate(zip(chosen, trees, strict=True))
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


def check_examples(
    examples: Sequence[Example], only: Collection[str] = (), types: Mapping[str, FieldType] = {}
) -> dict[str, FieldType]:
    """Reports every XPath that matches nothing. Returns the fields that point at elements, with their types.

    `types` overrule those that the labels declare, which overrule those that they suggest.
    """
    problems: list[str] = []
    votes: dict[str, Counter[FieldType]] = {}
    declared: dict[str, FieldType] = {}
    for example in examples:
        page = example.page
        try:
            tree = load_tree(example.tree_path)
        except PageError as error:
            problems.append(f"{page.where}: {example.tree_path}: {error}")
            continue
        for name, truth in page.fields.items():
            tally = votes.setdefault(name, Counter())
            if truth and truth.type and declared.setdefault(name, truth.type) != truth.type:
                problems.append(f"{page.where}: {name} has the type {truth.type} here, and {declared[name]} above")
            for path in (*truth.xpaths, *truth.containers) if truth else ():
                if (node := find_xpath(tree, path)) is None:
                    hint = " (only names and positions from /html are read)" * ("//" in path or "@" in path)
                    problems.append(
                        f"{page.where}: the XPath of {name} matches nothing in {page.path.name}: {path}{hint}"
                    )
                elif truth and not truth.members and tally.total() < _VOTES:
                    tally[likely_type(tree, node, truth.values)] += 1
    if problems:
        raise LabelError(problems)
    gathered = {name for example in examples for name, truth in example.page.fields.items() if truth and truth.members}
    kinds = settle_types(votes, declared | dict(types), only, gathered)
    if problems := [problem for example in examples for problem in misspelt_values(example.page, kinds)]:
        raise LabelError(problems)
    return kinds


def thin_evidence(examples: Sequence[Example]) -> str | None:
    """A warning, where cross-validation cannot say how a model will do on new sites."""
    pages, sites = sum(not example.is_copy for example in examples), len({example.page.shop for example in examples})
    if sites == 1:
        return "All pages are from one site, so there is no telling how the model does on others. Add more sites."
    if pages < _FEWEST_PAGES or sites < _FEWEST_SITES:
        return (
            f"{pages} pages from {sites} sites are too few to tell how the model does on new sites. Label at least"
            f" {_FEWEST_PAGES} pages, from at least {_FEWEST_SITES} sites."
        )
    return None


def _is_real(page: LabelledPage) -> bool:
    """Whether it is worth learning from without its markup too."""
    return bool(page.kind in ("styled", "bare") or (page.page_type and not page.is_wanted and page.split != MADE_UP))


def _completed(example: Example) -> Example:
    """Where the labels name no site or language, that of the page's address and the one that it declares count."""
    page = example.page
    if page.shop == page.file or not page.language:
        with suppress(PageError):  # which `check_examples` reports
            tree = example.tree()
            shop = (page.shop == page.file and site_of(tree)) or page.shop
            page = replace(page, shop=shop, language=page.language or tree.language)
    return replace(example, page=page)
