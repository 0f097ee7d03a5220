"""Labels out of a studio: in the label format, or in a ZIP file with all its pages."""

import posixpath
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from pagesight.frontends.studio.label import REFERENCE, Label
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.quality import Item, Verdict
from pagesight.output.jsonl import json_line
from pagesight.record.schema import FieldSpec
from pagesight.training.datasets.labelling.known_values import relative_to_labels

LABELS = "labels.jsonl"
EXTRAS, EXTRAS_VERSION = "studio.json", 1  # what a ZIP file has beyond the label format


def label_rows(project: Project, verdicts: Mapping[Item, Verdict], labels_file: Path) -> Iterator[dict[str, Any]]:
    """The settled labels. Guesses and open disputes are none of them."""
    specs, known = project.store.fields(), {label.page for label in project.store.labels(purpose=REFERENCE)}
    typed = {name for (_, name), verdict in verdicts.items() if verdict.final and _field(specs[name], verdict.final[0])}
    for page, row in _page_rows(project, labels_file).items():
        final = {name: verdict.final for name in specs if (verdict := verdicts.get((page, name))) and verdict.final}
        untyped = {name: str(specs[name]) for name in final if name not in typed}
        if final:
            yield {
                **row,
                "fields": {name: _field(specs[name], labels[0]) for name, labels in final.items()},
                **({"types": untyped} if untyped else {}),
                "labelled_by": {name: list(map(_author, labels)) for name, labels in final.items()},
                **({"known": True} if page in known else {}),
            }


def write_bundle(project: Project, verdicts: Mapping[Item, Verdict], file: IO[bytes]) -> None:
    rows, pages = (
        list(label_rows(project, verdicts, project.folder / LABELS)),
        _page_rows(project, project.folder / LABELS),
    )
    labelled, settled = {row["file"] for row in rows}, (label for one in verdicts.values() for label in one.final)
    extras = {
        "version": EXTRAS_VERSION,
        "fields": {name: str(spec) for name, spec in project.store.fields().items()},
        "pages": [row for row in pages.values() if row["file"] not in labelled],
        "made_at": [[pages[label.page]["file"], label.field, label.author, label.made_at] for label in settled],
    }
    with zipfile.ZipFile(file, "w") as bundle:
        bundle.writestr(LABELS, b"".join(map(json_line, rows)))
        bundle.writestr(EXTRAS, json_line(extras))
        for page in pages:
            for path in filter(Path.exists, (project.tree_path(page), project.picture_path(page))):
                bundle.write(path, path.relative_to(project.folder))


def _page_rows(project: Project, labels_file: Path) -> dict[str, dict[str, Any]]:
    return {
        page: {
            "file": relative_to_labels(project.tree_path(page), labels_file).as_posix(),
            "source": about["source"],
            "shop": about["site"],
            **about["more"],
        }
        for page, about in project.store.pages().items()
    }


def _field(spec: FieldSpec, label: Label) -> dict[str, Any] | None:
    if not (label.xpaths or label.values):
        return None
    if not spec.has_members:
        return {"type": spec.type, "xpaths": label.xpaths, "values": label.values}
    are_members = len(label.xpaths) == len(label.values)
    containers = [posixpath.commonpath(label.xpaths)] if are_members else label.xpaths
    return {"type": spec.type, "containers": containers, "members": label.values}


def _author(label: Label) -> dict[str, str]:
    return {"kind": label.kind, "name": label.author} | (
        {"accepted_from": label.accepted_from} if label.accepted_from else {}
    )
