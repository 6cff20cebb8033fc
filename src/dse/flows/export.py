"""The elaborated circuit as Verilog, for flows that bring their own synthesis."""

from dse.engine.plan import Blob, Files, Plan, Steps


def as_verilog(rtlil: Blob, *before: str) -> Steps[Blob]:
    """`dse_dut` and the modules that are kept, after the Yosys commands `before`."""
    commands = ("read_rtlil design.il", *before, "bmuxmap", "demuxmap", "bwmuxmap", "write_verilog design.v", "")
    files: Files = {"design.il": rtlil, "export.ys": "\n".join(commands)}
    outcome = yield Plan("export", files, (("yosys", "-s", "export.ys"),), ("design.v",))
    return outcome.files["design.v"]
