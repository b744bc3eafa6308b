"""Score offline screening on labelled passages: `python -m benchmarks.relevance FOLDER`.

FOLDER holds `themes-dev.yaml` (target_themes) and `dev.jsonl` (id, text, themes).
"""

import asyncio
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from pipeline.contracts.proposal import Theme
from pipeline.contracts.screening import Fragment
from pipeline.contracts.settings import ROLES, ModelSettings
from pipeline.llm.door import Door
from pipeline.llm.prompts import Prompts
from pipeline.stages.arbitration import arbitrate
from pipeline.stages.screening import screen
from pipeline.stages.shunting import shunt


async def final_corpus(fragments, themes):
    with TemporaryDirectory() as cache:
        cast = dict.fromkeys(ROLES, ModelSettings())
        async with Door(cast, {}, Prompts({}), Path(cache), None) as models:
            consensus, disputes = shunt(*await screen(fragments, themes, models=models))
            return consensus + await arbitrate(disputes, fragments, themes, models=models)


def main(folder):
    listed = yaml.safe_load((folder / "themes-dev.yaml").read_bytes())["target_themes"]
    rows = [json.loads(line) for line in (folder / "dev.jsonl").read_bytes().splitlines()]
    fragments = [
        Fragment(piece_id=str(row["id"]), source_file=str(row["id"]), original_text=row["text"])
        for row in rows
    ]
    corpus = asyncio.run(final_corpus(fragments, [Theme(**theme) for theme in listed]))
    found = {(record.piece_id, record.matched_theme) for record in corpus}
    labelled = {(str(row["id"]), theme) for row in rows for theme in row["themes"]}
    right = len(found & labelled)
    print(f"recall {right / len(labelled):.2f}, precision {right / len(found):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
