"""A workspace over real books, for benchmarks."""

import json
import shutil

THEMES = [
    {"theme": "祈雨", "description": "干旱时皇帝、官员或百姓求雨的仪式，以及对它的议论。"},
    {"theme": "商人", "description": "商人的经营活动和社会地位，以及当时人对经商的看法。"},
]


def make_workspace(folder, corpus, copies=1, pattern="KR[1-6]*"):
    """Lay out the corpus so many times over, each copy under ids of its own, as project `all`."""
    books = folder / "data/kanripo_repos"
    for table in ("KR-Catalog", "KR-Gaiji"):
        shutil.copytree(corpus / table, books / table, copy_function=shutil.copyfile)
    ids = []
    for book in sorted(corpus.glob(pattern)):
        for copy in range(copies):
            ids.append(name := book.name + ("", *"abcdefghi")[copy])
            (books / name).mkdir()
            for file in book.glob("*.txt"):
                text = file.read_bytes().replace(book.name.encode(), name.encode())
                # Under another title, or a copy's verdicts would be found in the cache.
                text = text.replace(b"#+TITLE: ", b"#+TITLE: " + "副".encode() * copy)
                (books / name / file.name.replace(book.name, name)).write_bytes(text)
    settings = {
        "idea": "祈雨与商人",
        "themes": THEMES,
        "scope": ids,
        "books": {name: {} for name in ids},
    }
    project = folder / "data/projects/all/project.yaml"
    project.parent.mkdir(parents=True)
    project.write_text(json.dumps(settings))
    return folder
