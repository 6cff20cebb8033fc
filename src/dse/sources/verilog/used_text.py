"""What the modules below a design's top hold. Import this late, as pyslang is slow."""

import re

from pyslang.ast import EvalContext, ExpressionKind, ProceduralBlockKind, StatementKind, SymbolKind
from pyslang.syntax import SyntaxKind

from dse.hdl.edits import Edit, edited
from dse.hdl.verilog_parsing import Node, Parsed, fills_before_loading, find_in
from dse.model.design import Design, Sources

_NAMED_UNITS = (
    *(SyntaxKind.ModuleDeclaration, SyntaxKind.InterfaceDeclaration),
    *(SyntaxKind.PackageDeclaration, SyntaxKind.ProgramDeclaration),
)
_SYSTEMVERILOG = (
    *_NAMED_UNITS[1:],
    *(SyntaxKind.AlwaysFFBlock, SyntaxKind.AlwaysCombBlock, SyntaxKind.AlwaysLatchBlock),
    *(SyntaxKind.LogicType, SyntaxKind.BitType, SyntaxKind.IntType, SyntaxKind.EnumType, SyntaxKind.StructType),
    *(SyntaxKind.TypedefDeclaration, SyntaxKind.TypeParameterDeclaration, SyntaxKind.PackageImportDeclaration),
    *(SyntaxKind.InterfacePortHeader, SyntaxKind.ClassDeclaration, SyntaxKind.BindDirective),
)
_LOOPS = (SyntaxKind.ForLoopStatement, SyntaxKind.LoopStatement)
_SERVES_OTHER_FILES = re.compile(rb"`(?:define|undef)\b")


class UsedText:
    """The top, the modules below it, and what stands outside any module."""

    def __init__(self, parsed: Parsed, top: str) -> None:
        self._parsed = parsed
        members = list(parsed.root.members)
        self._unused = {node.header.name.valueText: node for node in members if node.kind in _NAMED_UNITS}
        self._used = [node for node in members if node.kind not in _NAMED_UNITS]
        waiting = [top]
        while waiting:
            if (node := self._unused.pop(waiting.pop(), None)) is not None:
                self._used.append(node)
                waiting += [each.type.valueText for each in find_in(node, SyntaxKind.HierarchyInstantiation)]

    def is_systemverilog(self) -> bool:
        return any(map(_is_systemverilog, self._used))

    def fills_before_loading(self) -> bool:
        """Whether a memory is assigned and then loaded by `$readmemh`. Yosys 0.70 and 0.71 let the assignment win."""
        return any(map(fills_before_loading, self._used))

    def without_other_systemverilog(self, sources: Sources) -> Sources:
        """The sources with blanks for the SystemVerilog that the top does not use, which Yosys cannot parse."""
        places = {self._parsed.place_of(node) for node in self._unused.values() if _is_systemverilog(node)}
        edits = []
        for place in places:
            if not _SERVES_OTHER_FILES.search(sources.files[place.file], place.start, place.end):
                edits.append(Edit(place, b""))
        return edited(sources, edits)


def _is_systemverilog(node: Node) -> bool:
    if find_in(node, *_SYSTEMVERILOG):
        return True
    choices = find_in(node, SyntaxKind.CaseStatement, SyntaxKind.ConditionalStatement)
    names = find_in(node, SyntaxKind.ScopedName)
    return any(each.uniqueOrPriority.rawText for each in choices) or any(n.separator.rawText == "::" for n in names)


def has_long_constant_call(parsed: Parsed, design: Design) -> bool:
    """Whether a function with several loops is called with constants."""
    compilation = parsed.elaborated(design.top, design.parameters)
    for top in compilation.getRoot().topInstances:
        for call in find_in(top, ExpressionKind.Call):
            if call.isSystemCall or not call.subroutine.syntax or len(find_in(call.subroutine.syntax, *_LOOPS)) < 2:
                continue
            if all(_is_constant(argument, top) for argument in call.arguments):
                return True
    return False


def largest_filled_array(parsed: Parsed, design: Design) -> int:
    """The number of words in the largest array that a loop in an `initial` block names."""
    largest = 0
    for top in parsed.elaborated(design.top, design.parameters).getRoot().topInstances:
        for block in find_in(top, SymbolKind.ProceduralBlock):
            if block.procedureKind == ProceduralBlockKind.Initial:
                for loop in find_in(block, StatementKind.ForLoop, StatementKind.ForeachLoop):
                    largest = max(largest, *(_words(name.type) for name in find_in(loop, ExpressionKind.NamedValue)), 0)
    return largest


def largest_computed_array(parsed: Parsed, design: Design) -> int:
    """The number of words in the largest array that nested loops of an `always` block assign with `=`."""
    assignments = []
    for top in parsed.elaborated(design.top, design.parameters).getRoot().topInstances:
        for block in find_in(top, SymbolKind.ProceduralBlock):
            if block.procedureKind == ProceduralBlockKind.Always:
                for outer in find_in(block, StatementKind.ForLoop):
                    for inner in find_in(outer.body, StatementKind.ForLoop):
                        assignments += find_in(inner.body, ExpressionKind.Assignment)
    targets = [each.left for each in assignments if not each.isNonBlocking]
    return max((_words(each.value.type) for each in targets if each.kind == ExpressionKind.ElementSelect), default=0)


def _words(kind: Node) -> int:
    kind = kind.canonicalType
    return kind.range.width * _words(kind.elementType) if kind.kind == SymbolKind.FixedSizeUnpackedArrayType else 1


def _is_constant(expression: Node, top: Node) -> bool:
    return expression.eval(EvalContext(top.body)).value is not None
