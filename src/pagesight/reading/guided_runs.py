"""Many given pages, each read with what its shop's earlier pages have taught."""

from collections import OrderedDict
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from pagesight.crawling.visit import Visit
from pagesight.layouts.guide import Guide
from pagesight.layouts.tutor import Tutor
from pagesight.layouts.tutors import Tutors
from pagesight.record.result import Result
from pagesight.sources.requests import Request
from pagesight.values.addresses import site_name

_LONGEST_WAIT = 300  # later pages that may be read while a page is held back


class _Reading(NamedTuple):
    number: int
    request: Request
    result: Result | None = None


class GuidedRun:
    """Whoever has the pages `start`s each one, and hands the work to `results`."""

    def __init__(
        self, tutors: Tutors | None, visit: Callable[[Request, Guide | None], Future[Visit]], *, is_ordered: bool
    ):
        self._tutors, self._visit, self._is_ordered = tutors, visit, is_ordered
        self._started = self._given = 0
        self._first_readings: dict[Future[Visit], _Reading] = {}
        self._repeats: dict[Future[Visit], _Reading] = {}
        self._held = OrderedDict[int, Tutor[_Reading]]()  # by number
        self._final: dict[int, Result] = {}

    def start(self, request: Request) -> Future[Visit]:
        reading, tutor = _Reading(self._started, request), self._tutor(request)
        self._started += 1
        future = self._visit(request, tutor.guide(reading.number, is_likely_a_product=True) if tutor else None)
        self._first_readings[future] = reading
        return future

    def results(self, visits: Iterable[Future[Visit]]) -> Generator[Result, None, None]:
        """`visits` are the futures that `start` has given."""
        try:
            for future in visits:
                self._note(self._first_readings.pop(future), future.result())
                self._note_repeats([repeat for repeat in self._repeats if repeat.done()])
                while self._held and next(iter(self._held)) < self._started - _LONGEST_WAIT:
                    self._finish(self._held[next(iter(self._held))])
                yield from self._ready()
            while self._held:
                self._finish(self._held[next(iter(self._held))])
                yield from self._ready()
            if self._tutors:
                self._tutors.save()
        finally:
            for future in self._repeats:
                future.cancel()

    def _tutor(self, request: Request) -> Tutor[_Reading] | None:
        site = site_name(request.source) if isinstance(request.source, str) and not request.fault else ""
        return self._tutors[site] if self._tutors and site else None

    def _note(self, reading: _Reading, visit: Visit) -> None:
        if not (tutor := self._tutor(reading.request)):
            self._final[reading.number] = visit.result
            return
        self._held[reading.number] = tutor
        self._take(
            tutor, tutor.note(reading.number, visit.result, visit.lessons, reading._replace(result=visit.result))
        )

    def _note_repeats(self, futures: Iterable[Future[Visit]]) -> None:
        for future in futures:
            self._note(self._repeats.pop(future), future.result())

    def _finish(self, tutor: Tutor[_Reading]) -> None:
        self._take(tutor, tutor.finish())
        while self._repeats:
            self._note_repeats(wait(self._repeats, return_when=FIRST_COMPLETED).done)

    def _take(self, tutor: Tutor[_Reading], released: Iterable[_Reading]) -> None:
        for number, _, result in released:
            assert result
            self._final[number] = result
            del self._held[number]
        while repeat := tutor.next_repeat():
            self._repeats[self._visit(repeat[0].request, repeat[1])] = repeat[0]

    def _ready(self) -> Generator[Result, None, None]:
        while self._given in self._final if self._is_ordered else self._final:
            yield self._final.pop(self._given if self._is_ordered else next(iter(self._final)))
            self._given += 1
