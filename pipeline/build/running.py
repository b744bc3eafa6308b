"""Run the shipped task graph, as plain `doit` would."""

from doit.cmd_base import ModuleTaskLoader
from doit.doit_cmd import DoitMain

from pipeline.build import workspace
from pipeline.build.shipped import load_dodo


def run_build(name: str | None, until: str | None) -> int:
    """Return doit's exit status."""
    names = workspace.project_names(name)
    tasks = ["fragments", "documents"] if until == "fragments" else [until] if until else []
    arguments = ["run", *[f"project={names[0]}"] * (name is not None), *tasks]
    return int(DoitMain(ModuleTaskLoader(load_dodo()), config_filenames=()).run(arguments))
