"""The label format: JSON Lines with one page a row."""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pagesight.common.errors import PagesightError
from pagesight.page import Span
from pagesight.record.keys import PageType
from pagesight.record.product import SHOP_FIELDS
from pagesight.sources.documents import TREE_SUFFIX, stem
from pagesight.sources.encoding import decode
from pagesight.values import FieldType

VERSION = 2
NOT_A_PRODUCT = "other"
_SHOWN_PROBLEMS = 20


@dataclass(frozen=True)
class Truth:
    xpaths: tuple[str, ...] = ()  # each is right; the first is the main one
    values: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()  # of tokens, where the label is from a HEED file
    type: FieldType | None = None  # where the label declares it
    texts: tuple[str, ...] = field(default=(), repr=False)  # that the spans spell
    # Of a list or a long text: the XPaths of its parts, and its members, each a text or a name with its value.
    containers: tuple[str, ...] = field(default=(), repr=False)
    members: tuple[str | tuple[str, ...], ...] = field(default=(), repr=False)
    hide_markup: bool = field(default=False, repr=False)  # it came from markup, and so is learnt only without


@dataclass(frozen=True)
class LabelledPage:
    path: Path
    fields: Mapping[str, Truth | None]  # None: not on the page. Left out: unknown.
    shop: str
    split: str = ""
    kind: str = ""
    language: str = ""
    where: str = ""  # the labels' file and line, for messages
    file: str = ""  # as the labels name it
    has_dom: bool = True  # a page from a HEED file has only its tokens
    hide_markup: bool = False  # its labels came from its markup, which a model would otherwise just copy
    labelled_by: Mapping[str, Sequence[Mapping[str, str]]] = field(default_factory=dict)  # by field: kind and name
    page_type: str = ""
    source: str = ""  # what the page was called before it was saved as a tree
    types: Mapping[str, str] = field(default_factory=dict)  # of fields whose labels cannot say, being null
    is_known: bool = False  # a studio tests newcomers on it

    @property
    def is_wanted(self) -> bool:
        """Whether it is of the kind that the model is for."""
        return self.kind != NOT_A_PRODUCT and self.page_type in ("", PageType.PRODUCT)


class LabelError(PagesightError):
    def __init__(self, problems: Sequence[str]):
        more = [f"and {len(problems) - _SHOWN_PROBLEMS} more"] if len(problems) > _SHOWN_PROBLEMS else []
        super().__init__("\n".join([*problems[:_SHOWN_PROBLEMS], *more]))


def primary_language(tag: str) -> str:
    """
    >>> primary_language("de_CH"), primary_language("")
    ('de', 'undeclared')
    """
    return found[0] if (found := re.match(r"[a-z]{2,3}(?![a-z])", tag.strip().lower())) else "undeclared"


def read_labels(
    path: Path,
    folder: Path,
    splits: Collection[str] = (),
    *,
    skip: Collection[str] = (),
    other_formats: Mapping[str, Callable[[Mapping[str, Any], str], LabelledPage]] = {},
) -> list[LabelledPage]:
    """The pages of the given splits, or of all but those to skip. Reports every faulty line at once."""
    pages, problems, seen = [], [], set()
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        where = f"{path}:{number}"
        try:
            row = _parse_row(line)
            seen.add(split := str(row.get("split") or ""))
            if split in splits if splits else split not in skip:
                read = other_formats.get(str(row.get("format")))
                pages.append(read(row, where) if read else _page(row, folder, where))
        except ValueError as error:
            problems.append(f"{where}: {error}")
    if problems:
        raise LabelError(problems)
    if not pages:
        wanted = f" in the split {', '.join(splits)}" if splits else " to use"
        raise PagesightError(
            f"{path} has no page{wanted}. Its splits: {', '.join(sorted(filter(None, seen))) or 'none'}."
        )
    return pages


def _lines(path: Path) -> list[str]:
    try:
        content = path.read_bytes()
        if content.startswith((b"\x1f\x8b", b"PK\x03\x04")):
            raise PagesightError(f"{path} is compressed. Unpack it first.")
        return decode(content, html=False, errors="strict").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    except OSError as error:
        raise PagesightError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise PagesightError(f"{path}:{line}: the line is not {error.encoding}, as the rest of the file is") from error


