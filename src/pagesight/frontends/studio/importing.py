"""Labels into a studio: in the label format, or in a ZIP file with their pages."""

import json
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from pagesight.common.errors import PageError, PagesightError
from pagesight.frontends.studio.exporting import EXTRAS, EXTRAS_VERSION, LABELS
from pagesight.frontends.studio.fields import define_field, read_spec
from pagesight.frontends.studio.label import REFERENCE, Label
from pagesight.frontends.studio.project import Project
from pagesight.record.product import POINTED_AT
from pagesight.record.schema import FieldSpec, FieldType
from pagesight.sources.requests import Request
from pagesight.training.datasets.labels import LabelError, LabelledPage, Truth, describe_page, read_labels
from pagesight.training.examples import Example, check_examples

_LARGEST_BUNDLE = 8 * 2**30  # bytes, unpacked

Rows = Sequence[tuple[str, LabelledPage]]  # each with its page in the studio, which may have several


@dataclass(frozen=True)
class _Extras:
    """What a ZIP file has beyond its labels."""

    fields: Mapping[str, FieldSpec] = field(default_factory=dict)
    pages: Sequence[LabelledPage] = ()
    made_at: Mapping[tuple[str, ...], datetime] = field(default_factory=dict)  # by file, field and author


def import_labels(project: Project, path: Path, folder: Path, actor: str | None = None) -> int:
    """Adds the pages too. No label is taken unless all are sound. Gives the number of new ones."""
    if not zipfile.is_zipfile(path):
        return _import(project, read_labels(path, folder), _Extras(), path.name, actor)
    with tempfile.TemporaryDirectory() as unpacked:
        try:
            with zipfile.ZipFile(path) as bundle:
                if sum(entry.file_size for entry in bundle.infolist()) > _LARGEST_BUNDLE:
                    raise PagesightError(f"{path} unpacks to more than {_LARGEST_BUNDLE // 2**30} GB.")
                bundle.extractall(unpacked)
        except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
            raise PagesightError(f"{path} cannot be unpacked: {error}") from error
        if not (labels := min(Path(unpacked).rglob(LABELS), default=None)):
            raise PagesightError(f"{path} holds no {LABELS}.")
        rows = read_labels(labels, labels.parent) if labels.stat().st_size else []
        return _import(project, rows, _read_extras(labels.with_name(EXTRAS), path), path.name, actor)


