"""The timed simulation on osu018 netlists: its counts and its speed against Icarus, and its growth with size.

Every time is CPU time.
"""

import csv
import gzip
import io
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from dse.benchmarks import icarus_oracle
from dse.engine.cache import Cache
from dse.engine.engine import Engine
from dse.engine.event_loop import run_to_end
from dse.engine.plan import Failure, Files, Outcome, Plan, Steps
from dse.errors import DseError, InputError
from dse.liberty.cells import Cells
from dse.liberty.functions import X
from dse.liberty.library import read_library
from dse.liberty.public_libraries import catalogue
from dse.liberty.tables import Floats
from dse.power.energy import Activity
from dse.power.instances import UNCONNECTED
from dse.power.measure import Measurement
from dse.power.records import RESULT_FILE, PowerJob
from dse.power.sign_off import STA_OUTPUTS
from dse.power.sta_files import read_delays
from dse.records import JOB, encode, read_record
from dse.sim.clocking import TRACE, Clocking
from dse.sim.simulator import CannotSimulate, lay_out
from dse.sim.trace import Bits, Trace
from dse.sources.yosys_json import Module, read_top
from dse.study.session import Resources, open_engine
from dse.templating.rendering import script

OSU018 = catalogue()["osu018"].paths()[0]
RANDOM_CYCLES = 42
_ARRAY_ROWS = 16
_TIMEOUT_S = 7200


@dataclass(frozen=True)
class Netlist:
    name: str
    verilog: bytes
    """One flat module, `dse_dut`."""
    stimulus: Path | None = None
    """A CSV file: the input ports but the clock, then a line of hexadecimal values for each cycle."""
    warm_up: int = 2
    """How many cycles do not count."""


@dataclass(frozen=True)
class Speed:
    netlist: str
    cells: int
    toggles: int
    """Of the cells' outputs, in the cycles that count."""
    pj_per_cycle: float
    """Without the clock."""
    events: int
    simulation_s: float
    ns_per_event: float
    program_s: float
    """The whole program, from its start to the energy."""


@dataclass(frozen=True)
class AgainstIcarus:
    netlist: str
    toggles_pct: float
    energy_pct: float
    """How far above Icarus's."""
    icarus_compile_s: float
    icarus_run_s: float
    simulation_speed_up: float
    """Over Icarus's run."""
    program_speed_up: float
    """Over Icarus's compiling and run."""


def read_netlist(path: Path, warm_up: int) -> Netlist:
    """`NAME.v` or `NAME.v.gz`, with any `NAME.stimulus.csv` or `NAME.stimulus.csv.gz` beside it."""
    name = path.name.removesuffix(".gz").removesuffix(".v")
    stimuli = [path.absolute().with_name(f"{name}.stimulus.csv{suffix}") for suffix in ("", ".gz")]
    return Netlist(name, _read(path), next(filter(Path.exists, stimuli), None), warm_up)


def adder_array(cells: int) -> Netlist:
    """A netlist of about that size, with many glitches."""
    width = max(2, round(cells / (5 * _ARRAY_ROWS + 1)))
    verilog = script("benchmarks/scripts/adder_array.v", width=width, rows=_ARRAY_ROWS)
    return Netlist(f"adders-{cells}", verilog.encode())


@contextmanager
def prepared(netlist: Netlist, clock: str) -> Iterator["Subject"]:
    """Works in a scratch folder, with a cache of its own so that every tool really runs."""
    if not OSU018.is_file():
        raise InputError(f"{OSU018} is missing. Get it with `dse fetch osu018`.")
    with (
        TemporaryDirectory() as scratch,
        chdir(scratch),
        open_engine(_TIMEOUT_S, Resources(1, Cache(Path(scratch, "cache")))) as engine,
    ):
        try:
            yield Subject(engine, netlist, clock)
        except (Failure, CannotSimulate) as error:
            raise DseError(f"{netlist.name}: {error}") from error


