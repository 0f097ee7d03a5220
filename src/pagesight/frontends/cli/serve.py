from dataclasses import replace
from typing import Annotated

import typer

from pagesight.common.errors import PagesightError
from pagesight.common.extras import require
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, loading, reading, takes

AllowPrivate = Annotated[
    bool, typer.Option("--allow-private", help="Turn the guard against private and loopback addresses off.")
]
AllowAddress = Annotated[
    list[str] | None,
    typer.Option(metavar="NETWORK", help="Let the guard pass this, such as 10.1.0.0/16; may be repeated."),
]

_QUEUE = 8  # requests for each job


@takes(reading, loading, fetching)
def serve(
    options: Options,
    host: shared.Host = "127.0.0.1",
    port: shared.Port = 8000,
    queue: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Requests to hold at once. By default, 8 for each job.")
    ] = None,
    max_body: Annotated[float, typer.Option(min=0, metavar="MB", help="The largest request.")] = 16,
    api_key: Annotated[
        str | None,
        typer.Option(metavar="KEY", envvar="PAGESIGHT_API_KEY", help="What callers must send as a bearer token."),
    ] = None,
    allow_address: AllowAddress = None,
    allow_private: AllowPrivate = False,
) -> None:
    """Serve extraction over HTTP, with a playground at /."""
    require("serve", "The service")
    from pagesight.frontends.service.admission import Limits
    from pagesight.frontends.service.app import create_app
    from pagesight.frontends.web import is_loopback, run_server
    from pagesight.reading.extractor import Extractor

    if not (api_key or is_loopback(host)):
        shared.complain("Anyone who can reach this address can use the service. Set PAGESIGHT_API_KEY.")
    with Extractor(**_guarded(options, allow_address, allow_private)) as extractor:
        engine = extractor.engine
        engine.start()
        limits = Limits(queue or _QUEUE * engine.loader.jobs, round(max_body * 2**20), api_key, is_loopback(host))
        run_server(create_app(engine, limits), host, port, shared.announce, grace=2 * options["timeout"])


@takes(reading, loading, fetching)
def mcp(options: Options, allow_address: AllowAddress = None, allow_private: AllowPrivate = False) -> None:
    """Offer extraction to an agent as an MCP tool, on standard input and output."""
    require("mcp", "The MCP server")
    from pagesight.frontends.service.mcp import create_server
    from pagesight.reading.extractor import Extractor

    with Extractor(**_guarded(options, allow_address, allow_private)) as extractor:
        engine = extractor.engine
        create_server(engine).run()


def _guarded(options: Options, allowed: list[str] | None, allow_private: bool) -> Options:
    if options["fetching"].headers and not options["fetching"].header_hosts:
        raise PagesightError("A caller could have --header sent to any site. Name its hosts with --header-host.")
    return options | {"fetching": replace(options["fetching"], guard=not allow_private, allow_addresses=allowed or ())}
