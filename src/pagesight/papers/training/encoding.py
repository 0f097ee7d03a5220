"""Examples as arrays, worked out once and kept in the cache."""

from collections.abc import Mapping

import numpy as np
import safetensors.numpy

from pagesight.common.files import write_atomically
from pagesight.papers.moeef.tokens import TokenNetwork
from pagesight.papers.neural.network import Encoded, Network
from pagesight.papers.training.guidance import guidance_for
from pagesight.training.datasets.cache import cache_folder
from pagesight.training.datasets.entities import entity_spans
from pagesight.training.examples import Example, digest, fingerprint
from pagesight.values import FieldType


def encode_example(network: Network, example: Example, kinds: Mapping[str, FieldType]) -> Encoded:
    settings, is_guided = network.settings, getattr(network.settings, "guided", False)
    kind = digest(settings.encoding_version, network.encoding, is_guided, settings.encoder, settings.revision, kinds)
    path = cache_folder() / "encoded" / kind / f"{fingerprint([example], network.fields)}.safetensors"
    if path.exists():
        return safetensors.numpy.load(path.read_bytes())
    tree = example.tree()
    guidance = guidance_for(example, tree, kinds) if is_guided else None
    if isinstance(network, TokenNetwork):
        entities = [entity_spans(example.page, tree, name, kind) for name, kind in kinds.items()]
        page = network.encode_entities(tree, entities)
    else:
        page = network.encode(tree, guidance.targets if guidance else [example.targets(tree, name) for name in kinds])
    if guidance:
        network.guide(page, tree, guidance)
    write_atomically(path, safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in page.items()}))
    return page
