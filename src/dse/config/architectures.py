"""From an architecture's keys to its designs, one for each combination of swept values."""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property, partial

from dse.config import schema
from dse.config.architecture_files import ArchitectureFiles, ModelFiles, read_files
from dse.config.declared import Declared, Origin, Point
from dse.config.unused_names import NameCheck
from dse.model.design import Design, Model, ModelSettings, Testbench, Value, Variant
from dse.sources.parameters import wrong_kinds

__all__ = ["Declared", "DesignMaker", "Origin"]


class DesignMaker:
    """Makes any design of an architecture. No file is read until the first is rendered, and none is read twice."""

    def __init__(self, declared: Declared) -> None:
        self.declared = declared
        self._names = NameCheck(declared)

    @cached_property
    def _files(self) -> ArchitectureFiles:
        return read_files(self.declared)

    def variants(self) -> Iterator[Variant]:
        """One for each combination of values."""
        return map(self._variant_at, self.declared.points())

    def variant(self, values: Mapping[str, Value]) -> Variant:
        """The one that has these values, which are one entry of each axis."""
        return self._variant_at(self.declared.point(values))

    def check_names(self) -> None:
        """Raises InputError for a define or a variable that nothing uses. Call it once every design is rendered."""
        self._names.check(self._files)

    def _variant_at(self, point: Point) -> Variant:
        return Variant(point.name, self.declared.keys.name, point.swept, partial(self._render, point))

    def _render(self, point: Point) -> Design:
        keys = self.declared.keys
        files = self._files
        listed = files.design.files
        parameters = listed.parameters | {name: point.values[name] for name in keys.parameters}
        defines = listed.defines | {name: point.values[name] for name in keys.defines}
        staged = files.design.stage(files.helpers | point.values, parameters)
        self._names.note(staged.texts)
        design = Design(
            name=point.name,
            architecture=keys.name,
            sources=staged.sources,
            top=files.top,
            clock=keys.clock,
            reset=keys.reset,
            reset_active=keys.reset_active,
            parameters=staged.parameters,
            defines=defines,
            swept=point.swept,
            bits=self._per_operation("bits", keys.bits, point, staged.parameters),
            cycles=self._per_operation("cycles", keys.cycles, point, staged.parameters),
            model=self._model(keys.model, files.model, point) if keys.model and files.model else None,
            testbench=self._testbench(point),
            keep=tuple(keys.keep),
            workloads=keys.workloads,
        )
        for name, reason in wrong_kinds(design).items():
            if name in keys.parameters:
                raise self.declared.error(("parameters", name), reason)
        return design

    def _per_operation(
        self, key: str, expression: float | str | None, point: Point, parameters: dict[str, Value]
    ) -> float | None:
        """The value of `bits` or `cycles`."""
        if expression is None:
            return None
        number = self.declared.evaluate((key,), expression, parameters | point.values)
        if not 0 < number < math.inf:
            raise self.declared.error((key,), f"must be more than 0, but is {number:g} for {point.name}")
        return number

    def _model(self, keys: schema.Model, files: ModelFiles, point: Point) -> Model:
        settings = ModelSettings(
            **keys.model_dump(exclude={"file", "files", "vectors", "latency"}),
            file=files.file,
            vectors=files.vectors,
            latency=int(self.declared.evaluate(("model", "latency"), keys.latency, point.values)),
            parameters=point.values,
        )
        return Model(files.contents, settings)

    def _testbench(self, point: Point) -> Testbench | None:
        keys = self.declared.keys.testbench
        if not keys or not self._files.bench:
            return None
        staged = self._files.bench.stage(self._files.helpers | point.values, {})
        self._names.note(staged.texts)
        return Testbench(staged.sources, **keys.model_dump(exclude={"sources"}))
