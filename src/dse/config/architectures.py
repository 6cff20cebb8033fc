"""Makes an architecture's designs, one for each combination of its swept values."""

import difflib
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from dse.config import schema
from dse.config.architecture_files import ArchitectureFiles, ModelFiles, read_files, read_helpers
from dse.config.bench_files import BenchFiles
from dse.config.declared import HLS_CLOCK, Combination, Declared
from dse.config.document import KeyPath
from dse.config.generator_files import GeneratorFiles
from dse.config.masking import masking_at
from dse.engine.event_loop import run_to_end
from dse.errors import InputError
from dse.hdl.scanning import SourceText
from dse.model.design import (
    Design,
    FurtherClock,
    Generated,
    Generation,
    GeneratorFault,
    GeneratorRun,
    Hls,
    Model,
    ModelSettings,
    Sources,
    Testbench,
    Value,
    Variant,
)
from dse.model.own_metrics import MetricDefinition
from dse.sources.files.duplicates import defined_twice
from dse.sources.files.staging import Staged, Stager, StagingError
from dse.sources.generate import bambu
from dse.sources.generate.command import generate, open_generator_engine
from dse.sources.verilog.parameters import bind_types, wrong_kinds

_NEAR = 0.85
"""How alike two names must be for one to be offered in place of the other."""


