"""From a loaded page to its result. This is the part that takes a processor, and so may run in a worker."""

import logging
import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import ErrorCode, PageError
from pagesight.extraction.answers import answer
from pagesight.extraction.loader import Loaded, Unparsed
from pagesight.fetching.responses import now
from pagesight.models import Model, load_model
from pagesight.record.result import MIN_PROBABILITY, Failure, Result
from pagesight.render import Rendered
from pagesight.render.blocking import refusal
from pagesight.tree.markup import without_markup

_log = logging.getLogger("pagesight")


@dataclass(frozen=True)
class Reader:
    model_name: str | os.PathLike[str]
    markup: bool
    min_confidence: float

    @cached_property
    def model(self) -> Model:
        return load_model(self.model_name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.model_name, self.markup, self.min_confidence)

    def read(self, name: str, page: Loaded) -> Result:
        try:
            return self._read(name, page.render() if isinstance(page, Unparsed) else page)
        except Exception as error:
            return self.failed(name, error)

    def failed(self, name: str, error: Exception) -> Result:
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
        )

    def _read(self, name: str, page: Rendered) -> Result:
        tree, card = page.tree if self.markup else without_markup(page.tree), self.model.card
        prediction = self.model.predict(tree)
        fields, variants = answer(tree, card, prediction)
        result = Result(
            source=name,
            url=tree.url and without_credentials(tree.url),
            fetched_at=tree.fetched_at,
            http_status=tree.http_status,
            model=card.label,
            transferred=page.transferred,
        )
        has_offer = (prediction.probability or 0) >= MIN_PROBABILITY and fields.get("price", True)
        if not has_offer and (sign := refusal(page.tree)):
            return replace(result, error=Failure(ErrorCode.BLOCKED, f"this is a block page: {sign}"))

        fields = {key: own if own and own.confidence >= self.min_confidence else None for key, own in fields.items()}
        if page.screenshot:
            from pagesight.output.screenshot import annotate

            result = replace(result, screenshot=annotate(page.screenshot, fields))
        probability = None if prediction.probability is None else round(prediction.probability, 3)
        return replace(result, probability=probability, fields=fields, variants=variants)
