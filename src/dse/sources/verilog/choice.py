"""Which reader suits a design, judged from the text that its top uses. A file's ending plays no part.

Yosys's own reader comes first, since it takes files that slang refuses. Quick searches spare most designs a parse.
"""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from dse.hdl import structure
from dse.model.design import Design
from dse.sources.verilog.parameters import synthesis_defines

if TYPE_CHECKING:
    from dse.sources.verilog.rewriting import Rewrite

_SYSTEMVERILOG = re.compile(
    rb"always_|logic\b|typedef|endpackage|endinterface|endclass|endprogram|::|unique|priority|\b(?:int|bit|type) [\w\[]"
)
_COMMENT = re.compile(rb'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
_FUNCTION = re.compile(rb"function\b.*?\bendfunction\b", re.DOTALL)
_LOOP = re.compile(rb"\b(?:for|while|repeat)\s*\(")
_BARE_DEFAULT = re.compile(rb"default\s+[^\s:]")
_MANY_WORDS = 8192
"""Yosys's own reader takes seconds over a loop that fills this many words, and four times as long for twice as many."""
_MANY_COMPUTED_WORDS = 128
"""Yosys's own reader takes minutes over nested loops of an `always` block that compute a table of twice this size."""
_DECLARED_ARRAY = re.compile(rb"(\w+)\s*\[[^]:]*:[^]]*\]\s*[;,]")
_WORD_ASSIGNMENT = re.compile(rb"(?:[;)]|\bbegin|\belse)\s*(\w+)\s*\[[^;=]*\]\s*=[^=]")
_DECLARED_MATRIX = re.compile(rb":[^]\[;]*\]\s*\[[^]]*:[^]]*\]\s*[;,]")


def _code(design: Design) -> bytes:
    """All of the design's Verilog, without comments and strings."""
    return b"\n".join(
        _COMMENT.sub(b" ", design.sources.files[name]) for name in structure.verilog_files(design.sources)
    )


def text_for_yosys(design: Design) -> Design | None:
    """The design as Yosys's own reader is to see it. None for one that this reader would refuse or misread."""
    code = _code(design)
    defines = synthesis_defines(design)
    sources = design.sources
    if b"$readmem" in code or _SYSTEMVERILOG.search(code):
        from dse.sources.verilog.used_text import UsedText

        used = UsedText(structure.parse_verilog(sources, defines=defines), design.top)
        if used.is_systemverilog() or used.fills_before_loading():
            return None
        sources = used.without_other_systemverilog(sources)
    if _DECLARED_MATRIX.search(code) or _BARE_DEFAULT.search(code):
        from dse.sources.verilog.rewriting import rewritten
        from dse.sources.workarounds.slang_memories import flat_memories
        from dse.sources.workarounds.yosys_defaults import defaults_with_colons

        sources = rewritten(sources, defines, [flat_memories, defaults_with_colons])
    return replace(design, sources=sources)


def text_for_slang(design: Design) -> Design:
    """The design with each form that slang would refuse or misread, and that Yosys's own reader takes, rewritten."""
    from dse.sources.verilog.plain_text import escaped_keywords
    from dse.sources.verilog.rewriting import rewritten
    from dse.sources.workarounds.slang_choices import full_ifs, marked_cases
    from dse.sources.workarounds.slang_memories import flat_memories
    from dse.sources.workarounds.slang_remainders import signed_remainders
    from dse.sources.workarounds.slang_resets import single_loads

    rewrites: list[Rewrite] = [escaped_keywords, marked_cases, full_ifs, flat_memories, single_loads, signed_remainders]
    return replace(design, sources=rewritten(design.sources, synthesis_defines(design), rewrites))


def is_slow_in_yosys(design: Design) -> bool:
    """Whether it has long constant functions or loops over large arrays, which take Yosys's own reader minutes."""
    code = _code(design)
    if words_filled_by_loops(design) > _MANY_WORDS or _words_computed_by_loops(design, code) >= _MANY_COMPUTED_WORDS:
        return True
    if not any(len(_LOOP.findall(body)) > 1 for body in _FUNCTION.findall(code)):
        return False
    from dse.sources.verilog.used_text import has_long_constant_call

    return has_long_constant_call(structure.parse_verilog(design.sources, defines=synthesis_defines(design)), design)


def _words_computed_by_loops(design: Design, code: bytes) -> int:
    if len(_LOOP.findall(code)) < 2 or set(_DECLARED_ARRAY.findall(code)).isdisjoint(_WORD_ASSIGNMENT.findall(code)):
        return 0
    from dse.sources.verilog.used_text import largest_computed_array

    return largest_computed_array(structure.parse_verilog(design.sources, defines=synthesis_defines(design)), design)


def words_filled_by_loops(design: Design) -> int:
    """The number of words in the largest array that a loop gives initial values."""
    if not any(b"initial" in text and _LOOP.search(text) for text in design.sources.files.values()):
        return 0
    from dse.sources.verilog.used_text import largest_filled_array

    return largest_filled_array(structure.parse_verilog(design.sources, defines=synthesis_defines(design)), design)
