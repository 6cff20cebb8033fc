"""Keeps each register on its own side of a lookup table.

Yosys takes a large `case` or a constant array for a ROM, and absorbs a register that holds its address. When the ROM
then becomes logic, the register comes out behind it: the table has moved into the cycle before, which is another
architecture. A table that is logic from the start stays where it was written.
"""

from dse.sources.elaboration import Circuit

ALL = ""
NOT_IN_BLOCK_RAM = "-iattr -attr rom_style=logic -attr ram_style=logic -attr syn_romstyle=logic"
"""All but those with an attribute that asks for something other than logic."""
MARKED_AS_LOGIC = "a:rom_style=logic"


def tables_to_logic(circuit: Circuit, which: str = ALL) -> list[str]:
    """Yosys commands to run before synthesis. There are none where no register would move."""
    if not circuit.registered_tables:
        return []
    return ["opt", "memory_bmux2rom", "memory_collect", f"memory_map -rom-only {which}"]
