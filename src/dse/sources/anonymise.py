"""Take file names and line numbers out of RTLIL.

Yosys orders its work by name, and its names hold source positions. Without this step a new comment line would
change the netlist, and with it every figure.
"""

import re
import sys
from pathlib import Path

_SOURCE_ATTRIBUTE = re.compile(rb"^ *attribute \\src .*\n", re.MULTILINE)
_POSITION = re.compile(rb"(?:hdl|include)/[\w./-]+:\d+(?:\.\d+-\d+\.\d+)?")
_TABLE_OF_NAMES = b"\nmetadata\n  twines\n"

if __name__ == "__main__":
    rtlil = Path(sys.argv[1]).read_bytes()
    if _TABLE_OF_NAMES in rtlil:
        sys.exit("ERROR: dse cannot read the RTLIL of Yosys 0.71 or later. Use Yosys 0.70: `pip install pyosys==0.70`")
    Path(sys.argv[2]).write_bytes(_POSITION.sub(b"src", _SOURCE_ATTRIBUTE.sub(b"", rtlil)))
