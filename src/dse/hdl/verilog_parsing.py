"""Verilog after preprocessing, from slang's parser. Importing this takes a tenth of a second.

A file with errors is read as far as it goes: reporting them is left to the tools.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import pyslang
from pyslang.ast import Compilation, CompilationFlags, CompilationOptions, ExpressionKind, StatementKind, SymbolKind
from pyslang.parsing import PreprocessorOptions, Token
from pyslang.syntax import SyntaxKind, SyntaxTree

from dse.hdl.hierarchy import DeclaredPort, Instance, Module, Parameter, Place
from dse.hdl.literals import VERILOG_2005_KEYWORDS, verilog
from dse.hdl.verilog_lexing import ascii_only
from dse.model.design import Value

Node: TypeAlias = Any
"""A node of slang's syntax tree. Its attributes depend on its kind."""

_FOLDER = "/dse-sources/"
"""Where slang is told that the files lie. They are only in memory."""
_DEFINITIONS = (SyntaxKind.ModuleDeclaration, SyntaxKind.InterfaceDeclaration, SyntaxKind.ProgramDeclaration)
_ASSIGNMENTS = (SyntaxKind.AssignmentExpression, SyntaxKind.NonblockingAssignmentExpression)
_MOST_STEPS = 10_000_000
"""How many statements slang may run to work out one constant."""
_LENIENT = (
    CompilationFlags.AllowHierarchicalConst
    | CompilationFlags.RelaxEnumConversions
    | CompilationFlags.AllowUseBeforeDeclare
)


