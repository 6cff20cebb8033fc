"""Finding nextpnr for each family."""

import os
from pathlib import Path

from dse.engine.probing import Tool, ToolMissing, files_version
from dse.engine.tools import ToolSpec


def _from_yowasp(family: str) -> ToolSpec:
    package = f"yowasp-nextpnr-{family}"
    program = f"import sys, yowasp_nextpnr_{family} as m; sys.exit(m.run_nextpnr_{family}(sys.argv[1:]))"
    return ToolSpec(
        name=f"nextpnr-{family}",
        purpose=f"place and route, {family}",
        remedy=f"`pip install {package}`",
        package=package,
        python_arguments=("-c", program),
    )


class _WithChipDatabase(ToolSpec):
    def find(self, detail: str) -> Tool:
        """nextpnr with the database of the die that the detail names."""
        nextpnr = super().find(detail)
        if not detail:
            return nextpnr
        installed = Path(nextpnr.argv[0]).resolve().parent.parent / "share/nextpnr/himbaechel/xilinx"
        database = Path(os.environ.get("DSE_XILINX_CHIPDB") or installed).absolute() / f"chipdb-{detail}.bin"
        if not database.is_file():
            raise ToolMissing(f"{database} is missing. Set DSE_XILINX_CHIPDB to the folder that holds {database.name}.")
        version = f"{nextpnr.version}, chip database {files_version(database.parent, [database])}"
        return Tool((*nextpnr.argv, "--chipdb", str(database)), version)


TOOLS = (
    _from_yowasp("ecp5"),
    _from_yowasp("ice40"),
    _WithChipDatabase(
        name="nextpnr-himbaechel-xilinx",
        purpose="place and route, Xilinx 7-series",
        remedy="`sudo apt install nextpnr-himbaechel-xilinx` on Debian unstable",
    ),
)
