"""Labels out of a studio and into it, in the label format."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pagesight.common.errors import PageError
from pagesight.datasets.labelling.known_values import relative_to_labels
from pagesight.datasets.labels import LabelError, read_labels
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.quality import Item, Verdict
from pagesight.frontends.studio.store import Label
from pagesight.sources.requests import Request
from pagesight.training.examples import Example, check_examples
from pagesight.values import FieldType


def label_rows(project: Project, verdicts: Mapping[Item, Verdict], labels_file: Path) -> Iterator[dict[str, Any]]:
    """The settled labels. Guesses and open disputes are none of them."""
    kinds = project.store.fields()
    for page, about in project.store.pages().items():
        final = {name: verdict.final for name in kinds if (verdict := verdicts.get((page, name))) and verdict.final}
        if final:
            yield {
                "file": relative_to_labels(project.tree_path(page), labels_file).as_posix(),
                "source": about["source"],
                "shop": about["site"],
                **about["more"],
                "fields": {name: _field(kinds[name], labels[0]) for name, labels in final.items()},
                "labelled_by": {name: list(map(_author, labels)) for name, labels in final.items()},
            }


def import_labels(project: Project, path: Path, folder: Path) -> int:
    """Adds the pages too. No label is taken unless all are sound. Gives the number of new ones."""
    pages = read_labels(path, folder)
    requests = (Request(str(row.path), row.file) for row in pages)
    ids = [found for _, found in project.add_pages(requests)]
    if problems := [
        f"{row.where}: {found}" for row, found in zip(pages, ids, strict=True) if isinstance(found, PageError)
    ]:
        raise LabelError(problems)
    frozen = dict(zip(map(str, ids), pages, strict=True))
    known = project.store.fields()
    labelled = Counter(name for row in pages for name, truth in row.fields.items() if truth and truth.xpaths)
    examples = [Example(row, project.tree_path(page)) for page, row in frozen.items()]
    kinds = known | check_examples(examples, labelled, {name: known[name] for name in labelled if name in known})
    for name, kind in kinds.items():
        project.store.define_field(name, kind)

    labels, present = [], project.store.labels()
    for page, row in frozen.items():
        more = {"split": row.split, "kind": row.kind, "language": row.language, "hide_markup": row.hide_markup}
        project.describe(page, None if row.shop == row.file else row.shop, {key: v for key, v in more.items() if v})
        for name in row.fields.keys() & kinds.keys():
            truth = row.fields[name]
            place = (list(truth.xpaths), list(truth.values)) if truth else ([], [])
            for by in row.labelled_by.get(name) or [{"kind": "import", "name": path.name}]:
                label = Label(
                    page, name, by["kind"], by["name"], *place, accepted_from=by.get("accepted_from"), imported=True
                )
                labels += [label] * (label not in present)
    project.store.add_labels(labels)
    return len(labels)


def _field(kind: FieldType, label: Label) -> dict[str, Any] | None:
    return {"type": kind, "xpaths": label.xpaths, "values": label.values} if label.xpaths or label.values else None


def _author(label: Label) -> dict[str, str]:
    return {"kind": label.kind, "name": label.author} | (
        {"accepted_from": label.accepted_from} if label.accepted_from else {}
    )
