import shutil

import pytest

from tests.papers import BIBTEX
from tests.workspace import REFERENCES

THEMES = ["祈雨", "天下", "君子"]
"""They find more pages than a paper uses."""
FORMS = {
    "chapters": {},
    "article": {
        "form": "article",
        "style": "lishi-yanjiu",
        "quotation": "excerpt",
        "punctuate": True,
        "omissions": True,
        "length": 4000,
    },
}


@pytest.fixture(params=FORMS)
def paper(request, online, provider, tmp_path_factory):
    """The demo in either form, built by a model that words everything anew when a prompt changes."""
    provider.reroll, online.form = True, request.param
    first = tmp_path_factory.getbasetemp() / f"rerolled-{request.param}"
    if first.exists():
        shutil.copytree(first, online.folder, dirs_exist_ok=True)
    else:
        online.configure(**FORMS[request.param], themes=THEMES)
        online.write(REFERENCES, BIBTEX)
        online.ok("build")
        shutil.copytree(online.folder, first, ignore=shutil.ignore_patterns("kaoju.yaml"))
    provider.take_counts()
    return online
