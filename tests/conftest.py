import os
import signal
import string

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright
from shops import Shop, running
from support import HASTY, Site, write_labels

from pagesight import Extractor
from pagesight.common.background import BackgroundLoop
from pagesight.page.browser.chromium import find_chromium
from pagesight.reading.loader import Loader
from recipes.generated_pages import generate

# Sums then add up in one order on every machine, so that training runs can be compared.
os.environ["OMP_NUM_THREADS"] = "1"
# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile("seeded")


BROWSER_FIXTURES = {"extractor", "render", "page", "studio", "service", "report", "exported", "corrections"}
LONGEST_FILES = {"tiny_shops", "neural_training", "studio", "training", "ray", "history", "layouts", "taught_fields"}


def pytest_collection_modifyitems(items):
    """A process runs whole files. With the long ones first, none is left to work alone at the end."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in LONGEST_FILES)


def pytest_itemcollected(item):
    """`make check` leaves out the tests that have a mark. Most get theirs from their fixtures or parameters."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    asks_for_one = any(parameters.get(name) is True for name in ("browser", "reader", "read"))
    if asks_for_one or BROWSER_FIXTURES & set(item.fixturenames):
        item.add_marker("browser")
    if "tiny_encoders" in item.fixturenames:
        item.add_marker("network")


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    os.environ["PAGESIGHT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def extractor():
    with Extractor(fetching=HASTY) as warm:
        yield warm


@pytest.fixture(scope="session")
def render():
    """From HTML to its tree, in the real browser."""
    loop, loader = BackgroundLoop(), Loader()

    def tree_of(html, base_url=None):
        return (
            loop.submit(loader.load(html.encode() if isinstance(html, str) else html, base_url=base_url)).result().tree
        )

    yield tree_of
    loop.close(loader.close)


@pytest.fixture
def site():
    server = Site()
    yield server
    server.stop()


@pytest.fixture
def whole_shop():
    with running(Shop()) as server:
        yield server


@pytest.fixture
def small_shop(whole_shop):
    whole_shop.products = whole_shop.products[:10]
    return whole_shop


@pytest.fixture
def history(tmp_path):
    return tmp_path / "shop.db"


@pytest.fixture
def other_site():
    server = Site()
    yield server
    server.stop()


@pytest.fixture
def page():
    """A Playwright page of the caller's own."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser.new_page(viewport={"width": 1366, "height": 900})
        browser.close()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A labels file with 48 generated pages beside it, of which the last 12 are the test split."""
    folder = tmp_path_factory.mktemp("corpus")
    rows = [row | {"split": "train" if n < 36 else "test"} for n, row in enumerate(generate(folder, 48))]
    return write_labels(folder / "labels.jsonl", rows)


@pytest.fixture(scope="session")
def tiny_encoders(tmp_path_factory):
    """Folders with small, untrained encoders, by the name of their class. Their word pieces are single characters."""
    import tokenizers
    import torch
    import transformers

    letters = [*string.ascii_lowercase, *string.digits]
    vocabulary = [
        "[PAD]",
        "[UNK]",
        "jug",
        "cart",
        *letters,
        *(f"##{letter}" for letter in letters),
        *string.punctuation,
    ]
    backend = tokenizers.Tokenizer(
        tokenizers.models.WordPiece({token: n for n, token in enumerate(vocabulary)}, unk_token="[UNK]")
    )
    backend.normalizer = tokenizers.normalizers.BertNormalizer()
    backend.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    size = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    sparse = {
        "max_position_embeddings": 4096,
        "attention_type": "block_sparse",
        "block_size": 16,
        "num_random_blocks": 2,
    }
    folders = {}
    for name, extra_settings in (
        ("Bert", {}),
        ("BigBird", sparse),
        ("MarkupLM", {"max_position_embeddings": 514, "max_depth": 8}),
    ):
        folders[name] = tmp_path_factory.mktemp(name)
        torch.manual_seed(0)
        config = getattr(transformers, f"{name}Config")(vocab_size=len(vocabulary), **size, **extra_settings)
        transformers.AutoModel.from_config(config).save_pretrained(folders[name])
        transformers.PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="[UNK]").save_pretrained(folders[name])
    return {name: str(folder) for name, folder in folders.items()}
