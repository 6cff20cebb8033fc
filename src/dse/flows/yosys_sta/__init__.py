"""The quick ASIC flow: Yosys and ABC map, buffer and size; OpenSTA times. There is no placement."""
