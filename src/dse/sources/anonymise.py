"""Take file names and line numbers out of RTLIL.

Yosys orders its work by name, and its names hold source positions. Without this step a new comment line would
change the netlist, and with it every figure.
"""

import re
import sys
from pathlib import Path

_SOURCE_ATTRIBUTE = re.compile(rb"^ *attribute \\src .*\n", re.MULTILINE)
_POSITION = re.compile(rb"(?:hdl|include)/[\w./-]+:\d+(?:\.\d+-\d+\.\d+)?")

if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(_POSITION.sub(b"src", _SOURCE_ATTRIBUTE.sub(b"", Path(sys.argv[1]).read_bytes())))
