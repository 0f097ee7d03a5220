"""Extraction on Ray Data: a warm browser and model in each actor, and one keeper of the hosts' limits for all."""

import asyncio
import json
import logging
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray
import ray.data
from ray.exceptions import ObjectLostError, RayActorError

from pagesight.common.addresses import is_url
from pagesight.common.errors import PagesightError
from pagesight.crawling.crawl import Crawl
from pagesight.crawling.scheduler import Scheduler
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Visit
from pagesight.fetching.hosts import Hosts
from pagesight.fetching.options import Fetching
from pagesight.output.jsonl import json_line
from pagesight.reading.extractor import Extractor
from pagesight.record.result import Result, result_from
from pagesight.record.row import Columns
from pagesight.record.schema import Schema
from pagesight.sources.backlog import Backlog
from pagesight.sources.requests import Request, as_request

BATCH = 16  # pages of one task, which is run again if its worker dies

_AT_ONCE = 50_000  # pages of the command's that are in the cluster at a time
_DEATHS = (RayActorError, ObjectLostError)  # of an actor, or of its node
_LEASE = 6  # seconds, for which a worker that has died keeps its turn at a host
_TRIES = 5  # further ones of a crawl's page, after such a death


class _SharedGate:
    def __init__(self, keeper: Any):
        self._keeper = keeper
        self._renewing: dict[int, asyncio.Task[None]] = {}

    async def enter(self, host: str, delay: float) -> int | None:
        if (turn := await self._keeper.enter.remote(host, delay)) is not None:
            self._renewing[turn] = asyncio.create_task(self._renew(host, turn))
        return turn

    async def leave(self, host: str, turn: int, *, failed: bool, rest: float) -> None:
        if renewing := self._renewing.pop(turn, None):
            renewing.cancel()
        await self._keeper.leave.remote(host, turn, failed=failed, rest=rest)

    async def _renew(self, host: str, turn: int) -> None:
        while True:
            await asyncio.sleep(_LEASE / 4)
            self._keeper.renew.remote(host, turn)

    async def pace(self, host: str) -> None:
        await self._keeper.pace.remote(host)


def host_limits(fetching: Fetching | None = None) -> Any:
    """An actor that holds each host's limits for all that share it. It stays on this node, and outlives workers."""
    fetching, here = fetching or Fetching(), ray.get_runtime_context().get_node_id()
    keeper = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1, max_concurrency=100_000)(Hosts)
    return keeper.options(label_selector={"ray.io/node-id": here}).remote(
        fetching.host_concurrency, fetching.host_rate, _LEASE
    )


class Extract:
    """A callable for `Dataset.map_batches(..., batch_format="pyarrow")`.

    Each row gains the columns of Parquet output, and its whole record as JSON in `record`.

    Args:
        column: The one that holds each page's URL, path or bytes.
        limits: From `host_limits`. Without it, each actor keeps to the hosts' limits by itself.
        options: For the `Extractor`. `jobs` is 1 unless given.
    """

    def __init__(self, column: str = "url", *, limits: Any = None, base_url: str | None = None, **options: Any):
        self._column, self._base_url = column, base_url
        options.setdefault("jobs", 1)
        self._engine = Extractor(**options).engine
        self._tutors = self._engine.tutors()
        if limits:
            self._engine.loader.network.gate = _SharedGate(limits)

    def __call__(self, batch: pa.Table) -> pa.Table:
        records = self.records([as_request(source or "") for source in batch[self._column].to_pylist()])
        columns = Columns(self._engine.schema, [name for name in batch.column_names if name != self._column])
        table = columns.arrow_table(map(columns.row, records))
        for name, column in columns.inputs.items():  # with the types that they have
            table = table.set_column(table.column_names.index(column), column, batch[name])
        return table.append_column("record", pa.array([json_line(record).decode().strip() for record in records]))

    def records(self, requests: Sequence[Request]) -> list[dict[str, Any]]:
        results = self._engine.in_order(self._engine.requests(requests), self._base_url, self._tutors)
        return [result.to_dict() for result in results]


class _ExtractRequests(Extract):
    """The command's own requests travel as JSON. An error that stops the run comes back as a row."""

    def __call__(self, batch: pa.Table) -> pa.Table:
        try:
            rows = self.records([Request(*json.loads(request)) for request in batch["item"].to_pylist()])
        except PagesightError as error:
            rows = [{"stop": str(error)}]
        return pa.table({"record": list(map(json.dumps, rows))})


def extract(
    dataset: ray.data.Dataset, column: str = "url", *, actors: int | None = None, **options: Any
) -> ray.data.Dataset:
    """Maps `Extract` over a data set, with the hosts' limits shared. By default there is an actor for each CPU."""
    return _mapped(Extract, dataset, actors, {"column": column, **options})