class Subject:
    """One netlist, timed by OpenSTA and simulated with its delays."""

    def __init__(self, engine: Engine, netlist: Netlist, clock: str) -> None:
        self._engine = engine
        self._name = netlist.name
        self._module, self._clock = run_to_end(engine.drive(_write_inputs(netlist, clock)))
        self._cells = read_record("cells.json", Cells)
        self._delays = read_delays()
        self._measurement = Measurement(self._module, self._cells, Clocking(self._clock))
        self._glitch_simulator = self._measurement.glitch_simulator(self._delays)

        started = time.process_time()
        glitches = self._glitch_simulator.in_all_cycles()
        self._seconds = time.process_time() - started
        self._events = self._glitch_simulator.events

        replay, simulator = self._measurement.replay, self._measurement.simulator
        self._rates = np.where(simulator.clock_tree, 0, replay.activity.toggles + glitches.toggles)

    def toggles(self, rates: Floats | None = None) -> int:
        """Those of the cells' outputs in the cycles that count, at these rates or else at our own."""
        measurement = self._measurement
        outputs = [group.nets[pin] for group in measurement.groups for pin in group.cell.pins_named("output")]
        nets = np.concatenate(outputs)
        rates = self._rates if rates is None else rates
        return round(float(rates[nets[nets != UNCONNECTED]].sum()) * int(measurement.trace.counted.sum()))

    def picojoules(self, rates: Floats | None = None) -> float:
        """In the mean cycle, at these rates or else at our own."""
        activity = Activity(self._rates if rates is None else rates, self._measurement.replay.activity.duty)
        return 1e12 * self._measurement.model.joules(activity)

    def speed(self) -> Speed:
        files: Files = {name: Path(name).read_bytes() for name in (*STA_OUTPUTS, "gates.json", "cells.json", TRACE)}
        files[JOB] = encode(PowerJob(Clocking(self._clock), timed=True))
        _, program_s = self._run(Plan("power", files, (("dse.power.measure",),), (RESULT_FILE,)))
        return Speed(
            netlist=self._name,
            cells=len(self._module.cells),
            toggles=self.toggles(),
            pj_per_cycle=round(self.picojoules(), 2),
            events=self._events,
            simulation_s=round(self._seconds, 3),
            ns_per_event=round(1e9 * self._seconds / max(1, self._events), 1),
            program_s=round(program_s, 2),
        )

    def against_icarus(self, speed: Speed) -> AgainstIcarus:
        replay, index = self._measurement.replay, self._measurement.simulator.index
        stimulus = icarus_oracle.Stimulus(
            self._clock,
            self._measurement.trace.inputs,
            self._glitch_simulator.netlists[0].input_delay_s,
            icarus_oracle.first_state(self._module, self._cells, self._measurement.simulator, replay),
        )
        bench = icarus_oracle.bench_files(self._module, self._cells, self._delays, stimulus, by_path=True)
        built, compile_s = self._run(Plan("Icarus build", bench, (icarus_oracle.BUILD,), ("obj_sim",)))
        files: Files = {"stimulus.txt": bench["stimulus.txt"], "obj_sim": built.files["obj_sim"]}
        ran, run_s = self._run(Plan("Icarus", files, (icarus_oracle.RUN,), (icarus_oracle.DUMP,)))

        dump = io.StringIO(ran.text(icarus_oracle.DUMP))
        rates = np.zeros(len(self._rates))
        for bit, toggles in icarus_oracle.count_toggles(dump, self._measurement.trace.counted).items():
            rates[index[bit]] = toggles / replay.counted_cycles
        rates[self._measurement.simulator.clock_tree] = 0
        return AgainstIcarus(
            netlist=self._name,
            toggles_pct=round(100 * (self.toggles() / self.toggles(rates) - 1), 2),
            energy_pct=round(100 * (self.picojoules() / self.picojoules(rates) - 1), 2),
            icarus_compile_s=round(compile_s, 2),
            icarus_run_s=round(run_s, 2),
            simulation_speed_up=round(run_s / self._seconds, 1),
            program_speed_up=round((compile_s + run_s) / speed.program_s, 1),
        )

    def _run(self, plan: Plan) -> tuple[Outcome, float]:
        """The outcome, and the time that it took."""

        def steps() -> Steps[Outcome]:
            return (yield plan)

        started = time.perf_counter()
        outcome = run_to_end(self._engine.drive(steps()))
        return outcome, time.perf_counter() - started


def _read(path: Path) -> bytes:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return file.read()


def _write_inputs(netlist: Netlist, clock_name: str) -> Steps[tuple[Module, str | None]]:
    """Fill the working folder as a flow does for `dse.power.measure`. Returns the netlist, and its clock if any."""
    library = yield from read_library({OSU018: OSU018.read_bytes()}, ())
    (liberty,) = library.files
    files: Files = {**library.files, "netlist.v": netlist.verilog}
    reading = files | {"gates.ys": script("netlist/scripts/netlist.ys", libraries=[liberty])}
    gates = yield Plan("reading", reading, (("yosys", "-s", "gates.ys"),), ("gates.json",))
    Path("gates.json").write_bytes(gates.read(gates.files["gates.json"]))
    Path("cells.json").write_bytes(gates.read(library.cells))
    module = read_top("gates.json")
    clock = clock_name if clock_name in module.ports else None

    ports = {name: port for name, port in module.ports.items() if name != clock}
    register = library.summary.register
    files["surroundings.v"] = script("benchmarks/scripts/surroundings.v", ports=ports, clock=clock, register=register)
    files["delays.tcl"] = script("benchmarks/scripts/delays.tcl", library=liberty)
    timed = yield Plan("delays", files, (("sta", "-no_init", "-no_splash", "-exit", "delays.tcl"),), STA_OUTPUTS)
    for name in STA_OUTPUTS:
        Path(name).write_bytes(timed.read(timed.files[name]))

    inputs = _inputs(netlist.stimulus, module, clock)
    _, output_bits = lay_out(module, "output", clock)
    Trace(inputs, np.full((len(inputs), len(output_bits)), X, np.uint8), netlist.warm_up, netlist.warm_up).save()
    return module, clock


def _inputs(stimulus: Path | None, module: Module, clock: str | None) -> Bits:
    port_columns, bits = lay_out(module, "input", clock)
    if stimulus is None:
        return np.random.default_rng(1).integers(0, 2, (RANDOM_CYCLES, len(bits)), np.uint8)
    rows = list(csv.DictReader(_read(stimulus).decode("utf-8-sig").splitlines()))
    inputs = np.zeros((len(rows), len(bits)), np.uint8)
    for cycle, row in enumerate(rows):
        for port, columns in port_columns.items():
            try:
                value = int(row.get(port) or "", 16)
            except ValueError:
                raise InputError(f"{stimulus}:{cycle + 2}: no hexadecimal value for {port}") from None
            inputs[cycle, columns] = [value >> bit & 1 for bit in range(columns.stop - columns.start)]
    return inputs