class Parsed:
    """Staged files, read as one compilation unit after the text `preamble`."""

    def __init__(self, units: Sequence[str], files: Mapping[str, bytes], preamble: str) -> None:
        self._manager, self._tree = _parse(units, files, preamble)
        # Each file has the keywords that suit its text, since Verilog-2005 may use SystemVerilog's as names.
        old: list[str] = []
        faulty = self._faulty_units()
        for unit in units:
            if unit in faulty:
                manager, tree = _parse(units, files, preamble, [*old, unit])
                if len(_errors(tree)) < len(_errors(self._tree)):
                    self._manager, self._tree = manager, tree
                    old.append(unit)
                    faulty = self._faulty_units()
        self.is_verilog_2005 = bool(old)
        """Whether one of its files uses keywords of SystemVerilog as names."""

    def _faulty_units(self) -> set[str]:
        units = set()
        for error in _errors(self._tree):
            location = self._manager.getFullyExpandedLoc(error.location)
            while self._manager.isIncludedFileLoc(location):
                location = self._manager.getFullyExpandedLoc(self._manager.getIncludedFrom(location.buffer))
            units.add(self._file_at(location))
        return units

    @property
    def root(self) -> Node:
        return self._tree.root

    def modules(self) -> list[Module]:
        return [self._module(node) for node in self._tree.root.members if node.kind in _DEFINITIONS]

    def elaborated(self, top: str, parameters: Mapping[str, Value]) -> Compilation:
        """The design below `top`, which slang elaborates as far as it is looked at."""
        options = CompilationOptions()
        options.topModules = {top}
        options.paramOverrides = [f"{name}={verilog(value)}" for name, value in parameters.items()]
        options.flags = _LENIENT
        options.maxConstexprSteps = _MOST_STEPS
        options.defaultTimeScale = pyslang.TimeScale.fromString("1ns/1ps")
        compilation = Compilation(pyslang.Bag([options]))
        compilation.addSyntaxTree(self._tree)
        return compilation

    def interface_ports(self, module: str) -> dict[str, str]:
        """Map each interface port of the module to its interface's name, which is `interface` for a generic one."""
        members = self._tree.root.members
        interfaces = {node.header.name.valueText for node in members if node.kind == SyntaxKind.InterfaceDeclaration}
        ports = self.declared_ports(module)
        return {port.name: port.direction for port in ports if port.direction in (*interfaces, "interface")}

    def declared_ports(self, module: str) -> list[DeclaredPort]:
        """Return the module's ports with their directions and types, in the order of its header."""
        for node in self._tree.root.members:
            if node.kind == SyntaxKind.ModuleDeclaration and node.header.name.valueText == module:
                declared = {port.name: port for port in _declared_ports(node)}
                return [declared[name] for name in _ports(node) if name in declared]
        return []

    def names_given_to(self, module: str) -> set[str]:
        """The parameters and ports that the instances of a module name."""
        names = set()
        for statement in find_in(self._tree.root, SyntaxKind.HierarchyInstantiation):
            if statement.type.valueText == module:
                named = find_in(statement, SyntaxKind.NamedParamAssignment, SyntaxKind.NamedPortConnection)
                names |= {each.name.valueText for each in named}
        return names

    def find(self, *kinds: SyntaxKind) -> list[Node]:
        return find_in(self._tree.root, *kinds)

    def place_of(self, first: Node, last: Node = None) -> Place:
        """Where a token or a node is written, or all from it to `last`. A macro counts as the whole of its use."""
        start, end = _range(first).start, _range(first if last is None else last).end
        while self._manager.isMacroLoc(start):
            start = self._manager.getExpansionRange(start).start
        while self._manager.isMacroLoc(end):
            end = self._manager.getExpansionRange(end).end
        return Place(self._file_at(start), start.offset, end.offset)

    def is_from_macro(self, token: Token) -> bool:
        return self._manager.isMacroLoc(token.location)

    def line_of(self, node: Node) -> str:
        """The file and line of a node or token, for a message."""
        location = self._manager.getFullyExpandedLoc(_range(node).start)
        return f"{self._file_at(location)}:{self._manager.getLineNumber(location)}"

    def _file_of(self, node: Node) -> str:
        return self._file_at(self._manager.getFullyExpandedLoc(node.header.name.location))

    def _file_at(self, location: pyslang.SourceLocation) -> str:
        return str(self._manager.getFullPath(location.buffer)).removeprefix(_FOLDER)

    def _module(self, node: Node) -> Module:
        instances = []
        for statement in find_in(node, SyntaxKind.HierarchyInstantiation):
            for instance in items_of(statement.instances):
                if instance.decl:
                    is_direct = statement.parent.kind in _DEFINITIONS and not list(instance.decl.dimensions)
                    instances.append(Instance(statement.type.valueText, instance.decl.name.valueText, is_direct))
        name = node.header.name.valueText
        return Module(name, self._file_of(node), _ports(node), self._parameters(node), tuple(instances), _signals(node))

    def _parameters(self, module: Node) -> dict[str, Parameter]:
        parameters = {}
        for declaration in _parameter_declarations(module):
            for declarator in items_of(declaration.declarators):
                if declaration.kind == SyntaxKind.TypeParameterDeclaration:
                    default = as_written(declarator.assignment.type) if declarator.assignment else ""
                    parameter = Parameter(default, is_type=True, place=self._after_name(declarator))
                else:
                    default = as_written(declarator.initializer.expr) if declarator.initializer else ""
                    is_string = declaration.type.kind == SyntaxKind.StringType
                    parameter = Parameter(default, is_string=is_string, place=self._after_name(declarator))
                parameters[declarator.name.valueText] = parameter
        return parameters

    def _after_name(self, declarator: Node) -> Place | None:
        start = declarator.name.range.end
        end = declarator.sourceRange.end
        while self._manager.isMacroLoc(end):
            end = self._manager.getExpansionRange(end).end
        if start.buffer != end.buffer:
            return None
        return Place(self._file_at(start), start.offset, end.offset)

    def definitions(self) -> list[tuple[str, str]]:
        """Each module, interface and package, such as `module alu`, with its file. Empty stubs are left out."""
        found = []
        for node in self._tree.root.members:
            if node.kind in (*_DEFINITIONS, SyntaxKind.PackageDeclaration) and not _is_stub(node):
                title = f"{node.header.moduleKeyword.valueText} {node.header.name.valueText}"
                found.append((title, self._file_of(node)))
        return found

    def includes(self) -> list[str]:
        """The name in each `include that is reached, with macros expanded."""
        return [include.path for include in self._tree.getIncludeDirectives()]

    def text_constants(self) -> set[str]:
        """The names that are declared with a value that holds a string."""
        names = set()
        for declarator in find_in(self._tree.root, SyntaxKind.Declarator):
            if declarator.initializer and find_in(declarator.initializer, SyntaxKind.StringLiteralExpression):
                names.add(declarator.name.valueText)
        return names

    def packages_with(self, name: str) -> list[str]:
        """The packages that declare a constant or a type of that name."""
        packages = []
        for package in find_in(self._tree.root, SyntaxKind.PackageDeclaration):
            declared = find_in(package, SyntaxKind.Declarator, SyntaxKind.TypedefDeclaration)
            if any(node.name.valueText == name for node in declared):
                packages.append(package.header.name.valueText)
        return packages


def instances_among(members: Node) -> Iterator[Node]:
    """The instances in and below these members of an elaborated design."""
    for member in members:
        if member.kind == SymbolKind.Instance:
            yield member
            yield from instances_among(member.body)
        elif member.kind == SymbolKind.InstanceArray:
            yield from instances_among(member.elements)
        elif member.kind == SymbolKind.GenerateBlockArray:
            yield from instances_among(member.entries)
        elif member.kind == SymbolKind.GenerateBlock and not member.isUninstantiated:
            yield from instances_among(member)


def number_of(parameter: Node) -> int | float | None:
    """An elaborated parameter's value. None for a type, a `string`, unknown bits or a faulty expression."""
    value = parameter.value.value if parameter.kind == SymbolKind.Parameter else None
    if isinstance(value, pyslang.SVInt) and not value.hasUnknown:
        return int(value.toString(pyslang.LiteralBase.Binary, False), 2)
    return value if isinstance(value, float) else None


