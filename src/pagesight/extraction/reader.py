"""From a loaded page to its result. This is the part that takes a processor, and so may run in a worker."""

import logging
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.extraction.answers import answer, chance_of_its_kind, page_type
from pagesight.extraction.details import PageDetails
from pagesight.extraction.loader import Loaded, Unparsed
from pagesight.fetching.responses import now
from pagesight.models import Model, load_model
from pagesight.models.details.store import Detail, load_details
from pagesight.record.keys import MIN_PROBABILITY, Failure
from pagesight.record.result import Result
from pagesight.record.schema import Schema
from pagesight.render import Rendered
from pagesight.render.blocking import refusal
from pagesight.tree.markup import without_markup

_log = logging.getLogger("pagesight")


VARIANTS, WARNINGS = "variants", "warnings"  # may be asked for like fields

_IN_EVERY_RECORD = ("page_type", WARNINGS)


@dataclass(frozen=True)
class Reader:
    model_name: str | os.PathLike[str]
    markup: bool
    min_confidence: float

    @cached_property
    def model(self) -> Model:
        return load_model(self.model_name)

    @cached_property
    def details(self) -> dict[str, Detail]:
        return load_details(self.model_name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.model_name, self.markup, self.min_confidence)

    def choose_fields(self, names: Iterable[str] | None) -> tuple[str, ...]:
        """All of the model's, unless some are named. A string is split at its commas."""
        schema = self.model.card.schema
        offered = (*schema, *([VARIANTS] if schema.is_product else []))
        if names is None:
            return offered
        asked = {name.strip() for name in (names.split(",") if isinstance(names, str) else names)} - {""}
        if not asked or (unknown := asked - {*offered, *_IN_EVERY_RECORD}):
            cause = f"There is no field {min(unknown)!r}" if asked else "No field is named"
            raise PagesightError(f"{cause}. Give any of: {', '.join(offered)}.")
        return tuple(name for name in (*offered, *_IN_EVERY_RECORD) if name in asked)

    def schema(self, wanted: Collection[str]) -> Schema:
        return self.model.card.schema.only(wanted)

    def read(self, name: str, page: Loaded, wanted: Collection[str]) -> Result:
        try:
            return self._read(name, page.render() if isinstance(page, Unparsed) else page, wanted)
        except Exception as error:
            return self.failed(name, error, wanted)

    def failed(self, name: str, error: Exception, wanted: Collection[str]) -> Result:
        if not isinstance(error, PageError):  # one odd page must not end a long run
            _log.error("reading %r failed", name, exc_info=error)
            error = PageError(ErrorCode.INTERNAL, f"a fault in pagesight: {error!r}")
        return Result(
            source=name,
            url=error.url and without_credentials(error.url),
            error=Failure(error.code, without_credentials(str(error))),
            fetched_at=now() if error.http_status else None,
            http_status=error.http_status,
            model=self.model.card.label,
            _schema=self.schema(wanted),
        )

    def _read(self, name: str, page: Rendered, wanted: Collection[str]) -> Result:
        tree, card = page.tree if self.markup else without_markup(page.tree), self.model.card
        prediction = self.model.predict(tree)
        pointed, schema = answer(tree, card, prediction), self.schema(wanted)
        result = Result(
            source=name,
            url=tree.url and without_credentials(tree.url),
            fetched_at=tree.fetched_at,
            http_status=tree.http_status,
            model=card.label,
            transferred=page.transferred,
            _schema=schema,
        )
        has_offer = (prediction.probability or 0) >= MIN_PROBABILITY and pointed.fields.get("price", True)
        if not has_offer and (sign := refusal(page.tree)):
            return replace(result, error=Failure(ErrorCode.BLOCKED, f"this is a block page: {sign}"))

        fields = {field: pointed.fields.get(field) for field in schema}
        if (chance := chance_of_its_kind(prediction)) >= MIN_PROBABILITY:
            details = PageDetails(tree, card, self.details, pointed, chance)
            fields = {field: details.field(field) for field in schema}
            variants = details.subject.variants.listed if schema.is_product and VARIANTS in wanted else ()
            warnings = details.warnings(card.schema if WARNINGS in wanted else schema)
            result = replace(result, variants=variants, warnings=warnings)
        fields = {
            key: found if found and found.confidence >= self.min_confidence else None for key, found in fields.items()
        }
        if page.screenshot:
            from pagesight.output.screenshot import annotate

            result = replace(result, screenshot=annotate(page.screenshot, fields))
        probability = None if prediction.probability is None else round(prediction.probability, 3)
        return replace(result, page_type=page_type(card, prediction), probability=probability, fields=fields)
