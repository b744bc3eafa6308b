import shutil
from pathlib import Path

import pytest

from tests.revision.conftest import FORMS
from tests.workspace import PROJECT

BOOKS = ["KR-Catalog", "KR-Gaiji", "KR2m0044", "KR2f0037"]
"""救荒活民書, which is in scope, and 名臣言行錄, which is not."""


@pytest.fixture
def famine(online, provider, kanripo, tmp_path_factory):
    """An article on a real book, built through the test double, and named demo."""
    first = tmp_path_factory.getbasetemp() / "famine"
    if first.exists():
        shutil.copytree(first, online.folder, symlinks=True, dirs_exist_ok=True)
    else:
        (corpus := Path("data/kanripo_repos")).mkdir()
        for book in BOOKS:
            (corpus / book).symlink_to(kanripo / book)
        subject = {"idea": "宋代的劝分与常平", "scope": ["KR2m0044"], "themes": ["劝分", "常平"]}
        online.save(PROJECT, subject | FORMS["article"] | {"length": 2000})
        online.ok("build")
        online.ok("index")
        ignored = shutil.ignore_patterns("kaoju.yaml")
        shutil.copytree(online.folder, first, symlinks=True, ignore=ignored)
    provider.take_counts()
    return online
