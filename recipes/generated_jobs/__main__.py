"""Usage: python -m recipes.generated_jobs DIR COUNT > LABELS.jsonl"""

import json
import sys
from pathlib import Path

from . import generate

for row in generate(Path(sys.argv[1]), int(sys.argv[2])):
    print(json.dumps(row))
