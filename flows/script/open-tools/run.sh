set -e
yosys -s synth.ys
sta -no_init -no_splash -exit sta.tcl