def _parse_row(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"the line is not JSON: {error.msg}, column {error.colno}") from error
    if not (isinstance(row, dict) and isinstance(row.get("file"), str) and isinstance(row.get("fields"), dict)):
        raise ValueError('a line must be an object with "file" (a path) and "fields" (an object)')
    return row


def check_version(row: Mapping[str, Any], latest: int) -> None:
    if row.get("version", latest) not in range(1, latest + 1):
        raise ValueError(f"the line has format version {row['version']!r}, and this pagesight reads {latest}")


def _page(row: dict[str, Any], folder: Path, where: str) -> LabelledPage:
    if "tokens" in row and "features" in row:
        raise ValueError('a line with "tokens" and "features" needs "format": "pagesight-heed"')
    check_version(row, VERSION)
    file = Path(row["file"].replace("\\", "/"))
    # `pagesight render` names a tree after its page, and leaves out the folder that it was given.
    tree = stem(file) + TREE_SUFFIX
    places = (folder / file, folder / file.parent / tree, folder / file.name, folder / tree)
    if not (path := next(filter(Path.is_file, places), None)):
        raise ValueError(f"the page {folder / file} is missing; --pages says where paths start")
    return describe_page(row, path, {name: label_truth(name, label) for name, label in row["fields"].items()}, where)


def describe_page(row: Mapping[str, Any], path: Path, fields: Mapping[str, Truth | None], where: str) -> LabelledPage:
    if row.get("kind") == NOT_A_PRODUCT:
        # That a page shows no product says nothing about its cart, or about reductions in its listings.
        fields = {name: truth for name, truth in fields.items() if truth or name not in (*SHOP_FIELDS, "regular_price")}
    split, kind, language = (str(row.get(key) or "") for key in ("split", "kind", "language"))
    if (page_type := row.get("page_type") or "") not in ("", *PageType):
        raise ValueError(f'"page_type" must be one of {", ".join(PageType)}, not {page_type!r}')
    authors = row.get("labelled_by") or {}
    if not isinstance(authors, dict) or not all(map(_are_authors, authors.values())):
        raise ValueError('"labelled_by" must give each field a list of objects with "kind" and "name"')
    site = str(row.get("shop") or row.get("site") or row["file"])
    return LabelledPage(
        path,
        fields,
        site,
        split,
        kind,
        language,
        where,
        row["file"],
        hide_markup=bool(row.get("hide_markup")),
        labelled_by=authors,
        page_type=page_type,
        source=str(row.get("source") or ""),
        types=row["types"] if isinstance(row.get("types"), dict) else {},
        is_known=bool(row.get("known")),
    )


def _are_authors(listed: Any) -> bool:
    return isinstance(listed, list) and all(
        isinstance(author, dict) and all(isinstance(author.get(key), str) for key in ("kind", "name"))
        for author in listed
    )


def field_type(name: str, written: object) -> FieldType:
    if written not in tuple(FieldType):
        raise ValueError(f"the field {name} has the unknown type {written!r}; give one of: {', '.join(FieldType)}")
    return FieldType(str(written))


def label_truth(name: str, label: Any) -> Truth | None:
    if label is None:
        return None
    lists = (
        {key: label.get(key, []) for key in ("xpaths", "values", "containers", "members")}
        if isinstance(label, dict)
        else {}
    )
    if wrong := [key for key, entries in lists.items() if not isinstance(entries, list)]:
        raise ValueError(f'in the field {name}, "{wrong[0]}" must be a list')
    if not any(lists.values()):
        raise ValueError(f'the field {name} must be null, or an object with a list of "xpaths", "values" or "members"')
    if lists["containers"] and not lists["members"]:
        raise ValueError(f'the field {name} has "containers", and so needs the "members" that are read from them')
    return Truth(
        xpaths=tuple(map(str, lists["xpaths"])),
        values=tuple(map(str, lists["values"])),
        type=field_type(name, label["type"]) if "type" in label else None,
        containers=tuple(map(str, lists["containers"])),
        members=tuple(_member(name, member) for member in lists["members"]),
        hide_markup=bool(label.get("hide_markup")),
    )


def _member(name: str, member: Any) -> str | tuple[str, ...]:
    if isinstance(member, list) and len(member) == 2:
        return tuple(map(str, member))
    if not isinstance(member, str | int | float):
        raise ValueError(f"a member of {name} must be a text, or a list of a name and its value, not {member!r}")
    return str(member)
