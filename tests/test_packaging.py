"""The wheel holds all that a workspace outside the checkout needs."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_the_wheel_builds_the_demo_outside_the_checkout(tmp_path):
    uv = os.environ.get("UV") or shutil.which("uv")
    if not uv:
        pytest.skip("needs uv to build the wheel; run the tests with ./run pytest")
    subprocess.run([uv, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert wheel.read("pipeline/shipped/dodo.py") == (ROOT / "dodo.py").read_bytes()
        wheel.extractall(tmp_path / "site")

    def kaoju(*arguments):
        code = "import pipeline.cli as cli; assert 'site' in cli.__file__; cli.main()"
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-c", code, *arguments]
        subprocess.run(command, cwd=tmp_path / "work", env=environment, check=True)

    (tmp_path / "work").mkdir()
    kaoju("init")
    kaoju("build")
    assert (tmp_path / "work/outputs/demo/5_final_manuscript.docx").is_file()
