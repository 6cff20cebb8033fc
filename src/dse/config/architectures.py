"""From an architecture's keys to its designs, one for each combination of swept values."""

import difflib
import itertools
import math
import re
import runpy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from dse.config import schema
from dse.config.document import Document, Place
from dse.errors import InputError, suggestion
from dse.model.design import Design, Model, ModelSettings, Testbench, Value, Variant
from dse.sources.file_lists import FileSet, find
from dse.sources.parameters import wrong_kind
from dse.sources.scanning import macros_used
from dse.sources.staging import Stager

_SWEPT_KEYS = ("parameters", "variables", "defines")


class _Expressions(SandboxedEnvironment):
    intercepted_binops = frozenset({"**", "*"})

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        left, right = +left, +right  # an undefined name, or text, fails here with its own message
        return float(left) ** right if operator == "**" else left * right


_compiled = cache(lambda text: _Expressions(undefined=jinja2.StrictUndefined).compile_expression(text, False))


@dataclass(frozen=True)
class Origin:
    document: Document
    place: Place

    @property
    def folder(self) -> Path:
        return self.document.path.resolve().parent


@dataclass(frozen=True)
class Declared:
    """An architecture, and where each of its keys was written."""

    keys: schema.Architecture
    origin: Origin
    inherited: dict[str, Origin]

    def based_on(self, base: "Declared") -> "Declared":
        own = {key: getattr(self.keys, key) for key in self.keys.model_fields_set}
        own |= {key: getattr(base.keys, key) | own.get(key, {}) for key in _SWEPT_KEYS}
        inherited = {key: base.where(key) for key in base.keys.model_fields_set - self.keys.model_fields_set}
        return Declared(base.keys.model_copy(update=own), self.origin, inherited)

    def where(self, key: str | int) -> Origin:
        return self.inherited.get(str(key), self.origin)

    def error(self, place: Place, message: object) -> InputError:
        origin = self.where(place[0]) if place else self.origin
        return origin.document.error((*origin.place, *place), str(message))

    def find(self, place: Place, *patterns: str) -> list[Path]:
        try:
            return [path for pattern in patterns for path in find(pattern, self.where(place[0]).folder)]
        except InputError as error:
            raise self.error(place, error) from None

    def axes(self) -> list[list[dict[str, Value]]]:
        """For each name or tied group, the values that it takes."""
        values: dict[str, list[Value]] = {}
        for key in _SWEPT_KEYS:
            for name, taken in getattr(self.keys, key).items():
                if values.setdefault(name, taken) != taken:
                    raise self.error((key, name), "this name is already used with other values")
        axes = {name: [{name: value} for value in taken] for name, taken in values.items()}
        for index, group in enumerate(filter(None, self.keys.tie)):
            for name in group:
                if name not in axes or len(axes[name][0]) > 1:
                    raise self.error(
                        ("tie", index), f"'{name}' is not swept, or is tied twice. {suggestion(name, axes)}"
                    )
            if len({len(values[name]) for name in group}) > 1:
                lengths = ", ".join(f"{name} has {len(values[name])}" for name in group)
                raise self.error(("tie", index), f"tied lists must be equally long: {lengths}")
            tied = [dict(zip(group, row, strict=True)) for row in zip(*(values[name] for name in group), strict=True)]
            axes = {name: tied if name == group[0] else axis for name, axis in axes.items() if name not in group[1:]}
        return list(axes.values())

    def combinations(self) -> int:
        """Before exclusions."""
        return math.prod(map(len, self.axes()))

    def points(self) -> Iterator[tuple[str, dict[str, Value], dict[str, Value]]]:
        """Each design's name, all its values, and those of them that are swept."""
        axes = self.axes()
        names = [name for axis in axes if len(axis) > 1 for name in axis[0]]
        kept = 0
        for parts in itertools.product(*axes):
            values = {name: value for part in parts for name, value in part.items()}
            if not any(self._excluded(index, values) for index in range(len(self.keys.exclude))):
                swept = {name: values[name] for name in names}
                label = ", ".join(f"{name}={_shown(value)}" for name, value in swept.items())
                kept += 1
                yield f"{self.keys.name}({label})" if label else self.keys.name, values, swept
        if not kept:
            raise self.error(("exclude",), "every combination is excluded")

    def _excluded(self, index: int, values: dict[str, Value]) -> bool:
        rule = self.keys.exclude[index]
        if isinstance(rule, str):
            return bool(self.evaluate(("exclude", index), rule, values))
        for name in rule.keys() - values.keys():
            raise self.error(("exclude", index), f"'{name}' is no parameter or variable. {suggestion(name, values)}")
        return all(values[name] == value for name, value in rule.items())

    def evaluate(self, place: Place, expression: float | str, values: dict[str, Value]) -> float:
        try:
            value: Any = _compiled(expression)(values) if isinstance(expression, str) else expression
            return float(value)
        except jinja2.UndefinedError as error:
            raise self.error(place, f"{error}. {suggestion(str(error).split()[0].strip(chr(39)), values)}") from None
        except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
            raise self.error(place, f"cannot work out '{expression}' as a number: {error}") from None


