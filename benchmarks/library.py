"""A workspace over real books, for benchmarks."""

import json
import shutil


def make_workspace(folder, corpus, copies=1):
    """Lay out the corpus so many times over, each copy under ids of its own, as project `all`."""
    books = folder / "data/kanripo_repos"
    for table in ("KR-Catalog", "KR-Gaiji"):
        shutil.copytree(corpus / table, books / table, copy_function=shutil.copyfile)
    ids = []
    for book in sorted(corpus.glob("KR[1-6]*")):
        for copy in range(copies):
            ids.append(name := book.name + ("", *"abcdefghi")[copy])
            (books / name).mkdir()
            for file in book.glob("*.txt"):
                text = file.read_bytes().replace(book.name.encode(), name.encode())
                (books / name / file.name.replace(book.name, name)).write_bytes(text)
    settings = {"idea": "祈雨与商人", "scope": ids, "books": {name: {} for name in ids}}
    project = folder / "data/projects/all/project.yaml"
    project.parent.mkdir(parents=True)
    project.write_text(json.dumps(settings))
    return folder
