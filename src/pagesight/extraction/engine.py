"""What pagesight's own front ends need of an `Extractor`, kept off its public surface."""

from collections.abc import Iterable, Iterator

from pagesight.common.errors import PageError
from pagesight.extraction.extractor import Extractor
from pagesight.fetching.hosts import Gate
from pagesight.models import ModelCard
from pagesight.record.result import Result
from pagesight.sources.requests import Request, Source, requests_for


class Engine(Extractor):
    @property
    def card(self) -> ModelCard:
        return self._reader.model.card

    @property
    def jobs(self) -> int:
        return self._loader.jobs

    def requests(self, sources: Iterable[Source], url_column: str | None = None) -> Iterator[Request]:
        """The pages that the sources stand for. Sitemaps are fetched as pages would be."""
        return requests_for(sources, self._download, url_column)

    def failed(self, name: str, error: PageError) -> Result:
        """The record of a page that the front end itself could not get, or refused."""
        return self._reader.failed(name, error)

    def share_limits(self, gate: Gate) -> None:
        """Lets another keeper hold the hosts' limits, for engines in several processes."""
        self._loader.network.gate = gate