def results_from_cluster(
    backlog: Backlog, address: str | None, schema: Schema, ordered: bool, options: Mapping[str, Any]
) -> Iterator[Result]:
    with _connected(address):
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars, context.execution_options.preserve_order = False, ordered
        requests = iter(backlog) if ordered else backlog.by_turns()
        while items := [_travelling(request) for request in islice(requests, _AT_ONCE)]:
            blocks = [pa.table({"item": items[start : start + BATCH]}) for start in range(0, len(items), BATCH)]
            actors = min(len(blocks), _actors(options))
            for row in _mapped(_ExtractRequests, ray.data.from_arrow(blocks), actors, options).iter_rows():
                if "stop" in (record := json.loads(row["record"])):
                    raise PagesightError(record["stop"])
                yield result_from(record, schema)


class _CrawlWorker:
    def __init__(self, limits: Any, options: Mapping[str, Any]):
        self._engine = Extractor(**options).engine
        self._engine.loader.network.gate = _SharedGate(limits)

    def is_ready(self) -> None:
        pass

    async def visit(self, task: Task) -> Visit:
        return await asyncio.wrap_future(self._engine.crawl_visit(task))


class _CrawlWorkers:
    """Each page goes to the least busy actor, and to another if that one dies.

    Ray would restart an actor itself, but its pages would wait for ever where no node has room for it.
    """

    def __init__(self, options: Mapping[str, Any]):
        self.jobs, self.count = options.get("jobs") or 1, _actors(options)
        self._arguments = host_limits(options["fetching"]), {**options, "jobs": self.jobs}
        self._busy: dict[Any, int] = {}
        self._starting: dict[Any, Future[None]] = {}
        self._lock = threading.RLock()
        self._receiver = ThreadPoolExecutor(1)  # Ray calls back on a thread that would deadlock on a call to Ray
        for _ in range(self.count):
            self._start_one()

    def visit(self, task: Task) -> Future[Visit]:
        visited = Future[Visit]()
        self._send(task, visited, _TRIES)
        return visited

    def _start_one(self) -> None:
        actor = ray.remote(num_cpus=0.9 * self.jobs)(_CrawlWorker).remote(*self._arguments)
        self._busy[actor], self._starting[actor] = 0, actor.is_ready.remote().future()

    def _send(self, task: Task, visited: Future[Visit], tries: int) -> None:
        with self._lock:
            actor = min(self._busy, key=lambda actor: (not self._starting[actor].done(), self._busy[actor]))
            self._busy[actor] += 1
        receive = partial(self._receive, actor, task, visited, tries)
        actor.visit.remote(task).future().add_done_callback(lambda answer: self._receiver.submit(receive, answer))

    def _receive(self, actor: Any, task: Task, visited: Future[Visit], tries: int, answer: Future[Visit]) -> None:
        has_died = isinstance(error := answer.exception(), _DEATHS)
        with self._lock:
            if actor in self._busy:
                self._busy[actor] -= 1
                if has_died:
                    del self._busy[actor], self._starting[actor]
                    ray.kill(actor)  # one that was only out of reach would keep its processor
                    self._start_one()
        with suppress(InvalidStateError):  # the crawl has been stopped
            if has_died and tries and not visited.cancelled():
                self._send(task, visited, tries - 1)
            elif has_died:
                visited.set_exception(PagesightError(f"Ray's workers keep dying. Go on with --resume. {error}"))
            elif error:
                visited.set_exception(error)
            else:
                visited.set_result(answer.result())


@contextmanager
def crawl_on_cluster(scheduler: Scheduler, address: str | None, options: Mapping[str, Any]) -> Iterator[Crawl]:
    """The frontier stays here."""
    with _connected(address):
        workers, a_shop = _CrawlWorkers(options), options["fetching"].host_concurrency + 2
        yield Crawl(scheduler, workers.visit, at_once=BATCH * workers.jobs * workers.count, a_shop=a_shop)


@contextmanager
def _connected(address: str | None) -> Iterator[None]:
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # its warnings are about its own internals
    try:
        ray.init(
            address, logging_level=logging.ERROR, log_to_driver=False, include_dashboard=False if not address else None
        )
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise PagesightError(f"Ray cannot be reached at {address}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


def _mapped(
    worker: type, dataset: ray.data.Dataset, actors: int | None, options: Mapping[str, Any]
) -> ray.data.Dataset:
    if not ray.is_initialized():
        ray.init()
    limits = host_limits(options.get("fetching"))
    return dataset.map_batches(
        worker,
        batch_size=BATCH,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=actors or _actors(options)),
        num_cpus=0.9 * (options.get("jobs") or 1),  # the rest is left for reading and writing
        fn_constructor_kwargs={"limits": limits, **options, "jobs": options.get("jobs") or 1},
    )


def _actors(options: Mapping[str, Any]) -> int:
    return max(1, int(ray.cluster_resources().get("CPU", 1) // (options.get("jobs") or 1)))


def _travelling(request: Request) -> str:
    """Workers have another working directory."""
    if not isinstance(request.source, str) or request.source == "-":
        raise PagesightError("--ray cannot read standard input. Give files or URLs.")
    is_path = not is_url(request.source) and os.path.exists(request.source.partition("#")[0])  # noqa: PTH110
    source = str(Path(request.source).absolute()) if is_path else request.source
    return json.dumps([source, request.name, request.columns, request.gets_headers, request.fault])
