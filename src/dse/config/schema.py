"""The keys of a config, declared once. `dse list --schema` prints them as JSON Schema."""

import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.json_schema import JsonSchemaValue

from dse.config import units
from dse.config.document import Ambiguous
from dse.engine.cluster.settings import ClusterSettings
from dse.hdl.literals import IDENTIFIER
from dse.model.design import SimulatorName, Value, value_text
from dse.model.target import Algorithm, DesignPoint, Objective

MAX_DESIGNS = 10_000
MAX_TRIALS = 100_000
MAX_CLOCKS = 16

T = TypeVar("T")


def listed(value: Any) -> list[Any]:
    """One value stands for a list of one. Lists within lists, as anchors give them, are laid end to end."""
    return [leaf for item in value for leaf in listed(item)] if isinstance(value, list) else [value]


def _one_or_more(item: Any) -> BeforeValidator:
    """Lets one value of the type `item` stand for a list of one, in the JSON schema too."""
    return BeforeValidator(listed, json_schema_input_type=item | list[item])


def _groups(value: Any) -> Any:
    """A plain list of names is one group, and not as many groups of one name."""
    is_one_group = isinstance(value, list) and not any(isinstance(item, list) for item in value)
    return [value] if value and is_one_group else value


def _identifier(name: str) -> str:
    if not IDENTIFIER.fullmatch(name):
        raise ValueError(f"'{name}' is not an HDL name: use letters, digits and _")
    return name


def _clock_name(name: str) -> str:
    """A clock is a port, or a bit of one."""
    _identifier(re.sub(r"\[(?:0|[1-9][0-9]*)\]\Z", "", name))
    return name


def _instance_path(path: str) -> str:
    if not re.fullmatch(r"\w+(\[\d+\])?(\.\w+(\[\d+\])?)*", path, re.ASCII):
        raise ValueError(f"'{path}' is not the path of an instance, such as `soc.cpu`")
    return path


def _pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _value(value: Any) -> Value:
    if isinstance(value, Ambiguous):
        raise ValueError(f"`{value}` is ambiguous: write a plain number, true or false, or put it in quotes for text")
    if not isinstance(value, bool | int | float | str):
        raise ValueError("expected a number, true, false or text")
    if isinstance(value, str) and (hidden := [c for c in value if not c.isprintable()]):
        raise ValueError(f"the text holds the invisible character U+{ord(hidden[0]):04X}")
    return value


def _one_line(name: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f]", name):
        raise ValueError("the name holds a line break or a control character")
    return name


def _not_decimal(name: Any) -> Any:
    if isinstance(name, float):
        raise ValueError("put this name in quotes: as a number, 1.10 would become 1.1")
    return name


def _sweep(value: Any) -> list[Value]:
    if isinstance(value, dict):
        return _range(value)
    values = [_value(item) for item in listed(value)]
    if not values:
        raise ValueError("an empty list gives no design")
    if len({repr(value) for value in values}) < len(values):
        raise ValueError("a value is listed twice")
    return values


