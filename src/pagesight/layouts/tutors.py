"""The tutors of all the shops in a run."""

from collections import Counter, OrderedDict
from typing import Any

from pagesight.layouts.guide import Guide
from pagesight.layouts.tutor import Schooling, Tutor
from pagesight.values.addresses import site_name

_MOST = 1000  # in memory, of those that hold nothing back


class Tutors:
    def __init__(self, schooling: Schooling):
        self.schooling = schooling
        self._by_site, self._earlier_counts = OrderedDict[str, Tutor[Any]](), Counter[str]()

    def __getitem__(self, site: str) -> Tutor[Any]:
        if site not in self._by_site:
            self._make_room()
            self._by_site[site] = Tutor(site, self.schooling)
        self._by_site.move_to_end(site)
        return self._by_site[site]

    @property
    def counts(self) -> Counter[str]:
        return sum((tutor.counts for tutor in self._by_site.values()), self._earlier_counts)

    def second_opinion(self, url: str) -> Guide | None:
        return self[site].second_opinion() if (site := site_name(url)) else None

    def save(self) -> None:
        for tutor in self._by_site.values():
            tutor.save()

    def _make_room(self) -> None:
        idle = (site for site, tutor in self._by_site.items() if tutor.is_idle)
        if len(self._by_site) >= _MOST and (site := next(idle, None)):
            tutor = self._by_site.pop(site)
            tutor.save()
            self._earlier_counts += tutor.counts
