"""The elaborated circuit as Verilog, for flows that bring their own synthesis."""

from dse.engine.plan import Blob, Files, Plan, Steps
from dse.sources.elaboration import Circuit


def as_verilog(circuit: Circuit, *before: str) -> Steps[Blob]:
    """One module, `dse_dut`, after the Yosys commands `before`."""
    commands = ("read_rtlil design.il", *before, "bmuxmap", "demuxmap", "bwmuxmap", "write_verilog design.v", "")
    files: Files = {"design.il": circuit.rtlil, "export.ys": "\n".join(commands)}
    outcome = yield Plan("export", files, (("yosys", "-s", "export.ys"),), ("design.v",))
    return outcome.files["design.v"]
