"""The wording that people read, kept in `templates/` and out of the code."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from pipeline.text.markdown import escape


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pipeline"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(ord=ord, md=escape)
    return environment


class Phrasebook:
    """The macros of one template file, called by name."""

    def __init__(self, name: str) -> None:
        self._file = f"{name}.j2"

    def __call__(self, macro: str, /, **values: object) -> str:
        module = _environment().get_template(self._file).module
        return str(getattr(module, macro)(**values)).strip()
