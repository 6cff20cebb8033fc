"""Holding synthesis to the structure that the designer wrote, and saying where it departs from it."""

from dataclasses import dataclass, field

from pydantic import Field

from dse.engine.plan import Blob, Command, Files, Outcome, Plan, Steps
from dse.model.masking import MaskedPorts
from dse.model.row import Row
from dse.model.target import Settings
from dse.netlist.masking.kept import KEPT
from dse.netlist.registers import Registers
from dse.records import JOB, encode
from dse.sources.clocks.plan import REFUSAL
from dse.sources.elaboration import Circuit
from dse.sources.refusals import format_names
from dse.templating.rendering import script

FIND_REGISTERS = ("dse.netlist.registers",)
"""The command that reads `flip_flops.json` and `named.json`, and writes REGISTERS."""
REGISTERS = "registers.json"

ROMS_NOT_IN_BLOCK_RAM = "-iattr -attr rom_style=logic -attr ram_style=logic -attr syn_romstyle=logic"
"""Selects every ROM but those with an attribute that asks for something other than logic."""
ROMS_MARKED_AS_LOGIC = "a:rom_style=logic"

_YOSYS_ENCODINGS = ("one-hot", "binary", "auto")


class SynthesisSettings(Settings):
    """The keys that a strategy of every built-in flow has."""

    recode_fsms: bool = Field(default=False, description="Let synthesis encode state machines anew")


def with_barriers(circuit: Circuit, flat: bool = True) -> Steps[Blob]:
    """Return the circuit's RTLIL with the barriers that `dse.netlist.barriers` describes. Most designs need none.

    If `flat`, the result is one module and the barriers are black boxes. Else kept modules stay modules, and a barrier
    is a kept module that holds a wire. A masked circuit is always flat, and also gets the barriers of
    `dse.netlist.masking.hold`.
    """
    if circuit.masking:
        return (yield from _with_shares_held(circuit, circuit.masking)).files["isolated.il"]
    return (yield from _with_kept_structure(circuit, flat))


def _with_shares_held(circuit: Circuit, masking: MaskedPorts) -> Steps[Outcome]:
    files: Files = {
        "design.il": (yield from _with_kept_structure(circuit, flat=True)),
        JOB: encode(masking),
        "before.ys": script("netlist/scripts/masking.ys", ports=masking.input_ports),
        "after.ys": script("netlist/scripts/isolate.ys", step="after", flat=True),
    }
    commands = (("yosys", "-s", "before.ys"), ("dse.netlist.masking.hold",), ("yosys", "-s", "after.ys"))
    return (yield Plan("kept shares", files, commands, ("isolated.il", KEPT)))


def check_masking(circuit: Circuit, command: Command, files: Files) -> Steps[None]:
    """Run a flow's check of its netlist, if the circuit is masked. Raises Failure where the masking is not kept."""
    if circuit.masking:
        held = yield from _with_shares_held(circuit, circuit.masking)
        yield Plan("masking check", {**files, KEPT: held.files[KEPT]}, (command,), (), REFUSAL)


def _with_kept_structure(circuit: Circuit, flat: bool) -> Steps[Blob]:
    if not circuit.synthesis_attributes.keeps:
        return circuit.to_synthesise
    files: Files = {"design.il": circuit.to_synthesise}
    for step in ("before", "after"):
        files[f"{step}.ys"] = script("netlist/scripts/isolate.ys", step=step, flat=flat)
    barriers = ("dse.netlist.barriers", "--flat") if flat else ("dse.netlist.barriers",)
    commands = (("yosys", "-s", "before.ys"), barriers, ("yosys", "-s", "after.ys"))
    isolated = yield Plan("kept structure", files, commands, ("isolated.il",))
    return isolated.files["isolated.il"]


