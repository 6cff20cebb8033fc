"""Sandboxed, strict Jinja for HDL and tool scripts."""

import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from dse.errors import InputError
from dse.files import data_dir
from dse.hdl import literals
from dse.templating import compressor
from dse.templating.sandbox import BoundedEnvironment

_PACKAGE = Path(__file__).resolve().parents[1]


def _fail(message: str) -> None:
    raise ValueError(message)


def new_environment(*folders: Path) -> BoundedEnvironment:
    environment = BoundedEnvironment(
        loader=jinja2.FileSystemLoader([*folders, data_dir("templates")], encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # folding constants takes longer than rendering them
        extensions=["jinja2.ext.do"],
    )
    del environment.globals["lipsum"], environment.filters["random"]  # one design always gives one text
    environment.globals.update(dadda=compressor.dadda, partial_products=compressor.partial_products, fail=_fail)
    environment.filters.update(verilog=literals.verilog, hex=literals.hexadecimal, identifier=literals.identifier)
    return environment


class Templates:
    """Renders HDL. A template's partials are found beside it, then in `folder`, then among the built-in ones."""

    def __init__(self, folder: Path) -> None:
        self._environment = cache(lambda beside: self._load(beside, folder))
        self.texts: list[str] = []
        """The text of every template and partial that has been read."""

    def _load(self, beside: Path, folder: Path) -> BoundedEnvironment:
        environment = new_environment(beside, folder)
        files = environment.loader
        assert files

        def load(name: str) -> Any:
            source = files.get_source(environment, name)
            self.texts.append(source[0])
            return source

        environment.loader = jinja2.FunctionLoader(load)
        return environment

    def render(self, path: Path, variables: Mapping[str, object]) -> str:
        return render_in(self._environment(path.parent), path, variables)


def render_in(environment: BoundedEnvironment, path: Path, variables: Mapping[str, object]) -> str:
    """Render the template that has the path's name. Raises InputError, with the file and line of the fault."""
    try:
        return environment.gather(environment.get_template(path.name).generate(variables))
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"{error.filename}:{error.lineno}: {error.message}") from error
    except Exception as error:  # a template can raise whatever its expressions raise
        frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.endswith(".py")]
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else path
        cause = f"template '{error}' not found" if isinstance(error, jinja2.TemplateNotFound) else error
        raise InputError(f"{place}: {cause}") from error


@cache
def _word(template: str) -> jinja2.Template:
    return new_environment().from_string(template)


def render_word(template: str, variables: Mapping[str, object]) -> str:
    """Render a word of a config, such as `--taps={{ TAPS }}`. Raises InputError, which names no file or line."""
    try:
        return _word(template).render(variables)
    except Exception as error:  # a template can raise whatever its expressions raise
        raise InputError(f"'{template}': {error}") from error


def tcl(text: object) -> str:
    """One Tcl word that stays text, whatever it holds."""
    return (
        "".join(c if c.isalnum() or c in "_./-" or ord(c) > 0xFFFF else f"\\u{ord(c):04x}" for c in str(text)) or "{}"
    )


@cache
def _script(folder: Path, name: str) -> jinja2.Template:
    environment = new_environment(folder, _PACKAGE)
    environment.filters["tcl"] = tcl
    return environment.get_template(f"{name}.j2")


def script_in(folder: Path, name: str, /, **variables: object) -> str:
    """Render `<folder>/<name>.j2`, which may include the scripts of this package by their paths within it."""
    return _script(folder, name).render(variables)


def script(name: str, /, **variables: object) -> str:
    """Render one of this package's own scripts, such as `verify/scripts/gates.ys`."""
    return script_in(_PACKAGE, name, **variables)
