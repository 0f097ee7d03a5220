"""Saved cookies and local storage, handed to each site apart."""

import json
import os
import re
from pathlib import Path
from typing import Any

from pagesight.common.addresses import host_of, without_port
from pagesight.common.errors import PagesightError
from pagesight.sources.encoding import decode

State = dict[str, list[dict[str, Any]]]  # as Playwright saves it: `cookies` and `origins`

_LATEST_SECOND = 253_402_300_799  # the end of the year 9999. A larger expiry is in milliseconds
_OPAQUE = re.compile(r"[^\s]{16,}")


def read_state(path: str | os.PathLike[str] | None) -> State:
    if path is None:
        return {"cookies": [], "origins": []}
    try:
        text = decode(Path(path).read_bytes(), html=False).strip()
        stored = json.loads(text) if text.startswith(("{", "[")) else _netscape(text)
        stored = {"cookies": stored} if isinstance(stored, list) else stored
        origins = [
            {"localStorage": [], **origin, "origin": str(origin["origin"])} for origin in stored.get("origins", [])
        ]
        return {"cookies": list(map(_cookie, stored["cookies"])), "origins": origins}
    except OSError as error:
        raise PagesightError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError):
        raise PagesightError(
            f"{path} is not a cookies.txt file, a JSON list of cookies with name, value and domain, or Playwright's"
            " storage state."
        ) from None


def state_for(state: State, host: str) -> State:
    """What belongs to a host, to a domain above it, or to one below it."""
    site = without_port(host).removeprefix("www.")

    def belongs(domain: str) -> bool:
        domain = domain.lstrip(".").lower()
        return f".{without_port(host)}".endswith(f".{domain}") or f".{domain}".endswith(f".{site}")

    return {
        "cookies": [cookie for cookie in state["cookies"] if belongs(cookie["domain"])],
        "origins": [origin for origin in state["origins"] if belongs(without_port(host_of(origin["origin"])))],
    }


def may_name_a_session(state: State, name: str, value: str) -> bool:
    """A choice, such as a currency, has a short value. The user's saved cookies are always sent."""
    return bool(_OPAQUE.fullmatch(value)) and all(saved["name"] != name for saved in state["cookies"])


def _netscape(text: str) -> list[dict[str, Any]]:
    cookies = []
    for line in text.splitlines():
        if line.strip() and not (entry := line.removeprefix("#HttpOnly_")).startswith("#"):
            domain, below, path, secure, expires, name, *value = entry.split("\t")
            domain = "." * (below.upper() == "TRUE") + domain.lstrip(".")
            flags = {"secure": secure.upper() == "TRUE", "expires": expires or -1, "httpOnly": entry != line}
            cookies.append({"name": name, "value": "\t".join(value), "domain": domain, "path": path, **flags})
    return cookies


def _cookie(cookie: dict[str, Any]) -> dict[str, Any]:
    """Browser extensions spell some keys their own way."""
    spelling = str(cookie.get("sameSite") or "").lower()
    same_site = {"strict": "Strict", "none": "None", "no_restriction": "None"}.get(spelling)
    domain, expires = str(cookie["domain"]), float(cookie.get("expires") or cookie.get("expirationDate") or 0)
    return {
        **{key: str(cookie[key]) for key in ("name", "value")},
        "domain": "." * (not cookie["hostOnly"]) + domain.lstrip(".") if "hostOnly" in cookie else domain,
        "path": cookie.get("path") or "/",
        "expires": expires / 1000 if expires > _LATEST_SECOND else expires or -1,
        "httpOnly": bool(cookie.get("httpOnly")),
        "secure": bool(cookie.get("secure")),
        "sameSite": same_site or "Lax",
    }
