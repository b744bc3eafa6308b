"""The wheel holds all that a workspace outside the checkout needs, and versions are pinned."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.workspace import ROOT

FROM_PYTHON = """
import asyncio, kaoju

async def main():
    workspace = kaoju.Workspace("work")
    project = workspace.project("demo")
    assert not project.status().up_to_date and project.estimate().requests == 0
    project.build(until="corpus")
    assert project.search("求雨") and project.passages()

assert "site" in kaoju.__file__
asyncio.run(main())
"""


@pytest.mark.slow
def test_the_wheel_builds_the_demo_outside_the_checkout(tmp_path):
    uv = os.environ.get("UV") or shutil.which("uv")
    if not uv:
        pytest.skip("needs uv to build the wheel; run the tests with ./run pytest")
    subprocess.run([uv, "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert wheel.read("pipeline/shipped/dodo.py") == (ROOT / "dodo.py").read_bytes()
        wheel.extractall(tmp_path / "site")

    def python(code, *arguments, folder):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-c", code, *arguments]
        subprocess.run(command, cwd=folder, env=environment, check=True)

    def kaoju(*arguments):
        code = "import pipeline.cli as cli; assert 'site' in cli.__file__; cli.main()"
        python(code, *arguments, folder=tmp_path / "work")

    (tmp_path / "work").mkdir()
    assert (tmp_path / "site/pipeline/web/static/workbench.js").is_file()
    kaoju("init")
    python(FROM_PYTHON, folder=tmp_path)
    kaoju("build")
    assert (tmp_path / "work/outputs/demo/5_final_manuscript.docx").is_file()


def installed_for(name, extras, seen):
    """The installed packages that this one needs, however indirectly, with their versions."""
    for needed in map(Requirement, metadata.requires(name) or ()):
        applies = not needed.marker or any(
            needed.marker.evaluate({"extra": extra}) for extra in ("", *extras)
        )
        if applies and str(needed) not in seen and any(metadata.distributions(name=needed.name)):
            seen.add(str(needed))
            yield f"{canonicalize_name(needed.name)}=={metadata.version(needed.name)}"
            yield from installed_for(needed.name, needed.extras, seen)


def test_every_package_that_kaoju_runs_on_is_pinned_at_the_version_under_test():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    pins = map(Requirement, settings["tool"]["uv"]["constraint-dependencies"])
    pinned = {f"{p.name}{p.specifier}" for p in pins if not p.marker or p.marker.evaluate()}
    installed = set(installed_for("kaoju", ["ocr"], set()))
    assert any(pin.startswith("mdurl==") for pin in installed)  # needed only indirectly
    assert not installed - pinned, "run `./run python .ci/pins.py --update`"