def _parse(
    units: Sequence[str], files: Mapping[str, bytes], preamble: str, in_verilog_2005: Sequence[str] = ()
) -> tuple[pyslang.SourceManager, Node]:
    manager = pyslang.SourceManager()
    buffers = {}
    for name in {*units, *(name for name in files if name.startswith("include/"))}:
        buffers[name] = manager.assignText(_FOLDER + name, ascii_only(files[name].decode("latin-1")))
    options = PreprocessorOptions()
    options.additionalIncludePaths = [_FOLDER + "include"]
    in_order = [manager.assignText(_FOLDER + "preamble", preamble)]
    for unit in units:
        if unit in in_verilog_2005:
            in_order += [
                manager.assignText(VERILOG_2005_KEYWORDS),
                buffers[unit],
                manager.assignText("`end_keywords\n"),
            ]
        else:
            in_order.append(buffers[unit])
    return manager, SyntaxTree.fromBuffers(in_order, manager, pyslang.Bag([options]))


def _errors(tree: Node) -> list[pyslang.Diagnostic]:
    return [diagnostic for diagnostic in tree.diagnostics if diagnostic.isError()]


def _range(item: Node) -> pyslang.SourceRange:
    return item.range if isinstance(item, Token) else item.sourceRange


def tokens_of(node: Node) -> list[Token]:
    """The words of a node, with its macros expanded. A token gives itself."""
    if isinstance(node, Token):
        return [node]
    items: list[Node] = []
    node.visit(items.append)
    return [item for item in items if isinstance(item, Token) and not item.isMissing]


def find_in(root: Node, *kinds: SyntaxKind | SymbolKind | ExpressionKind | StatementKind) -> list[Node]:
    """The nodes of these kinds in and below `root`, in the order of the text."""
    found: list[Node] = []
    root.visit(lookup_table=dict.fromkeys(kinds, found.append))
    return found


def items_of(separated_list: Node) -> list[Node]:
    """The items of a list, without its commas."""
    return [item for item in separated_list if not isinstance(item, Token)]


def _ports(module: Node) -> tuple[str, ...]:
    if not module.header.ports:
        return ()
    kinds = (SyntaxKind.Declarator, SyntaxKind.PortReference, SyntaxKind.ExplicitAnsiPort)
    return tuple(port.name.valueText for port in find_in(module.header.ports, *kinds))


def _declared_ports(module: Node) -> Iterator[DeclaredPort]:
    """Yield the module's ports. A port without a direction or a type inherits those of the port before it."""
    words = ""
    ansi = find_in(module.header, SyntaxKind.ImplicitAnsiPort)
    for port in ansi or [member for member in module.members if member.kind == SyntaxKind.PortDeclaration]:
        words = as_written(port.header) or words
        direction = re.split(r"\W", words)[0]
        for declarator in [port.declarator] if ansi else items_of(port.declarators):
            yield DeclaredPort(declarator.name.valueText, direction, words.removeprefix(direction).strip())


def _signals(module: Node) -> tuple[str, ...]:
    names = []
    for member in module.members:
        if member.kind in (SyntaxKind.DataDeclaration, SyntaxKind.NetDeclaration):
            names += [declarator.name.valueText for declarator in items_of(member.declarators)]
    return tuple(names)


def _parameter_declarations(module: Node) -> list[Node]:
    """Return the module's `parameter` declarations, without its `localparam`s."""
    declarations = items_of(module.header.parameters.declarations) if module.header.parameters else []
    for member in module.members:
        if member.kind == SyntaxKind.ParameterDeclarationStatement:
            declarations.append(member.parameter)
    found = []
    keyword = "parameter"
    for declaration in declarations:
        keyword = declaration.keyword.valueText or keyword  # in a header, it holds until the next one
        if keyword == "parameter":
            found.append(declaration)
    return found


def _is_stub(definition: Node) -> bool:
    if definition.kind != SyntaxKind.ModuleDeclaration:
        return False
    interface = (SyntaxKind.PortDeclaration, SyntaxKind.ParameterDeclarationStatement)
    return all(member.kind in interface for member in definition.members)


def fills_before_loading(module: Node) -> bool:
    """Whether words of a memory may get initial values before `$readmemh` or `$readmemb` loads it."""
    # A task may run at any time, so its statements are taken to come both first and last.
    tasks = find_in(module, SyntaxKind.TaskDeclaration)
    filled = set()
    for block in [*tasks, *find_in(module, SyntaxKind.InitialBlock), *tasks]:
        for node in find_in(block, *_ASSIGNMENTS, SyntaxKind.InvocationExpression):
            if node.kind in _ASSIGNMENTS:
                filled.add(node.left.getFirstToken().valueText)
            elif _loaded_memory(node) in filled:
                return True
    return False


def _loaded_memory(call: Node) -> str | None:
    if not call.left.getFirstToken().valueText.startswith("$readmem") or not call.arguments:
        return None
    arguments = items_of(call.arguments.parameters)
    return arguments[1].getFirstToken().valueText if len(arguments) > 1 else None


def as_written(node: Node) -> str:
    """The text on one line, without comments, and with no space inside a number."""
    pieces: list[str] = []

    def add(item: Node) -> None:
        if isinstance(item, Token):
            follows_base = bool(pieces) and pieces[-1].startswith("'")
            if item.trivia and not follows_base:
                pieces.append(" ")
            pieces.append(item.rawText)

    node.visit(add)
    return "".join(pieces).strip()
