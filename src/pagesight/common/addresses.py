"""Web addresses."""

import base64
import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

_AUTHORITY = re.compile(r"https?://[^/?#]*", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=://)([^/?#\s]*)@")
# With a sign that should have been percent-encoded, or without a scheme. Such an address fails, but is reported.
_MISTYPED_CREDENTIALS = re.compile(
    r"(?<=://)[\w.%-]+:(?!\d*(?:[/?#\s]|$))\S*@|^(?!mailto)[\w.%-]{2,}:[^\s/\\]+@(?=[\w.-]+[:/])"
)


def is_url(source: str) -> bool:
    return source[:8].lower().startswith(("http://", "https://"))


def without_credentials(text: str) -> str:
    """
    >>> without_credentials("https://ann:p@ss@shop.example/a@b")
    'https://shop.example/a@b'
    >>> without_credentials("https://ann:p#s/s@shop.example:81/"), without_credentials("ann:pass@shop.example/")
    ('https://shop.example:81/', 'shop.example/')
    """
    return _MISTYPED_CREDENTIALS.sub("", _CREDENTIALS.sub("", text)) if "@" in text else text


def basic_authorization(url: str) -> dict[str, str]:
    """The header that stands for the user and password in an address."""
    found = re.match(rf"\w+://{_CREDENTIALS.pattern}", url)
    if not found:
        return {}
    pair = unquote(found[1] if ":" in found[1] else f"{found[1]}:")
    return {"Authorization": f"Basic {base64.b64encode(pair.encode(errors='replace')).decode()}"}


def host_of(url: str) -> str:
    """With its port, unless that is the scheme's own. Empty for anything but a web address.

    >>> host_of("https://ann@Shop.example:443/a"), host_of("http://[::1]:81"), host_of("jug.html")
    ('shop.example', '[::1]:81', '')
    """
    found = _AUTHORITY.match(url)
    return _host(found[0]) if found else ""


@lru_cache(maxsize=4096)
def _host(authority: str) -> str:
    try:
        parts = urlsplit(authority)
        name, port = parts.hostname or "", parts.port
        name = f"[{name}]" if ":" in name else name if name.isascii() else _in_ascii(name)
    except ValueError:
        return ""
    return name if port in (None, 443 if parts.scheme == "https" else 80) else f"{name}:{port}"


def _in_ascii(name: str) -> str:
    """As browsers do. Python's codec follows an older standard, and would give another site's name.

    >>> _in_ascii("straße.test")
    'xn--strae-oqa.test'
    """
    import idna

    labels = idna.uts46_remap(name, std3_rules=False).split(".")
    return ".".join(label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in labels)


def without_port(host: str) -> str:
    """
    >>> without_port("shop.example:81"), without_port("[::1]")
    ('shop.example', '[::1]')
    """
    return host if host.endswith("]") else host.rpartition(":")[0] or host


def origin_of(url: str) -> str:
    return f"{url.partition(':')[0].lower()}://{host_of(url)}"


def with_credentials_of(model: str, url: str) -> str:
    """Gives an address the user and password of another, if both have one origin.

    >>> with_credentials_of("https://ann:pass@shop.example/", "https://shop.example/jug")
    'https://ann:pass@shop.example/jug'
    """
    found = re.match(rf"\w+://{_CREDENTIALS.pattern}", model)
    is_due = found and origin_of(model) == origin_of(url)
    return found[0] + without_credentials(url).partition("://")[2] if found and is_due else url
