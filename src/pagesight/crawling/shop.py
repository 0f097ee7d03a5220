"""What a crawl keeps of one shop. It is plain data, and is stored as JSON."""

from dataclasses import dataclass, field


@dataclass
class Shop:
    number: int
    sites: list[str] = field(default_factory=list)  # its hosts, without "www."
    section: str | None = None  # the path that a start at one category keeps to
    pages: int = 0
    products: int = 0
    lists_cut_short: int = 0
    # By the code of a warning about variants: how many products have it, and the address of one.
    warned: dict[str, tuple[int, str]] = field(default_factory=dict)
    fruitless: dict[str, int] = field(default_factory=dict)  # by kind of link: pages in a row without anything new
    ways: dict[str, int] = field(default_factory=dict)  # how its pages were read, and how the audits went
    parts: dict[str, list[int]] = field(default_factory=dict)  # of addresses: how often the page was the same, and not
    language: str = ""  # of its start, like the next
    marks: list[str] = field(default_factory=list)  # in addresses
    editions: list[str] = field(default_factory=list)  # the mark of each other one
    edition: int = 0  # the number of the one that is being crawled
    categories: list[str] = field(default_factory=list)  # paths that are named like a cart, and list products
    home: str = ""  # the key of the page that its start led to
    start_chooses: bool = False  # its address may choose a branch or a language, which only its session remembers
    needs_a_session: bool = False
    bounces: int = 0  # pages that refused a visitor without a session, or sent one home
    feed: list[str] | None = None  # its platform and root
    feed_stage: str = ""
    feed_note: str = ""  # what became of it, in words
    # Of the addresses that are still worth a visit, once a feed has given records.
    product_shapes: list[str] | None = None
    has_lists: bool = False  # beyond its start
