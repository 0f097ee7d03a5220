"""Optional dependencies. A missing one gives the command that installs it."""

from importlib.util import find_spec

from pagesight.common.errors import PagesightError

_EXTRAS = {  # what users know each by, and the modules that it brings
    "train": ("PyTorch", ("torch", "transformers", "accelerate")),
    "figures": ("PyTorch, Matplotlib and scikit-learn", ("torch", "transformers", "matplotlib", "sklearn")),
    "batch": ("warcio and PyArrow", ("warcio", "pyarrow")),
    "ray": ("Ray", ("ray", "pyarrow", "pandas")),
    "serve": ("FastAPI", ("fastapi", "uvicorn", "python_multipart", "prometheus_client")),
    "studio": ("FastAPI", ("fastapi", "uvicorn", "python_multipart")),
    "pandas": ("pandas", ("pandas",)),
    "scrapy": ("Scrapy", ("scrapy",)),
    "alerts": ("Apprise", ("apprise",)),
    "mcp": ("the MCP SDK", ("mcp",)),
}


def require(extra: str, purpose: str) -> None:
    known_as, modules = _EXTRAS[extra]
    if not all(map(find_spec, modules)):
        raise PagesightError(f"{purpose} needs {known_as}. In a clone of pagesight, run: pip install '.[{extra}]'")
