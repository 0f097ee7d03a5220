"""Copies the table command's results into the docs: the data to docs/tables, and the Markdown between its two marks.

Usage: python -m recipes.embed_tables DIR
"""

import re
import shutil
import sys
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"

for report in Path(sys.argv[1]).glob("*.md"):
    shutil.copy(report.with_suffix(".json"), DOCS / "tables")
    text = re.sub(r"(?m)^#", "###", report.read_text(encoding="utf-8"))
    page, mark = DOCS / f"{report.stem.partition('-')[0]}.md", f"<!-- {report.stem} -->\n"
    before, _, after = page.read_text(encoding="utf-8").split(mark)
    page.write_text(f"{before}{mark}{text}\n{mark}{after}", encoding="utf-8")
