"""`yosys -s SCRIPT` and `yosys -V` on top of pyosys, which is a library without a command."""

import sys

from pyosys import libyosys

if __name__ == "__main__":
    if sys.argv[1] == "-V":
        print(libyosys.Globals.yosys_version_str)
    else:
        libyosys.run_pass(f"script {sys.argv[2]}", libyosys.Design())
