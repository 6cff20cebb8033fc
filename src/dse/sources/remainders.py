"""Keeping the sign of `a % b`. This imports slang.

The slang inside Yosys 0.70 makes a constant remainder unsigned, so that `46 % 7 - 5 < 0` is false. It is right for
`1'sb0 | a % b`, which has the same value, width and sign wherever it stands.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pyslang.syntax import SyntaxKind

from dse.model.design import Design, Sources
from dse.sources import parameters, structure
from dse.sources.hierarchy import Place
from dse.sources.verilog_parsing import Node, Parsed

_ZERO = "1'sb0"
_PARTS_OF_EXPRESSIONS = [kind for kind in SyntaxKind if kind.name.endswith(("Expression", "Name"))]


def with_signed_remainders(design: Design) -> Sources:
    """The sources with that zero before each remainder. Every line stays where it was."""
    defines = parameters.synthesis_defines(design)
    parsed = structure.parse_verilog(design.sources, defines=defines)
    found = {parsed.place_of(remainder) for remainder in parsed.find(SyntaxKind.ModExpression)}
    places = [place for place in found if place and place.file in design.sources.files]
    if not places:
        return design.sources
    rewritten = _rewrite(design.sources, places)
    # Brackets change the meaning where a macro such as `1 + 2` is only in part an operand.
    if _shape(structure.parse_verilog(rewritten, defines=defines)) != _shape(parsed):
        return design.sources
    return rewritten


def _rewrite(sources: Sources, places: Iterable[Place]) -> Sources:
    insertions: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for place in places:
        insertions[place.file].append((place.start, f"({_ZERO} | ("))
        insertions[place.file].append((place.end, " ))"))  # the space ends an escaped name
    files = dict(sources.files)
    for name, in_file in insertions.items():
        for offset, text in sorted(in_file, reverse=True):  # from the end, so that the other offsets still hold
            files[name] = files[name][:offset] + text.encode() + files[name][offset:]
    return replace(sources, files=files)


def _shape(parsed: Parsed) -> list[SyntaxKind]:
    """How the operators and operands are grouped, apart from what `_rewrite` adds."""
    return [node.kind for node in parsed.find(*_PARTS_OF_EXPRESSIONS) if not _is_padding(node)]


def _is_padding(node: Node) -> bool:
    if node.kind == SyntaxKind.BinaryOrExpression:
        return _is_zero(node.left)
    return node.kind == SyntaxKind.ParenthesizedExpression or _is_zero(node)


def _is_zero(node: Node) -> bool:
    return node.kind == SyntaxKind.IntegerVectorExpression and str(node) == _ZERO
