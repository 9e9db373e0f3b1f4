"""The templates that ship with the package, and a project's replacements for them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.files import FileTree, read_text

if TYPE_CHECKING:
    from jinja2 import Template

_PACKAGE = Path(__file__).parent.parent
# In the wheel they are inside the package; in a checkout, beside it.
BUILT_IN = next(f for f in (_PACKAGE / "templates", _PACKAGE.parent / "templates") if f.is_dir())


class Templates:
    def __init__(self, tree: FileTree, overrides: str) -> None:
        self._tree = tree
        self._overrides = overrides
        self._texts: dict[str, str] = {}

    def text(self, name: str) -> str:
        if name not in self._texts:
            path = f"{self._overrides}/{name}"
            own = read_text(self._tree, path) if self._tree.holds(path) else None
            self._texts[name] = (BUILT_IN / name).read_text("utf-8") if own is None else own
        return self._texts[name]

    def render(self, name: str, context: Mapping[str, Any]) -> str:
        """Our tags are `<< value >>` and `<% statement %>`, so dbt's own Jinja passes through."""
        from jinja2 import TemplateError

        try:
            return _compile(self.text(name), name.endswith(".html")).render(context)
        except TemplateError as error:
            at = Location(f"{self._overrides}/{name}", line=getattr(error, "lineno", None))
            fix = "correct it, or delete it to use the built-in one"
            raise DcgError(f"the template failed: {error.message}", fix, at) from None


@cache
def _compile(text: str, escape_html: bool) -> "Template":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    environment = SandboxedEnvironment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
        autoescape=escape_html,
    )
    return environment.from_string(text)