class DesignMaker:
    """Makes any design of an architecture. No file is read until the first is rendered, and none is read twice."""

    def __init__(self, declared: Declared, timeout_s: float = 3600, metrics: tuple[MetricDefinition, ...] = ()) -> None:
        """`timeout_s` is the time that the architecture's generator may take for one design."""
        self.declared = declared
        self._timeout_s = timeout_s
        self._metrics = metrics
        self._generator = GeneratorFiles(declared, declared.keys.generate) if declared.keys.generate else None
        self._lacks_hdl = False
        self._names = NameCheck(declared)
        self._files_by_variants: dict[tuple[KeyPath, ...], ArchitectureFiles] = {}

    def _files(self, point: Combination) -> ArchitectureFiles:
        variants = self.declared.chosen_variants(point)
        key_paths = tuple(variant.key_path for variant in variants)
        if key_paths not in self._files_by_variants:
            self._files_by_variants[key_paths] = read_files(self.declared, variants)
        return self._files_by_variants[key_paths]

    def variants(self) -> Iterator[Variant]:
        """Yield a variant for each combination of values that is not excluded."""
        return map(self._variant_at, self.declared.points())

    def variant(self, values: Mapping[str, Value]) -> Variant:
        """The variant that has these values, which are one entry of each axis."""
        return self._variant_at(self.declared.point(values))

    def check_names(self) -> None:
        """Raises InputError for a define or a variable that nothing uses. Call it once every design is rendered."""
        if not self._lacks_hdl:
            self._names.check(self._files_by_variants.values())

    def _variant_at(self, point: Combination) -> Variant:
        if not self._generator:
            return Variant(point.name, self.declared.keys.name, point.swept, partial(self._render_listed, point))
        generation = Generation(
            partial(self._generator_run, self._generator, point), partial(self._render_generated, point)
        )
        return Variant(
            point.name, self.declared.keys.name, point.swept, partial(self._generate, generation), generation
        )

    @cached_property
    def _helpers(self) -> dict[str, object]:
        return read_helpers(self.declared)

    def _generator_run(self, generator: GeneratorFiles, point: Combination) -> GeneratorRun:
        return generator.run_for(self._helpers | point.values)

    def _generate(self, generation: Generation) -> Design:
        """Run one design's generator, and render the design. Raises InputError if the generator fails."""
        with open_generator_engine(self._timeout_s) as engine:
            design = generation.render(run_to_end(engine.drive(generate(generation.run()))))
        if fault := design.generator_fault:
            log = f" (log: {fault.log})" if fault.log else ""
            raise self.declared.error(("generate",), f"{design.name}: {fault.reason}{log}")
        return design

    def _render_generated(self, point: Combination, generated: Generated) -> Design:
        keys = self.declared.keys
        if isinstance(generated, GeneratorFault):
            self._lacks_hdl = True
            empty = Design(point.name, keys.name, Sources((), {}), keys.top or "", swept=point.swept)
            return replace(empty, workloads=keys.workloads, generator_fault=generated)
        variants = self.declared.chosen_variants(point)
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary).resolve()
            for name, content in generated.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            try:
                files = read_files(self.declared, variants, [folder / name for name in generated])
                self._files_by_variants[tuple(variant.key_path for variant in variants)] = files
                return self._render(point, files)
            except InputError as error:
                raise InputError(str(error).replace(f"{folder}/", "the generated ")) from None

    def _render_listed(self, point: Combination) -> Design:
        return self._render(point, self._files(point))

    def _render(self, point: Combination, files: ArchitectureFiles) -> Design:
        keys = self.declared.keys
        listed = files.design.files
        parameters = listed.parameters | {name: point.values[name] for name in keys.parameters}
        defines = listed.defines | {name: point.values[name] for name in keys.defines}
        staged = self._stage(files.design, ("sources",), point, parameters, defines)
        # A path in a define may be the bench's alone to read.
        untouched = {name: value for name, value in defines.items() if staged.defines[name] == value}
        bench = None
        if files.bench:
            bench, untouched = self._testbench(files.bench, point, untouched)
        clock = keys.clocks[0].port if keys.clocks else keys.clock
        if keys.hls and not staged.sources.units:
            clock = clock or bambu.CLOCK
        staged_values = point.values | staged.parameters | staged.defines | untouched  # with no path of this machine
        design = Design(
            name=point.name,
            architecture=keys.name,
            sources=staged.sources,
            top=files.top,
            clock=clock,
            reset=keys.reset,
            reset_active=keys.reset_active,
            parameters=staged.parameters,
            defines=staged.defines | untouched,
            swept=point.swept,
            bits=self._per_operation("bits", keys.bits, point, staged.parameters),
            cycles=self._per_operation("cycles", keys.cycles, point, staged.parameters),
            model=self._model(keys.model, files.model, point) if keys.model and files.model else None,
            testbench=bench,
            keep=tuple(keys.keep),
            workloads=keys.workloads,
            further_clocks=tuple(FurtherClock(clock.port, clock.frequency) for clock in keys.clocks[1:]),
            macros=files.macros,
            hls=self._hls(files, point),
            sdc=files.sdc,
            metrics=self._metrics,
            constants={name: staged_values[name] for name in point.values if name not in point.swept},
            masking=masking_at(self.declared, staged.parameters | point.values),
        )
        return self._checked(design, staged)

    def _stage(
        self,
        stager: Stager,
        key_path: KeyPath,
        point: Combination,
        parameters: dict[str, Value],
        defines: dict[str, Value],
    ) -> Staged:
        try:
            staged = stager.stage(self._files(point).helpers | point.values, parameters, defines)
        except StagingError as error:
            raise self.declared.error(key_path, error) from None
        self._names.note(staged.texts)
        return staged

    def _hls(self, files: ArchitectureFiles, point: Combination) -> Hls | None:
        keys = self.declared.keys.hls
        if not keys or not files.c:
            return None
        try:
            hls = files.c.stage(
                keys.function or files.top, float(point.values[HLS_CLOCK]), files.helpers | point.values
            )
        except InputError as error:
            raise self.declared.error(("hls",), error) from None
        self._names.note_c(hls.files.values())
        return hls

    def _testbench(
        self, files: BenchFiles, point: Combination, defines: dict[str, Value]
    ) -> tuple[Testbench, dict[str, Value]]:
        """The bench, and these defines of the design with the files that they name taken along."""
        plusargs = {f"+{name}": value for name, value in files.plusargs.items()}
        key_path = ("testbench", "sources")
        staged = self._stage(files.stager, key_path, point, files.parameters | plusargs, files.defines | defines)
        bench = Testbench(
            sources=staged.sources,
            top=files.top,
            simulator=files.simulator,
            cocotb=files.cocotb,
            parameters={name: staged.parameters[name] for name in files.parameters},
            defines={name: staged.defines[name] for name in files.defines},
            plusargs={name: staged.parameters[f"+{name}"] for name in files.plusargs},
            **files.keys.model_dump(include={"instance", "passed", "failed", "max_cycles", "timeout_cycles"}),
        )
        return bench, {name: staged.defines[name] for name in defines}

    def _checked(self, design: Design, staged: Staged) -> Design:
        """The design with its types bound. Raises InputError where a tool would misread it."""
        if clash := defined_twice(design, staged.origins):
            raise self.declared.error(("sources",), clash)
        try:
            design = bind_types(design)
        except InputError as error:
            raise self.declared.error(("parameters",), error) from None
        for name, reason in wrong_kinds(design).items():
            if name in self.declared.keys.parameters:
                raise self.declared.error(("parameters", name), reason)
        return design

    def _per_operation(
        self, key: str, expression: float | str | None, point: Combination, parameters: dict[str, Value]
    ) -> float | None:
        """The value of `bits` or `cycles`."""
        if expression is None:
            return None
        number = self.declared.evaluate((key,), expression, parameters | point.values)
        if not 0 < number < math.inf:
            raise self.declared.error((key,), f"must be more than 0, but is {number:g} for {point.name}")
        return number

    def _latency(self, expression: int | str, point: Combination) -> int:
        """The model's latency in cycles. Raises InputError where the expression gives no count of cycles."""
        key_path = ("model", "latency")
        cycles = self.declared.evaluate(key_path, expression, point.values)
        if cycles < 0 or not cycles.is_integer():
            message = f"must be a whole number of cycles, 0 or more, but is {cycles:g} for {point.name}"
            raise self.declared.error(key_path, message)
        return int(cycles)

    def _bounds(self, port: str, bounds: schema.Bounds, point: Combination) -> tuple[str, str]:
        key_path = ("model", "bounds", port)
        values = self._files(point).design.files.parameters | point.values
        least = self.declared.whole_number((*key_path, "from"), bounds.least, values)
        greatest = self.declared.whole_number((*key_path, "to"), bounds.to, values)
        if greatest < least:
            raise self.declared.error(key_path, f"`to` is less than `from` for {point.name}")
        return hex(least), hex(greatest)

    def _model(self, keys: schema.Model, files: ModelFiles, point: Combination) -> Model:
        settings = ModelSettings(
            **keys.model_dump(exclude={"file", "files", "vectors", "latency", "bounds"}),
            file=files.file,
            vectors=files.vectors,
            latency=self._latency(keys.latency, point),
            bounds={port: self._bounds(port, bounds, point) for port, bounds in keys.bounds.items()},
            parameters=point.values,
            done_with_start=bool(self.declared.keys.hls and not self.declared.keys.sources),
        )
        return Model(files.contents, settings)


