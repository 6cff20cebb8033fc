"""A config that is being put together, and its text."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import yaml

from dse.hdl.hierarchy import Module
from dse.init.benches import Bench
from dse.init.guesses import Guess
from dse.init.shares import masking_lines
from dse.model.design import Value
from dse.sources.circuit_summary import Port
from dse.sources.supplied.cells import Supply

MAX_PARAMETERS_SHOWN = 12
FEWEST_FILES_OF_A_GLOB = 4
LINE_LENGTH = 120
FEWEST_BITS_OF_BLOCK_RAM = 4096
MOST_RAM_BITS_AS_FLIP_FLOPS = 16384
_CONSTRAINTS = "# constraints: {frequency: [50 MHz, 100 MHz]}  # without this, a short search for the highest frequency"
_CONSTRAINTS_WITH_SDC = "# constraints: {search: adaptive}  # without this, the clock is that of the SDC"


@dataclass(frozen=True)
class Draft:
    folder: Path
    """Where the config will lie."""
    top: Module
    sources: list[Path]
    include_dirs: list[Path]
    guesses: dict[str, Guess]
    clocks: list[str] = field(default_factory=list)
    reset: str | None = None
    reset_active: str = "high"
    ram_bits: list[int] = field(default_factory=list)
    bench: Bench | None = None
    bench_works: bool = True
    """If not, its line is a comment."""
    values: dict[str, Value] = field(default_factory=dict)
    """The parameters that are set as the bench sets them."""
    only_target: str | None = None
    """The target whose own cells the design instantiates. They are in `supply`."""
    supply: Supply = field(default_factory=dict)
    sdc: Path | None = None
    ports: tuple[Port, ...] = ()

    @property
    def uses_block_ram(self) -> bool:
        return max(self.ram_bits, default=0) >= FEWEST_BITS_OF_BLOCK_RAM

    @property
    def suits_an_asic(self) -> bool:
        return sum(self.ram_bits) <= MOST_RAM_BITS_AS_FLIP_FLOPS

    def text(self) -> str:
        name = _yaml(self.top.name)
        lines = ["architectures:", f"  - name: {name}", *self._list("sources", self.sources)]
        if self.include_dirs:
            lines += self._list("include_dirs", self.include_dirs)
        lines += [f"    top: {name}", *self._clocking()]
        lines += [f"    sdc: {_yaml(self.relative(self.sdc))}"] if self.sdc else []
        lines += self._parameters()
        data_ports = (port for port in self.ports if port.name not in (*self.clocks, self.reset))
        lines += masking_lines(data_ports, self.top.parameters)
        lines += ["    # bits: 32    # per operation, for throughput", "    # cycles: 1"]
        constraints = _CONSTRAINTS_WITH_SDC if self.sdc else _CONSTRAINTS
        return "\n".join([*lines, self._testbench(), *self._targets(), constraints]) + "\n"

    def relative(self, path: Path) -> str:
        return os.path.relpath(path, self.folder)

    def _names(self, paths: Sequence[Path]) -> list[str]:
        """With a glob in place of a folder's files, where all of them are meant."""
        groups = defaultdict(set)
        for path in paths:
            groups[path.parent, path.suffix].add(path)
        names = []
        for path in paths:
            group = groups[path.parent, path.suffix]
            if len(group) >= FEWEST_FILES_OF_A_GLOB and group == set(path.parent.glob(f"*{path.suffix}")):
                names.append(Path(glob.escape(self.relative(path.parent)), f"*{path.suffix}").as_posix())
            else:
                names.append(self.relative(path))
        return [_yaml(name) for name in dict.fromkeys(names)]

    def _list(self, key: str, paths: Sequence[Path]) -> list[str]:
        names = self._names(paths)
        line = f"    {key}: [{', '.join(names)}]"
        return [line] if len(line) <= LINE_LENGTH else [f"    {key}:", *(f"      - {name}" for name in names)]

    def _clocking(self) -> list[str]:
        if not self.clocks:
            return ["    # No clock: the logic is combinational."]
        lines = [f"    clock: {_yaml(self.clocks[0])}"]
        if len(self.clocks) > 1:
            lines = [f"    clocks: [{', '.join(map(_yaml, self.clocks))}]  # constraints and searches move the first"]
        if self.reset:
            lines += [f"    reset: {_yaml(self.reset)}", f"    reset_active: {self.reset_active}"]
        return lines

    def _parameters(self) -> list[str]:
        if not self.top.parameters:
            return []
        lines = ["    parameters:  # remove a # to set one; a list such as [8, 16] is swept"]
        for name, value in self.values.items():
            default = self.top.parameters[name].default
            beside = f"the default is {default}" if default else "it has no default"
            lines.append(f"      {_yaml(name)}: {_yaml(value)}  # as in the test bench; {beside}")
        for name, guess in self.guesses.items():
            source = f"as in {_yaml(guess.origin)}" if guess.origin else "a guess"
            lines.append(f"      {_yaml(name)}: {_yaml(guess.value)}  # it has no default: {source}")
        others = [
            (name, each) for name, each in self.top.parameters.items() if each.default and name not in self.values
        ]
        lines += [f"      # {name}: {parameter.default}" for name, parameter in others[:MAX_PARAMETERS_SHOWN]]
        if len(others) > MAX_PARAMETERS_SHOWN:
            lines.append(f"      # and {len(others) - MAX_PARAMETERS_SHOWN} more")
        return lines

    def _targets(self) -> list[str]:
        if self.only_target:
            return ["targets:", f"  - {self.only_target}  # the design instantiates its cells"]
        asic = "  - {name: osu018, optional: true}  # ASIC; skipped where its tools are missing"
        if not self.suits_an_asic:
            asic = "  # - {name: osu018, optional: true}  # ASIC, where each bit of RAM becomes a flip-flop"
        fpga = "  - ecp5  # FPGA"
        if self.uses_block_ram:
            fpga = "  - {name: ecp5, hard_blocks: true}  # FPGA, with block RAM and DSP blocks"
        return ["targets:", asic, fpga]

    def _testbench(self) -> str:
        bench = self.bench
        if not bench:
            return "    # testbench: {sources: [tb.v], top: tb}  # verifies each design, and gives simulated power"
        keys = [f"cocotb: {_yaml(self.relative(bench.file))}"] if bench.is_cocotb else []
        if bench.sources:
            keys += [f"sources: [{', '.join(self._names(bench.sources))}]", f"top: {_yaml(bench.top or '')}"]
        if bench.instance:
            keys.append(f"instance: {_yaml(bench.instance)}")
        if bench.simulator:
            keys.append(f"simulator: {bench.simulator}")
        return f"    {'' if self.bench_works else '# '}testbench: {{{', '.join(keys)}}}"


def _yaml(value: Value) -> str:
    """A value on one line. Text is quoted wherever YAML might take it for anything else."""
    if isinstance(value, float):
        return np.format_float_positional(value, trim="0")
    if not isinstance(value, str):
        return str(value).lower()
    if re.fullmatch(r"[A-Za-z_.][\w./*-]*", value) and isinstance(yaml.safe_load(value), str):
        return value
    return yaml.safe_dump(value, default_style='"', width=10**6, allow_unicode=True).strip()
