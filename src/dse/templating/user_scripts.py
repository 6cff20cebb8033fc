"""Rendering a user's own tool scripts, into which a value with special characters goes only through a filter."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import jinja2

from dse.errors import InputError
from dse.templating.rendering import new_environment, render_in, tcl

_PLAIN = re.compile(r"[\w ./+,:=@%-]*")


class _Code(str):
    """Text that a filter has made fit for a script."""


def _word_filter(quote: Callable[[str], str]) -> Callable[[object], _Code]:
    """Make a filter that writes one word of a value, and a word for each item of a list."""

    def words(value: object) -> _Code:
        items = value if isinstance(value, list | tuple) else [value]
        return _Code(" ".join(quote(str(item)) for item in items))

    return words


class UserScripts:
    """The templates of one target, by name. They can include each other, and nothing else."""

    def __init__(self, templates: Mapping[str, str], values: Iterable[object] = ()) -> None:
        """`values` are the texts from a config or a design that the templates will be given."""
        self._special = [value for value in values if isinstance(value, str) and not _PLAIN.fullmatch(value)]
        self._environment = new_environment()
        self._environment.loader = jinja2.FunctionLoader(
            lambda name: (templates[name], name, lambda: True) if name in templates else None
        )
        self._environment.finalize = self._stays_text
        self._environment.filters.update(
            tcl=_word_filter(tcl), shell=_word_filter(shlex.quote), unquoted=_word_filter(str)
        )

    def _stays_text(self, output: object) -> object:
        if not isinstance(output, _Code):
            for value in self._special:
                is_in_list = isinstance(output, list | tuple) and value in output
                if is_in_list or value in str(output).replace(shlex.quote(value), "").replace(json.dumps(value), ""):
                    advice = "Add the filter `tcl`, `shell` or `tojson`, or `unquoted` if it is meant as code"
                    raise ValueError(f"the value {value!r} holds characters that a script may run. {advice}")
        return output

    def check(self, name: str) -> None:
        """Raise InputError for a fault in the template's syntax."""
        try:
            self._environment.get_template(name)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"{name}:{error.lineno}: {error.message}") from error

    def render(self, name: str, variables: Mapping[str, object]) -> str:
        """Raises InputError, with the file and line of the fault."""
        return render_in(self._environment, Path(name), variables)
