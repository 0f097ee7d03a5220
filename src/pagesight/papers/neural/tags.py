"""The tag names that networks tell apart. Saved models count on their order."""

TAGS = """
    element a abbr address article aside audio b bdi blockquote body br button canvas caption center cite code dd del
    details dialog div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 header hr html i iframe
    img input ins label legend li main mark nav ol option p path picture pre s section select small source span strike
    strong sub summary sup svg table tbody td textarea tfoot th thead time tr u ul video
""".split()
_IDS = {tag: index for index, tag in enumerate(TAGS)}


def tag_id(tag: str) -> int:
    """Custom and rare elements share the first."""
    return _IDS.get(tag, 0)
