"""Run the shipped task graph, as plain `doit` would, or look into it."""

from typing import Any

from doit.cmd_base import ModuleTaskLoader
from doit.doit_cmd import DoitMain

from pipeline.build import workspace
from pipeline.build.shipped import load_dodo
from pipeline.build.step import Job
from pipeline.llm.policy import Policy

_UP_TO: dict[str | None, list[str]] = {
    None: [],
    "fragments": ["fragments", "documents", "scans"],
    "proposal": ["proposal", "decide_frame"],
    "corpus": ["corpus", "dossier", "report", "decide_retrieve"],
    "records": ["dossier", "file_records", "list_records", "report", "decide_extract"],
    "outline": ["dossier", "outline", "report", "decide_extract"],
    "claims": ["dossier", "claims", "report", "decide_verdict"],
    "draft": ["dossier", "draft", "report", "decide_result"],
}
"""The tasks of a paper and of a decision. Once there is a corpus, there is a report."""


def run_build(name: str | None, until: str | None = None, policy: Policy | None = None) -> int:
    """Return doit's exit status."""
    dodo = _graph_of(name)
    dodo["graph"].policy = policy or Policy()
    tasks = _UP_TO[until]
    return int(DoitMain(ModuleTaskLoader(dodo), config_filenames=()).run(["run", *tasks]))


def jobs_of(name: str) -> dict[str, Job]:
    """Return a project's jobs by the names of their tasks, in the order of `dodo.py`."""
    creators = {key: value for key, value in _graph_of(name).items() if key.startswith("task_")}
    jobs = {
        key.removeprefix("task_"): task["meta"]["job"]
        for key, make in creators.items()
        for task in make()
    }
    return {task: job for task, job in jobs.items() if not job.is_off}


def _graph_of(name: str | None) -> dict[str, Any]:
    workspace.project_names(name)  # to fail with an error of ours, before doit makes it its own
    dodo = load_dodo()
    dodo["graph"].only = name
    return dodo
