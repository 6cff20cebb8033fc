"""The simulators."""

from dse.engine.tools import ToolSpec

TOOLS = (
    ToolSpec("iverilog", "your own test benches", "`sudo apt install iverilog`", "-V"),
    ToolSpec("vvp", "your own test benches", "`sudo apt install iverilog`", "-V"),
    ToolSpec("verilator", "your own test benches", "`sudo apt install verilator g++`"),
)
