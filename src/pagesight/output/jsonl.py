"""One JSON record a line, in UTF-8 whatever the locale."""

import json
import re
from collections.abc import Mapping
from typing import Any

# Legal in JSON, but some readers end a line at them, terminals act on them, or UTF-8 cannot hold them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def json_line(record: Mapping[str, Any]) -> bytes:
    text = json.dumps(record, ensure_ascii=False, default=str)
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n"
