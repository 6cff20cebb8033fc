"""Modules, entities and their instances, as they are written."""

from dataclasses import dataclass, field


@dataclass(frozen=True, order=True)
class Place:
    """A range of bytes in a staged file."""

    file: str
    start: int
    end: int


@dataclass(frozen=True)
class Parameter:
    default: str
    """The default value as written, with macros expanded. Empty if there is none."""
    is_type: bool = False
    is_string: bool = False
    place: Place | None = field(default=None, compare=False)
    """For Verilog, the bytes from the end of its name to the end of its default. None inside a macro."""
    type: str = field(default="", compare=False)
    """The type of a VHDL generic, as written. Empty for Verilog."""


@dataclass(frozen=True)
class DeclaredPort:
    name: str
    direction: str
    """`input`, `output` or `inout`, or the name of the interface for an interface port."""
    type: str
    """The port's type as written, such as `reg [W-1:0]`."""


@dataclass(frozen=True)
class Instance:
    module: str
    name: str
    is_direct: bool = True
    """False in a generate block or an array, where the name alone is not its path."""


@dataclass(frozen=True)
class Module:
    name: str
    file: str
    ports: tuple[str, ...]
    parameters: dict[str, Parameter]
    """The parameters or generics that an instance can set, by name."""
    instances: tuple[Instance, ...]
    signals: tuple[str, ...] = ()
    """The nets and variables that a Verilog module declares outside any block."""

    def instances_of(self, module: str) -> list[Instance]:
        return [instance for instance in self.instances if instance.module == module]
