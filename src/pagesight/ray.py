"""pagesight in your own Ray Data pipeline."""

from pagesight.common.extras import require

require("ray", "pagesight.ray")

from pagesight.frontends.cluster import Extract, extract, host_limits  # noqa: E402

__all__ = ["Extract", "extract", "host_limits"]