def _shown(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _is_vhdl(path: Path) -> bool:
    return path.name.removesuffix(".j2").lower().endswith((".vhd", ".vhdl"))


class DesignMaker:
    """Reads an architecture's files once, then makes any of its designs."""

    def __init__(self, declared: Declared) -> None:
        self.declared = declared
        self._has_read_files = False

    def variants(self) -> Iterator[Variant]:
        """One for each combination of values. No file is read until one of them is rendered."""
        for name, values, swept in self.declared.points():
            yield Variant(name, self.declared.keys.name, swept, partial(self.design, name, values, swept))

    def _read_files(self) -> None:
        declared, keys = self.declared, self.declared.keys
        if keys.model and keys.testbench:
            raise declared.error(("testbench",), "give either `model` or `testbench`")
        self.files = self._file_set(("sources",), keys.sources)
        self._staged: set[bytes] = set()
        if not (keys.top or self.files.top):
            raise declared.error((), "the key 'top' is required")
        if len(set(map(_is_vhdl, self.files.sources))) > 1:
            raise declared.error(("sources",), "VHDL and Verilog cannot be mixed in one design")
        self.stager = Stager(self.files, declared.where("sources").folder)
        if keys.testbench:
            files = self._file_set(("testbench", "sources"), keys.testbench.sources)
            files.sources = [path for path in files.sources if path not in self.files.sources]
            if not files.sources:
                raise declared.error(
                    ("testbench", "sources"), "these files are also under `sources`: take them out there"
                )
            if any(map(_is_vhdl, files.sources)):
                raise declared.error(("testbench", "sources"), "a test bench must be Verilog, also for a VHDL design")
            files.include_dirs += [*self.files.include_dirs, *dict.fromkeys(p.parent for p in self.files.sources)]
            self.bench_stager = Stager(files, declared.where("testbench").folder, "tb_", self.files.sources)
        self.helpers = self._helpers(keys.helpers) if keys.helpers else {}
        self.model_files: dict[str, bytes] = {}
        if keys.model:
            for key in ("file", "vectors", "files"):
                patterns = filter(None, schema.listed(getattr(keys.model, key)))
                self.model_files |= {path.name: path.read_bytes() for path in declared.find(("model", key), *patterns)}

    def _file_set(self, place: Place, patterns: list[str]) -> FileSet:
        declared, keys = self.declared, self.declared.keys
        files = FileSet(
            include_dirs=declared.find(("include_dirs",), *keys.include_dirs), data=declared.find(("data",), *keys.data)
        )
        for path in declared.find(place, *patterns):
            try:
                files.add(path, keys.core_target)
            except InputError as error:
                raise declared.error(place, error) from None
        if not files.sources:
            raise declared.error(place, "no HDL is listed under `sources`")
        return files

    def _helpers(self, pattern: str) -> dict[str, Any]:
        path = self.declared.find(("helpers",), pattern)[0]
        try:
            return {name: value for name, value in runpy.run_path(str(path)).items() if not name.startswith("_")}
        except Exception as error:  # the user's code can raise anything
            raise self.declared.error(("helpers",), f"{path}: {type(error).__name__}: {error}") from error

    def design(self, name: str, values: dict[str, Value], swept: dict[str, Value]) -> Design:
        declared, keys = self.declared, self.declared.keys
        if not self._has_read_files:
            self._read_files()
            self._has_read_files = True
        parameters = self.files.parameters | {key: values[key] for key in keys.parameters}
        variables = self.helpers | values
        sources, parameters = self.stager.stage(variables, parameters)
        top = keys.top or self.files.top or ""
        for key in keys.parameters:
            if reason := wrong_kind(key, parameters[key], sources, top):
                raise declared.error(("parameters", key), reason)
        figures: dict[str, Any] = {}
        for key in ("bits", "cycles"):
            if (expression := getattr(keys, key)) is not None:
                figures[key] = declared.evaluate((key,), expression, parameters | values)
                if not 0 < figures[key] < math.inf:
                    raise declared.error((key,), f"must be more than 0, but is {figures[key]:g} for {name}")
        model = testbench = None
        if keys.model:
            settings: dict[str, Any] = keys.model.model_dump(exclude={"files"}) | {
                "file": Path(keys.model.file).name,
                "vectors": keys.model.vectors and Path(keys.model.vectors).name,
                "latency": int(declared.evaluate(("model", "latency"), keys.model.latency, values)),
                "parameters": values,
            }
            model = Model(self.model_files, ModelSettings(**settings))
        if keys.testbench:
            testbench = Testbench(
                self.bench_stager.stage(variables, {})[0], **keys.testbench.model_dump(exclude={"sources"})
            )
        if keys.defines:
            self._staged.update(sources.files.values(), testbench.sources.files.values() if testbench else ())
        return Design(
            name=name,
            architecture=keys.name,
            sources=sources,
            top=top,
            clock=keys.clock,
            reset=keys.reset,
            reset_active=keys.reset_active,
            parameters=parameters,
            defines=self.files.defines | {key: values[key] for key in keys.defines},
            swept=swept,
            model=model,
            testbench=testbench,
            keep=tuple(keys.keep),
            workloads=keys.workloads,
            **figures,
        )

    def check_names(self) -> None:
        """Once every design is made: a misspelt define or variable would give rows that only seem to differ."""
        keys = self.declared.keys
        texts = [*self.stager.templates.texts, *(self.bench_stager.templates.texts if keys.testbench else ())]
        texts += [content.decode("latin-1") for content in self.model_files.values()]
        texts += map(str, (keys.bits, keys.cycles, keys.exclude, keys.model and keys.model.latency))
        macros = {name for content in self._staged for name in macros_used(content.decode("latin-1"))}
        used = {*re.findall(r"\w+", " ".join(texts)), *macros, *keys.parameters}
        for axis in self.declared.axes():
            if used.isdisjoint(axis[0]):
                name = next(iter(axis[0]))
                kind, known = ("defines", macros) if name in keys.defines else ("variables", used & {*keys.variables})
                near = difflib.get_close_matches(name, sorted(known), 1, 0.85)
                if near or len(axis) > 1:
                    advice = f"Did you mean '{near[0]}'?" if near else "An HDL parameter goes under `parameters`."
                    raise self.declared.error((kind, name), f"nothing uses '{name}'. {advice}")
