import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import DEMO, ROOT


@pytest.mark.browser
def test_a_wheel_runs_outside_the_checkout_without_pytorch(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    shutil.copy(DEMO, tmp_path)
    script = """import json, sys, pagesight
price = pagesight.extract("shop.html").fields["price"].value
print(json.dumps([pagesight.__file__, str(price), [name for name in ("torch", "lightgbm") if name in sys.modules]]))"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": "installed"},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout) == [str(tmp_path / "installed" / "pagesight" / "__init__.py"), "64.50", []]
    assert (tmp_path / "installed" / "pagesight" / "py.typed").exists()