def as_verilog(rtlil: Blob, *before: str) -> Steps[Blob]:
    """Run the Yosys commands `before`, then write `dse_dut` and the kept modules for another tool's synthesis."""
    commands = ("read_rtlil design.il", *before, "bmuxmap", "demuxmap", "bwmuxmap", "write_verilog design.v", "")
    files: Files = {"design.il": rtlil, "export.ys": "\n".join(commands)}
    outcome = yield Plan("export", files, (("yosys", "-s", "export.ys"),), ("design.v",))
    return outcome.files["design.v"]


def tables_to_logic(circuit: Circuit, which: str = "") -> list[str]:
    """Return the Yosys commands that keep each register on its own side of a lookup table, if any would move.

    Yosys 0.70 takes a large `case` or a constant array for a ROM, and absorbs a register that holds its address. When
    the ROM then becomes logic, the register comes out behind it: the table has moved into the cycle before, which is
    another architecture. A table that is logic from the start stays where it was written.
    """
    if not circuit.registered_tables:
        return []
    return ["opt", "memory_bmux2rom", "memory_collect", f"memory_map -rom-only {which}"]


def hold_encodings(settings: SynthesisSettings) -> list[str]:
    """Yosys commands that leave each state machine as written, unless its attribute or the strategy says otherwise."""
    if settings.recode_fsms:
        return []
    asked_for = " ".join(f"a:fsm_encoding={encoding} %d" for encoding in _YOSYS_ENCODINGS)
    return [f'setattr -set fsm_encoding "none" w:* {asked_for}']


def encoding_notes(circuit: Circuit, settings: SynthesisSettings) -> tuple[str, ...]:
    """Return a note for each state encoding that the sources ask for and Yosys lacks."""
    unknown = [encoding for encoding in circuit.synthesis_attributes.encodings if encoding not in _YOSYS_ENCODINGS]
    if not unknown:
        return ()
    instead = "chose one itself" if settings.recode_fsms else "kept the one that is written"
    return (f"Yosys has no state encoding {format_names(unknown)}, and {instead}",)


def ram_notes(circuit: Circuit) -> tuple[str, ...]:
    """Return the note of an ASIC flow on the RAMs that are no macros, the largest first."""
    rams = sorted(circuit.rams, key=lambda ram: (-ram.words * ram.width, ram.name))
    sizes = [f"{ram.name} ({ram.words:,} x {ram.width} bits)" for ram in rams]
    return (f"RAM built from flip-flops: {format_names(sizes)}",) if rams else ()


@dataclass(frozen=True)
class Merges:
    """What a row says of the flip-flops that synthesis merged."""

    figures: Row = field(default_factory=Row)
    notes: tuple[str, ...] = ()
    registers: tuple[str, ...] = ()


def merges_of(synthesised: Outcome) -> Merges:
    """Read the merges from a run of FIND_REGISTERS."""
    registers = synthesised.record(REGISTERS, Registers)
    if not registers.merged:
        return Merges()
    count = f"{registers.flip_flops_lost} flip-flop{'s' if registers.flip_flops_lost > 1 else ''}"
    note = f"synthesis merged away {count} of {format_names(registers.merged)}: mark copies (* keep *) to keep them"
    return Merges(Row(merged_ffs=registers.flip_flops_lost), (note,), tuple(registers.merged))


def expected_merges(circuit: Circuit, settings: SynthesisSettings) -> Steps[Merges]:
    """Find the merges by a generic synthesis, for a flow that brings its own."""
    if not circuit.clock:
        return Merges()
    synthesis = (*hold_encodings(settings), "synth -top dse_dut -noabc -run :check", "json -o named.json dse_dut")
    files: Files = {
        "design.il": (yield from with_barriers(circuit)),
        "flip_flops.json": circuit.registers,
        "merge.ys": "\n".join(("read_rtlil design.il", *synthesis, "")),
    }
    return merges_of((yield Plan("merge check", files, (("yosys", "-s", "merge.ys"), FIND_REGISTERS), (REGISTERS,))))
