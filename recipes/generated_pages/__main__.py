"""Usage: python -m recipes.generated_pages DIR. Writes DIR/generated/*.html, and prints their labels."""

import json
import sys
from pathlib import Path

from . import generate

for row in generate(Path(sys.argv[1]), count=1440, details=True):
    print(json.dumps(row))