def _read_extras(file: Path, bundle: Path) -> _Extras:
    if not file.exists():
        return _Extras()
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] > EXTRAS_VERSION:
            raise PagesightError(f"{bundle} was written by a later pagesight. Upgrade pagesight.")
        trees = (file.parent / "pages" / Path(row["file"]).name for row in stored["pages"])
        return _Extras(
            {name: read_spec(written) for name, written in stored["fields"].items()},
            [describe_page(row, tree, {}, EXTRAS) for row, tree in zip(stored["pages"], trees, strict=True)],
            {tuple(key): datetime.fromisoformat(at).astimezone() for *key, at in stored["made_at"]},
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise PagesightError(f"{EXTRAS} in {bundle} is damaged: {error}") from error


def _import(project: Project, labelled: Sequence[LabelledPage], extras: _Extras, name: str, actor: str | None) -> int:
    rows = _with_their_pages(project, [*labelled, *extras.pages])
    known, specs = project.store.fields(), _specs(project, rows)
    if clashing := [field for field, spec in specs.items() if known.get(field, spec) != spec]:
        first = clashing[0]
        types = f"the type {known[first]} here, and {specs[first]} in the file"
        raise PagesightError(f"The field {first} has {types}. Change its type, or rename it.")
    for field_name, spec in ({**extras.fields, **specs}).items():
        if field_name not in known:
            define_field(project.store, field_name, spec)
    labels: list[Label] = []
    for page, row in rows:
        more = {"split": row.split, "kind": row.kind, "language": row.language, "hide_markup": row.hide_markup}
        project.describe(page, None if row.shop == row.file else row.shop, {key: v for key, v in more.items() if v})
        for field_name in (field_name for field_name in specs if field_name in row.fields):
            labels += _new_ones(project, list(_labels(page, row, field_name, extras, name)), is_known=row.is_known)
    project.store.add_labels(labels, actor)
    return sum(label.purpose != REFERENCE for label in labels)


def _with_their_pages(project: Project, rows: Sequence[LabelledPage]) -> Rows:
    frozen, problems = [], []
    requests = (Request(str(row.path), row.source or row.file) for row in rows)
    for row, (_, found) in zip(rows, project.add_pages(requests), strict=True):
        if isinstance(found, PageError):
            problems.append(f"{row.where}: {found}")
        else:
            frozen.append((found.page, row))
    if problems:
        raise LabelError(problems)
    return frozen


def _labels(page: str, row: LabelledPage, name: str, extras: _Extras, file_name: str) -> Iterator[Label]:
    truth = row.fields[name] or Truth()
    place = list(truth.xpaths or truth.containers), list(map(str, truth.members or truth.values))
    for by in row.labelled_by.get(name) or [{"kind": "import", "name": file_name}]:
        made_at = extras.made_at.get((row.file, name, by["name"]))
        label = Label(page, name, by["kind"], by["name"], *place, accepted_from=by.get("accepted_from"), imported=True)
        yield replace(label, made_at=made_at.isoformat() if made_at else "")


def _new_ones(project: Project, labels: Sequence[Label], *, is_known: bool) -> list[Label]:
    """Of one field of one page. On a known page, the first is also what newcomers are tested against."""
    standing = [label for label in project.store.labels(labels[0].page) if label.field == labels[0].field]
    present = list(map(_gist, standing))
    current = [label for label in labels if _gist(label) in present or not _is_outdated(project, label)]
    new = [label for label in current if _gist(label) not in present]
    is_marked = not new and any(label.purpose == REFERENCE for label in standing)
    has_the_last_word = labels[0] in new or (labels[0] in current and _gist(labels[0])[2] == present[-1][2])
    return new + [replace(labels[0], purpose=REFERENCE)] * (is_known and has_the_last_word and not is_marked)


def _is_outdated(project: Project, label: Label) -> bool:
    """By its time, or without one, if the studio has had it before. Under quality control each author counts apart."""
    if not label.made_at:
        return _gist(label) in (_gist(one) for one in project.store.all_labels(label.page) if one.field == label.field)
    last = project.store.last_labelled(label.page, label.field, label.author if project.rules.enabled else None)
    return bool(last and last >= datetime.fromisoformat(label.made_at))


def _specs(project: Project, rows: Rows) -> dict[str, FieldSpec]:
    """Of the fields that can be clicked. Those that have only values, or pairs, are left out."""
    known, labels = project.store.fields(), dict[str, list[Truth]]()
    for _, row in rows:
        for name, truth in row.fields.items():
            labels.setdefault(name, []).extend(filter(None, [truth]))
    pointed = [name for name, truths in labels.items() if any(truth.xpaths for truth in truths)]
    examples = [Example(row, project.tree_path(page)) for page, row in rows]
    untyped = (name for name in pointed if not any(truth.type for truth in labels[name]))
    declared = {name: known[name].type for name in untyped if name in known}
    kinds, specs = check_examples(examples, pointed, declared) if pointed else {}, {}
    written = {name: str(spec) for _, row in rows for name, spec in row.types.items()}
    for name, truths in labels.items():
        if name in kinds:
            specs[name] = FieldSpec(kinds[name])
        elif not truths:
            specs[name] = known.get(name) or read_spec(written.get(name) or POINTED_AT.get(name, FieldType.TEXT))
        elif truths[0].members and isinstance(truths[0].members[0], str):
            kind = next((truth.type for truth in truths if truth.type), FieldType.TEXT)
            specs |= {} if kind == FieldType.NAMED_LINK else {name: FieldSpec(kind, kind != FieldType.LONG_TEXT)}
    return specs


def _gist(label: Label) -> tuple[str, str, list[str]]:
    return label.kind, label.author, list(label.values) or list(label.xpaths)
