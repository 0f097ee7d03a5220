"""What no model uses, and users behind a proxy would pay for."""

import base64
import re

RESOURCE_TYPES = ("Font", "Media", "Ping")

# Analytics, advertising and session recording. Tag managers and A/B tools stay: they can change the page.
TRACKERS = """
    google-analytics.com analytics.google.com doubleclick.net googleadservices.com googlesyndication.com
    connect.facebook.net bat.bing.com clarity.ms analytics.tiktok.com ct.pinterest.com sc-static.net tr.snapchat.com
    ads-twitter.com snap.licdn.com hotjar.com fullstory.com mouseflow.com crazyegg.com contentsquare.net
    quantummetric.com criteo.com criteo.net taboola.com outbrain.com adnxs.com adsrvr.org amazon-adsystem.com
    scorecardresearch.com quantserve.com nr-data.net js-agent.newrelic.com mc.yandex.ru hm.baidu.com mixpanel.com
    amplitude.com cloudflareinsights.com monorail-edge.shopifysvc.com
""".split()
_PLAYERS = ("youtube.com/embed", "youtube-nocookie.com/embed", "player.vimeo.com/video")
_DRAWING = re.compile(r"\.(svg|gif|ico)\b|icon|logo|sprite", re.IGNORECASE)
# For `Fetch.fulfillRequest`. A list needs its photos' room to scroll as it would.
STAND_IN = {
    "responseCode": 200,
    "responseHeaders": [
        {"name": "Content-Type", "value": "image/svg+xml"},
        {"name": "Cache-Control", "value": "no-store"},
    ],
    "body": base64.b64encode(b'<svg xmlns="http://www.w3.org/2000/svg" width="250" height="250"/>').decode(),
}


def patterns() -> list[dict[str, str]]:
    """For `Fetch.enable`. They may catch more than `is_waste` does."""
    places = (f"*://{prefix}{name}/*" for name in (*TRACKERS, *_PLAYERS) for prefix in ("", "*."))
    return [*({"resourceType": kind} for kind in RESOURCE_TYPES), *({"urlPattern": place} for place in places)]


def is_waste(resource_type: str, url: str) -> bool:
    host, _, path = url.partition("://")[2].partition("/")
    places = (f".{host}", f".{host}/{path.partition('/')[0]}")
    names = tuple(f".{name}" for name in (*TRACKERS, *_PLAYERS))
    return resource_type in RESOURCE_TYPES or any(place.endswith(names) for place in places)


def is_a_photo(kind: str, url: str) -> bool:
    """A list that is explored has hundreds, and nothing is read from them."""
    return kind == "Image" and not _DRAWING.search(url)
