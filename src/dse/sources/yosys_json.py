"""A netlist as Yosys's `write_json` writes it and `read_json` reads it."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from dse.records import read_record

TOP = "dse_dut"
"""The name that elaboration gives to every design's top module."""

Bit = int | str
"""A net's number, or one of the constants "0", "1", "x" and "z"."""
Direction = Literal["input", "output", "inout"]
Constants = dict[str, str]
"""Parameters or attributes. A number is a string of bits, the most significant first."""


class Port(Struct, omit_defaults=True):
    direction: Direction
    bits: list[Bit]
    offset: int = 0
    upto: int = 0
    signed: int = 0


class Instance(Struct, omit_defaults=True):
    type: str
    connections: dict[str, list[Bit]]
    port_directions: dict[str, Direction] = field(default_factory=dict)
    parameters: Constants = field(default_factory=dict)
    attributes: Constants = field(default_factory=dict)
    hide_name: int = 0

    def number(self, parameter: str) -> int:
        """The value of a parameter, or 0 where the cell has none of that name."""
        return int(self.parameters.get(parameter) or "0", 2)


class NetName(Struct, omit_defaults=True):
    bits: list[Bit]
    attributes: Constants = field(default_factory=dict)
    hide_name: int = 0
    offset: int = 0
    upto: int = 0
    signed: int = 0


class Module(Struct, omit_defaults=True):
    ports: dict[str, Port] = field(default_factory=dict)
    cells: dict[str, Instance] = field(default_factory=dict)
    netnames: dict[str, NetName] = field(default_factory=dict)
    attributes: Constants = field(default_factory=dict)
    parameter_default_values: Constants = field(default_factory=dict)


class Netlist(Struct):
    modules: dict[str, Module]


def read_top(path: str | Path) -> Module:
    return read_record(path, Netlist).modules[TOP]
