"""Checking that Vivado has a part and a licence for it. Only a synthesis shows the second, so a tiny one is run."""

import re
import tempfile
from pathlib import Path

from dse.engine.licences import without_values
from dse.engine.probing import Tool, ToolMissing, ask, remembered
from dse.engine.tools import ToolSpec
from dse.files import data_dir

FOLDER = data_dir("flows") / "vivado"
BATCH = ("-mode", "batch", "-notrace", "-nojournal", "-nolog")


class _Vivado(ToolSpec):
    def find(self, detail: str) -> Tool:
        """Vivado, with a licence for the part that the detail names."""
        vivado = super().find(detail)
        return _for_part(vivado, detail) if detail else vivado


VIVADO = _Vivado("vivado", "AMD FPGAs", "AMD's installer", "-version")


def _for_part(vivado: Tool, part: str) -> Tool:
    def synthesise() -> str:
        script = FOLDER / "probe.tcl"
        with tempfile.TemporaryDirectory() as folder:
            run = ask((*vivado.argv, *BATCH, "-source", str(script), "-tclargs", part), Path(folder))
        said = without_values(run.stdout + run.stderr)
        if "dse: no such part" in said:
            raise ToolMissing(f"this Vivado has no part {part}. Check the name, or add its family with the installer.")
        if run.returncode or "dse: synthesised" not in said:
            cause = next(iter(re.findall(r"^ERROR: (.*)", said, re.MULTILINE)), said.strip()[-300:])
            if re.search(r"licen[cs]e", cause, re.IGNORECASE):
                raise ToolMissing(f"Vivado has no licence for {part}. Set XILINXD_LICENSE_FILE. It said: {cause}")
            raise ToolMissing(f"Vivado cannot synthesise for {part}: {cause}")
        return vivado.version

    return Tool((*vivado.argv, *BATCH), remembered((vivado, part), synthesise))
