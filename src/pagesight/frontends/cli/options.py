"""The options that make an `Extractor`, declared once for every command that has one."""

import functools
import inspect
import re
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from pagesight.common.errors import PagesightError
from pagesight.fetching.options import Fetching
from pagesight.frontends.cli import shared

Options = dict[str, Any]  # `Extractor`'s arguments


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


def _value(metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, **more)


def reading(
    model: shared.ModelName = "default",
    no_markup: shared.NoMarkup = False,
    min_confidence: Annotated[float, _value("P", "Give null for a value whose confidence is below this.")] = 0,
    fields: Annotated[
        str | None,
        _value("NAME,...", "Give only these fields, such as price,variants, and skip the work for the others."),
    ] = None,
    corrections: Annotated[Path | None, _value("FILE", "Apply what `pagesight correct` has saved there.")] = None,
) -> Options:
    options = {"model": model, "markup": not no_markup, "min_confidence": min_confidence, "fields": fields}
    return options | {"corrections": corrections and corrections.absolute()}


def learning(
    no_layouts: Annotated[
        bool, _flag("--no-layouts", "Read each page by itself, and learn nothing of its shop.")
    ] = False,
) -> Options:
    return {"layouts": not no_layouts}


class When(StrEnum):
    ALWAYS = "always"
    AUTO = "auto"
    NEVER = "never"


def loading(
    browser: Annotated[
        When | None,
        typer.Option(help="When to render. auto does so only where the HTML is not enough, and is crawl's default."),
    ] = None,
    no_browser: Annotated[bool, _flag("--no-browser", "Only parse HTML, and fetch URLs over plain HTTP.")] = False,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", metavar="N", help="Pages to work on at once. By default, one a core.")
    ] = None,
    timeout: shared.Timeout = 30,
    no_sandbox: shared.NoSandbox = False,
) -> Options:
    if no_browser and browser not in (None, When.NEVER):
        raise PagesightError(f"--no-browser and --browser {browser} contradict each other.")
    choice = {When.ALWAYS: True, When.AUTO: "auto", When.NEVER: False, None: None}[
        When.NEVER if no_browser else browser
    ]
    return {"browser": choice, "jobs": jobs, "timeout": timeout, "sandbox": not no_sandbox}


def fetching(
    ignore_robots: Annotated[bool, _flag("--ignore-robots", "Do not read robots.txt.")] = False,
    host_concurrency: Annotated[int, _value("N", "Pages of one host that may load at once.")] = 2,
    host_rate: Annotated[float, _value("N", "Pages of one host that may start in a second; 0 for no limit.")] = 2,
    retries: Annotated[int, _value("N", "Further tries after a failure that may pass.")] = 2,
    proxy: Annotated[
        str | None, _value("URL", "Such as http://user:password@host:port.", envvar="PAGESIGHT_PROXY")
    ] = None,
    proxy_ca: Annotated[Path | None, _value("FILE", "The certificate of a proxy that opens TLS, as PEM.")] = None,
    cdp_url: Annotated[
        str | None, _value("URL", "Use the Chromium at this DevTools address.", envvar="PAGESIGHT_CDP_URL")
    ] = None,
    header: Annotated[
        list[str] | None, _value("'NAME: VALUE'", "Send this to the origins that you name; may be repeated.")
    ] = None,
    header_host: Annotated[
        list[str] | None, _value("HOST", "Send the headers only to this host; may be repeated.")
    ] = None,
    cookies: Annotated[Path | None, _value("FILE", "A cookies.txt file, or Playwright's saved login state.")] = None,
    user_agent: Annotated[str | None, _value("TEXT", "In place of the browser's own.")] = None,
    locale: Annotated[str | None, _value("TAG", "The language to ask for, such as de-CH.")] = None,
    viewport: Annotated[str, _value("WxH", "The window's size.")] = "1366x900",
    wait_for: Annotated[str | None, _value("SELECTOR", "Read a fetched page only once it shows this.")] = None,
    load_everything: Annotated[bool, _flag("--load-everything", "Also load fonts, video and trackers.")] = False,
) -> Options:
    if not (size := re.fullmatch(r"(\d+)[x×X](\d+)", viewport.strip())):
        raise PagesightError(f"The viewport must be like 1366x900, not {viewport!r}.")
    if not all(":" in line for line in header or []):
        raise PagesightError("A header must be `Name: value`.")
    options = Fetching(
        robots=not ignore_robots,
        host_concurrency=host_concurrency,
        host_rate=host_rate,
        retries=retries,
        proxy=proxy,
        proxy_ca=proxy_ca and proxy_ca.absolute(),
        cdp_url=cdp_url,
        headers={name.strip(): value.strip() for name, _, value in (line.partition(":") for line in header or [])},
        header_hosts=header_host or (),
        cookies=cookies and cookies.absolute(),
        user_agent=user_agent,
        locale=locale,
        viewport=(int(size[1]), int(size[2])),
        wait_for=wait_for,
        load_everything=load_everything,
    )
    return {"fetching": options}


def takes(*groups: Callable[..., Options]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command the groups' options, which it receives merged in its parameter `options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        declared = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "options"]
        added = {group: inspect.signature(group).parameters for group in groups}

        @functools.wraps(command)
        def run(**given: Any) -> None:
            options: Options = {}
            for group, names in added.items():
                options |= group(**{name: given.pop(name) for name in names})
            command(options=options, **given)

        parameters = [*declared, *(parameter for names in added.values() for parameter in names.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
