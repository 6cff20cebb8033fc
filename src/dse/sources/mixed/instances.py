"""The values that Verilog gives to the generics of each instance of a VHDL entity. This imports slang."""

from collections.abc import Collection, Iterator

from pyslang import LiteralBase, SVInt
from pyslang.ast import SymbolKind

from dse.engine.plan import Failure
from dse.model.design import Design
from dse.model.status import Status
from dse.sources import parameters, structure
from dse.sources.mixed.values import Constant, EntityUse
from dse.sources.verilog_parsing import Node


def entity_uses(design: Design, entities: Collection[str]) -> list[EntityUse]:
    """Each different use of these modules, which stand for entities, below the top of a Verilog design."""
    parsed = structure.parse_verilog(design.sources, defines=parameters.synthesis_defines(design))
    compilation = parsed.elaborated(design.top, design.parameters)
    uses = []
    for instance in _instances(compilation.getRoot().topInstances):
        if instance.definition.name in entities:
            given = [parameter for parameter in instance.body.parameters if parameter.isOverridden]
            uses.append(EntityUse(instance.definition.name, tuple((each.name, _constant(each)) for each in given)))
    return list(dict.fromkeys(uses))


def _instances(members: Node) -> Iterator[Node]:
    for member in members:
        if member.kind == SymbolKind.Instance:
            yield member
            yield from _instances(member.body)
        elif member.kind == SymbolKind.InstanceArray:
            yield from _instances(member.elements)
        elif member.kind == SymbolKind.GenerateBlockArray:
            yield from _instances(member.entries)
        elif member.kind == SymbolKind.GenerateBlock and not member.isUninstantiated:
            yield from _instances(member)


def _constant(parameter: Node) -> Constant:
    value = parameter.value.value
    if isinstance(value, float):
        return Constant(value, 64)
    if isinstance(value, str):
        return Constant(int.from_bytes(value.encode()), 8 * max(1, len(value.encode())), is_text=True)
    if not isinstance(value, SVInt) or value.hasUnknown:
        message = f"{parameter.hierarchicalPath} is a generic of VHDL, which takes a known number or a string"
        raise Failure(Status.ERROR, f"{message}, not {parameter.value}")
    number = int(value.toString(LiteralBase.Binary, False), 2)
    return Constant(number, value.bitWidth, parameter.initializer.isImplicitString)
