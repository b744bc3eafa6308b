"""Pin a project's models, so that none is exchanged unnoticed."""

from pipeline.build import workspace
from pipeline.build.project import Project
from pipeline.contracts.approval import Approval
from pipeline.contracts.files import write_bytes
from pipeline.contracts.yaml_text import dump_yaml


def approve(name: str) -> tuple[Project, Approval]:
    project = Project(workspace.project_names(name)[0])
    approval = Approval.of(project.cast)
    write_bytes(project.approval, dump_yaml(approval.model_dump()).encode())
    return project, approval
