"""The tools that read HDL."""

from dse.engine.tools import ToolSpec

TOOLS = (
    ToolSpec("yosys", "elaboration and synthesis", "`pip install pyosys`", "-V", "pyosys", ("-m", "dse.sources.yosys")),
    ToolSpec("ghdl", "VHDL sources", "`sudo apt install ghdl`"),
)