def _range(bounds: dict[str, int]) -> list[Value]:
    keys = bounds.keys() - {"from", "to"}
    if (
        len(bounds) - len(keys) < 2
        or keys not in (set(), {"step"}, {"times"})
        or {*map(type, bounds.values())} != {int}
    ):
        raise ValueError("a range is {from: 1, to: 8} in whole numbers, with `step` or `times` if you like")
    first, last, step, times = bounds["from"], bounds["to"], bounds.get("step", 1), bounds.get("times")
    if last < first or step < 1 or (times is not None and (times < 2 or first < 1)):
        raise ValueError("the range never gets from `from` up to `to`")
    if times:
        return [first * times**n for n in range((last // first).bit_length()) if first * times**n <= last]
    if (last - first) // step >= MAX_DESIGNS:
        raise ValueError(f"the range has more than the limit of {MAX_DESIGNS:,} values")
    return list(range(first, last + 1, step))


def _clocks(value: Any) -> list[float]:
    if not isinstance(value, dict):
        return [units.megahertz(item) for item in listed(value)]
    if value.keys() != {"from", "to", "points"} or type(value["points"]) is not int or value["points"] < 2:
        raise ValueError("a range of clocks is {from: 50 MHz, to: 200 MHz, points: 4}")
    if value["points"] > MAX_TRIALS:
        raise ValueError(f"more than the limit of {MAX_TRIALS:,} trials")
    first, last = units.megahertz(value["from"]), units.megahertz(value["to"])
    return [round(first + (last - first) * n / (value["points"] - 1), 6) for n in range(value["points"])]


def _one_or_many(item: JsonSchemaValue, *others: JsonSchemaValue) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": [item, {"type": "array", "items": {"anyOf": [item, {"type": "array"}]}}, *others]})


_SCALAR = {"type": ["string", "number", "boolean"]}
_TEXT = {"type": "string"}

Many = Annotated[list[T], BeforeValidator(listed)]
Paths = Annotated[Many[str], _one_or_many(_TEXT)]
Name = Annotated[str, AfterValidator(_identifier)]
ClockName = Annotated[str, AfterValidator(_clock_name)]
Names = Annotated[Many[Name], _one_or_many(_TEXT)]
Label = Annotated[str, Field(min_length=1, max_length=200), BeforeValidator(_not_decimal), AfterValidator(_one_line)]
Scalar = Annotated[Any, AfterValidator(_value), WithJsonSchema(_SCALAR)]
Sweep = Annotated[Any, AfterValidator(_sweep), _one_or_many(_SCALAR, {"type": "object", "required": ["from", "to"]})]
Clock = Annotated[float, BeforeValidator(units.megahertz), WithJsonSchema(_TEXT)]
Clocks = Annotated[list[float], BeforeValidator(_clocks), _one_or_many(_TEXT, {"type": "object"})]
Seconds = Annotated[float, BeforeValidator(units.seconds), WithJsonSchema({"type": ["string", "number"]})]
Count = Annotated[int, Field(ge=1, le=MAX_TRIALS, strict=True)]
Pattern = Annotated[str, AfterValidator(_pattern)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, data: Any) -> Any:
        """A key whose entries are all commented out counts as absent."""
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}


class Testbench(Section):
    sources: Paths = []
    """The bench's Verilog or VHDL files. With `cocotb`, they are a wrapper around the design, if there is one."""
    top: Name | None = None
    """The bench's top module or entity."""
    core_target: Name | None = None
    """The simulation target of a FuseSoC core under `sources`, or of the design's own core. It replaces `top`."""
    cocotb: Paths = []
    """The Python files that hold cocotb tests."""
    tests: Names = []
    """The names of the cocotb tests to run. By default all of them run."""
    files: Paths = []
    """Files and folders that the cocotb tests use, where dse does not find them itself."""
    parameters: dict[Name, Scalar] = {}
    """Values for those parameters or generics of `top` that the design does not have."""
    plusargs: dict[Name, Scalar] = {}
    """Values by name for `$value$plusargs` and `cocotb.plusargs`. A file that one of them names is taken along."""
    instance: Annotated[str, AfterValidator(_instance_path)] | None = None
    """The path of the design's instance below `top`, such as `soc.cpu`. By default it is the one instance in `top`."""
    simulator: SimulatorName | None = None
    """The simulator that runs the bench. The default is `ghdl` if everything is VHDL, and otherwise `icarus`."""
    passed: Pattern | None = Field(None, alias="pass")
    """A regular expression that the bench's output must hold."""
    failed: Pattern | None = Field(None, alias="fail")
    """A regular expression that no line of output may hold. It replaces the usual words, such as `error`."""
    max_cycles: Annotated[int, Field(ge=2, le=10_000_000)] = 10_000
    """A bench of up to this many cycles is replayed whatever that costs, and a longer one if it can be afforded."""
    timeout_cycles: Annotated[int, Field(ge=1, le=2_000_000_000, strict=True)] | None = None
    """The clock cycles after which the bench counts as hung. The default is 100,000 to 5,000,000, by the size of the
    design, and at most 1,000,000 under cocotb."""

    @model_validator(mode="after")
    def _complete(self) -> "Testbench":
        if self.core_target:
            return self
        if not self.sources and not self.cocotb:
            raise ValueError("give `sources` and `top`, or `cocotb`, or `core_target`")
        if self.sources and not self.top:
            raise ValueError("the key 'top' is required, or `core_target` for a FuseSoC core")
        if not self.cocotb and (self.tests or self.files):
            raise ValueError("`tests` and `files` need `cocotb`")
        return self


class Bounds(Section):
    least: Scalar = Field(0, alias="from")
    """The least value, 0 by default: a whole number, or an expression. A negative one is in two's complement."""
    to: Scalar
    """The greatest value: a whole number, or an expression such as `Q - 1`."""


class Model(Section):
    file: str = ""
    """The Python file that holds the function or the driver. It is required unless `protocol` has `vectors`."""
    protocol: Literal["lwc", "axi-stream"] | None = None
    """A ready driver for valid/ready streams, which is fed from `vectors`, from `function`, or from both."""
    ports: dict[Name, Names] = {}
    """The fields of a known answer that each stream or port carries, for `axi-stream`."""
    byte_order: Literal["little", "big"] | None = None
    """Whether a word's first byte is in its lowest bits (the default) or its highest, for `axi-stream`."""
    function: Name | None = None
    """The Python function that takes the input words and returns the output words. With `protocol`, it takes the bytes
    of a message, or of a key, a nonce, associated data and a plaintext, and returns bytes."""
    key_bytes: Annotated[int, Field(ge=1, le=1024, strict=True)] = 16
    """The size of the keys that `protocol` draws for `function`."""
    nonce_bytes: Annotated[int, Field(ge=1, le=1024, strict=True)] = 16
    """The size of the nonces that `protocol` draws for `function`."""
    driver: Name | None = None
    """A Python function that takes a bench and a random generator, and drives the design. It replaces `function`."""
    files: Paths = []
    """Other files or folders that the model imports or reads. They keep their folders, and a name that only one of
    them has is also found beside the model."""
    vectors: str | None = None
    """Known answers in JSON, which check the function first. With `protocol`, it is a file, a folder or a glob."""
    inputs: Names = []
    """The input ports, in the order of the function's arguments."""
    bounds: dict[Name, Bounds] = {}
    """The values that an input may take, as in `{a: {to: Q - 1}}`. Other inputs take every value."""
    outputs: Names = []
    """The output ports, in the order of the function's results."""
    start: Name | None = None
    """The input that marks the first cycle of an operation."""
    done: Name | None = None
    """The output that marks each cycle of a result."""
    ready: Name | None = None
    """An output that says that `start` is taken, so that operations may overlap."""
    words: Count = 1
    """The number of cycles that the inputs of one operation take, and likewise its outputs."""
    latency: Annotated[int, Field(ge=0)] | str = 0
    """The cycles from an input to its output, without `start`: a whole number, or an expression that gives one."""
    operations: Annotated[Count, Field(ge=2)] = 128
    """The number of random operations over which cycles and power are measured."""
    timeout_cycles: Count = 10_000
    """The number of cycles to wait for `done`."""

    @model_validator(mode="after")
    def _complete(self) -> "Model":
        for_drawing = {"key_bytes", "nonce_bytes"}
        if self.protocol:
            others = self.model_fields_set - {"protocol", "vectors", "ports", "byte_order"}
            others -= {"operations", "timeout_cycles"}
            if self.file or self.function:
                if not (self.file and self.function) and not self.driver:
                    raise ValueError("with `protocol`, `file` and `function` go together")
                others -= {"file", "function", "files", *for_drawing}
            if self.protocol == "lwc":
                others |= self.model_fields_set & {"ports", "byte_order"}
            if others:
                raise ValueError(f"`protocol: {self.protocol}` does not go with `{min(others)}`")
            if not self.vectors and not self.function:
                raise ValueError("`protocol` needs `vectors`, or `file` and `function`")
            return self
        if not self.file:
            raise ValueError("give either `file` or `protocol`")
        if self.ports or self.byte_order:
            raise ValueError("`ports` and `byte_order` need `protocol`")
        if self.model_fields_set & for_drawing:
            raise ValueError("`key_bytes` and `nonce_bytes` need `protocol`")
        if bool(self.function) == bool(self.driver):
            raise ValueError("give either `function` or `driver`")
        if self.function and not (self.inputs and self.outputs):
            raise ValueError("`function` needs `inputs` and `outputs`")
        if self.bounds and not self.function:
            raise ValueError("`bounds` needs `function`: a driver chooses its own inputs")
        if others := self.bounds.keys() - self.inputs:
            raise ValueError(f"`bounds` names '{min(others)}', which is not under `inputs`")
        if bool(self.start) != bool(self.done) or (not self.start and (self.ready or self.words > 1)):
            raise ValueError("`start` and `done` go together, and `ready` and `words` need them")
        return self


class Shares(Section):
    port: Annotated[Paths, Field(min_length=1)]
    """The port or slice that holds the shares, or a list of them."""
    shares: int | str = 1
    """The number of equally wide shares in it, the first in the lowest bits: a number, or an expression."""
    interleaved: bool = False
    """Whether it holds all shares of bit 0 first, then all of bit 1, and so on."""


def _as_shares(value: Any) -> Any:
    return value if isinstance(value, dict) else {"port": value}


SharedValues = dict[Name, Annotated[Shares, BeforeValidator(_as_shares, json_schema_input_type=Paths | Shares)]]


class Masking(Section):
    secrets: Annotated[SharedValues, Field(min_length=1)]
    """The inputs or slices whose XOR is each secret, as in `{a: [a0, a1]}` or `{a: {port: x, shares: ORDER + 1}}`."""
    random: Paths = []
    """The inputs or slices that get fresh random bits in every cycle."""
    outputs: SharedValues = {}
    """The outputs or slices whose XOR is each result, written as for `secrets`."""
    random_valid: Name | None = None
    """An input that says that the random bits are there. It is held high. For `rdi_data`, it is `rdi_valid`."""
    random_ready: Name | None = None
    """An output that says that the random bits are taken. They then change, and count, only in those cycles."""

    @model_validator(mode="after")
    def _complete(self) -> "Masking":
        if both := self.secrets.keys() & self.outputs.keys():
            raise ValueError(f"'{min(both)}' is under both `secrets` and `outputs`")
        if (self.random_valid or self.random_ready) and not self.random:
            raise ValueError("`random_valid` and `random_ready` need `random`")
        return self


class ClockPort(Section):
    port: ClockName
    """The name of the clock port, or a bit of a bus, such as `"ui_in[0]"`."""
    frequency: Clock | None = None
    """The clock's fixed frequency. Without one, it runs as fast as the first clock."""


def _port(value: Any) -> Any:
    return {"port": value} if isinstance(value, str) else value


def _distinct_clocks(clocks: list[ClockPort]) -> list[ClockPort]:
    if len({clock.port for clock in clocks}) < len(clocks):
        raise ValueError("a port is listed twice")
    if clocks and clocks[0].frequency:
        raise ValueError("the first clock takes its frequency from `constraints`")
    return clocks


ClockPorts = Annotated[
    list[Annotated[ClockPort, BeforeValidator(_port)]],
    Field(max_length=MAX_CLOCKS),
    AfterValidator(_distinct_clocks),
    _one_or_more(str | ClockPort),
]


class VariantFiles(Section):
    """What one variant adds to its architecture."""

    sources: Paths = []
    """The files that this variant adds to the architecture's `sources`."""
    include_dirs: Paths = []
    """The folders that this variant adds to the architecture's `include_dirs`."""
    data: Paths = []
    """The files that this variant adds to the architecture's `data`."""
    top: Name | None = None
    """The variant's top, in place of the architecture's."""
    core_target: Name | None = None
    """The variant's FuseSoC target, in place of the architecture's."""


def _as_sources(value: Any) -> Any:
    return value if isinstance(value, dict) else {"sources": value}


Variants = Annotated[
    dict[Label, Annotated[VariantFiles, BeforeValidator(_as_sources, json_schema_input_type=Paths | VariantFiles)]],
    Field(min_length=1),
]


class Hls(Section):
    sources: Paths = []
    """The C files, or Jinja templates of them (`.c.j2`). Headers that are included in quotes are found by
    themselves."""
    function: Name | None = None
    """The function that becomes a module. It is `top` by default, and is needed where HDL wraps the module."""
    include_dirs: Paths = []
    """Further folders in which headers are looked for."""
    clock: Annotated[Clocks, Field(min_length=1)] = [100]
    """The clock that Bambu schedules for, 100 MHz by default. A list is swept, as `hls_clock` in MHz."""
    testbench: Paths = []
    """C files with a `main` that returns 0 if the function is right."""


def _command(words: Any) -> Any:
    if not isinstance(words, list):
        raise ValueError("give a list of words, such as [python, gen.py]: no shell runs the command")
    return [value_text(word) if isinstance(word, bool) else word for word in listed(words)]


class Generate(Section):
    command: Annotated[list[str], Field(min_length=1), BeforeValidator(_command, json_schema_input_type=list[Scalar])]
    """The program and its arguments, as a list of words. Each is a template, as in `"{{ TAPS }}"`."""
    inputs: Paths = []
    """The files, folders or globs that it reads, besides installed packages. It runs among copies of them."""
    outputs: Annotated[Paths, Field(min_length=1)]
    """The files that it writes, as names or globs. Each is a template. Those that hold HDL join `sources`."""


class Architecture(Section):
    name: Label
    """The architecture's name. A swept design is named like `cpu(FAST_MUL=1)`."""
    description: str = ""
    """Any text that describes the architecture."""
    base: str | None = None
    """A built-in, included or earlier architecture whose keys this one starts from. With a `model` or `testbench` of
    its own, it does not get the base's `workloads`."""
    sources: Paths = []
    """HDL files, Jinja templates (`.j2`), file lists (`.f`), a FuseSoC core (`.core`), a `Bender.yml` or Tiny
    Tapeout's `info.yaml`. Globs are allowed."""
    generate: Generate | None = None
    """A command that writes HDL, such as an Amaranth or Chisel program. It runs once for each design."""
    hls: Hls | None = None
    """C that Bambu turns into Verilog. Any HDL under `sources` wraps it."""
    core_target: Name = "default"
    """The target of a FuseSoC core."""
    bender_targets: Paths = []
    """The targets for which a `Bender.yml` is read, besides `rtl` and `synthesis`."""
    libraries: dict[Name, Paths] = {}
    """Further VHDL sources, by the library that they are compiled into, as in `{util: [util/*.vhd]}`."""
    include_dirs: Paths = []
    """The folders in which an include is looked for, after the folder of the file that includes it."""
    data: Paths = []
    """Files that the HDL reads under a name that is not a plain string."""
    defines: dict[Name, Sweep] = {}
    """Verilog and C macros, which can be swept. `true` defines one, and `false` leaves it undefined."""
    top: Name | None = None
    """The top module or entity. A FuseSoC core or an `info.yaml` can supply it."""
    clock: ClockName | None = None
    """The clock port, or a bit of a bus. Leave it out for combinational logic."""
    clocks: ClockPorts = []
    """Up to 16 clock ports, in place of `clock`. Constraints and searches move the first."""
    sdc: Paths = []
    """SDC or XDC files with the timing constraints. Their `create_clock` lines can stand for `clock` and `clocks`."""
    reset: Name | None = None
    """The reset port. It is usually found without this key."""
    reset_active: Literal["high", "low"] | None = None
    """The level at which the reset is active. It is usually found without this key."""
    parameters: dict[Name, Sweep] = {}
    """The top's parameters or generics. A list or a range is swept. A type parameter takes `pkg::word_t` or `'logic
    [7:0]'`."""
    variables: dict[Name, Sweep] = {}
    """Values for the templates and the generator. A list or a range is swept."""
    variants: dict[Name, Variants] = {}
    """For each swept name, the files that each of its values adds."""
    helpers: str | None = None
    """A Python file whose public names the templates may use."""
    tie: Annotated[list[list[Name]], BeforeValidator(_groups, json_schema_input_type=list[str] | list[list[str]])] = []
    """Groups of swept names that advance together."""
    exclude: Annotated[list[dict[Name, Scalar] | str], _one_or_more(dict[Name, Scalar] | str)] = []
    """Combinations to leave out: values by name, or an expression."""
    bits: Annotated[float, Field(gt=0)] | str | None = None
    """The bits of one operation, for throughput: a number, or an expression such as `2 * WIDTH`."""
    cycles: Annotated[float, Field(gt=0)] | str | None = None
    """The cycles of one operation, as a number or an expression. Cycles that a simulation counts take its place."""
    model: Model | None = None
    """A Python model or a ready driver that verifies the design."""
    testbench: Testbench | None = None
    """A test bench that verifies the design, in place of `model`."""
    macros: dict[Name, str] = {}
    """The Liberty file of each hard macro, by module. The module in `sources` is its behavioural model."""
    keep: Paths = []
    """Names or globs of the modules that nothing is optimised into or out of."""
    masking: Masking | None = None
    """The shares and the randomness of a masked design. Synthesis then keeps the shares apart."""
    workloads: dict[Label, dict[Name, Scalar]] = {}
    """Named sets of values for the bench or the driver. Each gives a row, from one synthesis."""


class Minerva(Section):
    range: Annotated[list[Clock], Field(min_length=2, max_length=2)] = [100, 500]
    """The clocks between which `minerva` and `binary` start, by default `[100 MHz, 500 MHz]`."""
    n: Annotated[Count, Field(ge=2)] = 16
    """The number of runs in parallel."""
    r: Annotated[Count, Field(le=1000)] = 12
    """The precision range: the search ends when this many steps of 1 MHz fail in a row."""

    @model_validator(mode="after")
    def _ordered(self) -> "Minerva":
        if not 1 <= self.range[0] < self.range[1]:
            raise ValueError("`range` goes from a lower clock of 1 MHz or more to a higher one")
        return self


class Constraints(Section):
    frequency: Clocks = []
    """Fixed clocks: a list, or `{from: 50 MHz, to: 200 MHz, points: 4}`, which is evenly spaced in frequency."""
    period: Clocks = []
    """Fixed clocks, written as for `frequency`."""
    strategy: str = "default"
    """The strategy for the fixed clocks. If this key is left out, ECP5 tries `for-clock` before `default`."""
    seeds: Count = 1
    """The number of seeds that each fixed clock runs. The fastest is reported."""
    search: Annotated[Many[Algorithm], _one_or_many({"enum": ["adaptive", "minerva", "binary"]})] = []
    """The frequency searches to run. Each gives a row."""
    objective: Objective = "throughput"
    """What a search maximises."""
    budget: Count | None = None
    """The number of trials that each search may run."""
    tool_time: Seconds | None = None
    """The tool time that each search may use."""
    max_area: Annotated[float, Field(gt=0)] | None = None
    """A search ignores trials above this area, in the target's unit of area."""
    minerva: Minerva = Minerva()
    """The settings of the search `minerva`."""
    design_points: Annotated[Many[Literal["all"] | DesignPoint], _one_or_many(_TEXT)] = []
    """The design points to find: `MinArea`, `MaxSpeed`, `TradeOff0`, `TradeOff1` or `all`."""
    power_clock: Clock | None = None
    """The clock at which power is given, as at the top level."""


class Strategy(Section):
    """Further keys are the flow's own."""

    model_config = ConfigDict(extra="allow")
    description: str = ""
    """Any text that describes the strategy."""
    after: str | None = None
    """A strategy that this one refines. It inherits its settings, and is dropped where that one loses."""
    goal: Literal["speed", "area"] = "speed"
    """What the strategy aims at. A search tries one that aims at area only where area counts."""
    slow: bool = False
    """Whether the strategy takes much tool time, so that a search tries it late."""
    changes_architecture: bool = False
    """Whether it moves or replaces registers. Its rows then say so in `restructured_by`."""


class Target(Section):
    """Further keys are the flow's own."""

    model_config = ConfigDict(extra="allow")
    name: Label
    """The name of a built-in target, or any text."""
    description: str = ""
    """Any text that describes the target."""
    base: str | None = None
    """The built-in target to start from. By default it is the one of the same name."""
    flow: str | None = None
    """The flow of a target that has no base."""
    optional: bool = False
    """Whether to skip the target, with a notice, where its tools are missing."""
    strategies: Annotated[list[str], _one_or_more(str)] | None = None
    """The strategies that a search may use."""
    custom_strategies: dict[Label, Strategy] = {}
    """Your own strategies, by name."""
    constraints: Constraints | None = None
    """The constraints for this target, in place of the study's."""


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class Manifest(Section):
    architectures: Many[Architecture]


class Metric(Section):
    formula: str | None = None
    """Arithmetic on columns, parameters and the metrics above. Without it, the bench or the driver gives the value."""
    better: Literal["higher", "lower"]
    """The direction in which the metric improves."""
    unit: Label | None = None
    """The unit, as it is to be printed. `{area_unit}` stands for the target's unit of area."""
    label: Label | None = None
    """The heading in tables and charts. By default it is the name, with spaces."""


class Config(Section):
    name: Label | None = None
    """The study's name, by default that of the file. Results go to `results/<name>`."""
    include: Paths = []
    """Design folders, or their design.yaml, whose architectures may be named like built-in ones."""
    architectures: Annotated[
        list[Annotated[Architecture, BeforeValidator(_named)]], Field(min_length=1), _one_or_more(str | Architecture)
    ]
    """The architectures to measure: names or globs of built-in designs, or your own."""
    targets: Annotated[
        list[Annotated[Target, BeforeValidator(_named)]], Field(min_length=1), _one_or_more(str | Target)
    ]
    """The targets to measure on: names that `dse list` prints, or your own."""
    constraints: Constraints | None = None
    """The fixed clocks, searches and design points. Without any, `adaptive` runs with 2 to 4 trials."""
    power_clock: Clock | None = None
    """The clock at which every row's power is given."""
    power: Literal["timed", "zero-delay"] = "timed"
    """Whether ASIC power is simulated with gate delays, and so with glitches."""
    reference: Label | None = None
    """The design that every analysis and report of this study takes as its yardstick."""
    metrics: dict[Name, Metric] = {}
    """Your own metrics. Each is a column of the results table under its name."""
    labels: dict[Name, dict[str, Label]] = {}
    """Words for the values of a parameter in analyses and reports, as in `RED: {0: Barrett, 1: Montgomery}`."""
    timeout: Seconds = 3600
    """The time that each run of a tool may take. A plain number is in seconds."""
    cluster: ClusterSettings | None = None
    """The Dask workers on which the tools run. By default they run on this machine."""
