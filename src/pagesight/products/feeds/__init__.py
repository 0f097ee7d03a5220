"""The catalogues that shop platforms publish. A further platform is one more module, and its name here."""

from pagesight.page import RenderTree
from pagesight.products.feeds.platform import Feed, Platform
from pagesight.products.feeds.shopify import Shopify
from pagesight.products.feeds.woocommerce import WooCommerce

PLATFORMS: dict[str, Platform] = {platform.name: platform for platform in (Shopify(), WooCommerce())}


def feed_of(tree: RenderTree) -> Feed | None:
    """Only by what the page shows: no shop is asked whether it has one."""
    return next((Feed(name, root) for name, platform in PLATFORMS.items() if (root := platform.root_in(tree))), None)