class NameCheck:
    """Finds defines and variables that nothing uses, as a misspelt one gives rows that only seem to differ."""

    def __init__(self, declared: Declared) -> None:
        self._declared = declared
        self._macros: set[str] = set()

    def note(self, texts: Iterable[SourceText]) -> None:
        if self._macros.issuperset(self._declared.keys.defines):
            return
        for text in texts:
            self._macros.update(text.macros_used)

    def note_c(self, contents: Iterable[bytes]) -> None:
        """Note the defines that C files use. In C, any word may be a macro."""
        for content in contents:
            words = re.findall(r"\w+", content.decode("latin-1"))
            self._macros.update(self._declared.keys.defines.keys() & words)

    def check(self, of_each_variant: Iterable[ArchitectureFiles]) -> None:
        """Raises InputError for an unused name that is swept, or that is nearly one in use."""
        keys = self._declared.keys
        used = {*self._macros, *keys.parameters, *keys.variants, HLS_CLOCK}
        for files in of_each_variant:
            used.update(self._words(files))
        for axis in self._declared.axes():
            if not used.isdisjoint(axis[0]):
                continue
            name = next(iter(axis[0]))
            if name in keys.defines:
                key, candidates = "defines", self._macros
            else:
                key, candidates = "variables", used.intersection(keys.variables)
            near = difflib.get_close_matches(name, sorted(candidates), 1, _NEAR)
            if near or len(axis) > 1:
                advice = f"Did you mean '{near[0]}'?" if near else "An HDL parameter goes under `parameters`."
                raise self._declared.error((key, name), f"nothing uses '{name}'. {advice}")

    def _words(self, files: ArchitectureFiles) -> list[str]:
        """Every word of the templates, the model and the expressions."""
        keys = self._declared.keys
        texts = [*files.design.templates.texts, str(keys.bits), str(keys.cycles), str(keys.exclude)]
        if keys.masking:
            texts.append(keys.masking.model_dump_json(exclude_defaults=True))
        if keys.generate:
            texts += re.findall(r"\{[{%].*?[}%]\}", " ".join([*keys.generate.command, *keys.generate.outputs]))
        if files.c:
            texts += files.c.templates.texts
        if files.bench:
            texts += files.bench.stager.templates.texts
        if files.bench and files.bench.cocotb:
            python = [content for name, content in files.bench.cocotb.files.items() if name.endswith(".py")]
            texts += [content.decode("latin-1") for content in python]
        if files.model and keys.model:
            texts += [content.decode("latin-1") for content in files.model.contents.values()]
            texts.append(str(keys.model.latency))
            texts += [f"{bounds.least} {bounds.to}" for bounds in keys.model.bounds.values()]
        return re.findall(r"\w+", " ".join(texts))
