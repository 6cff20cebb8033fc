"""The open FPGA flow: Yosys synthesises, nextpnr places and routes. It gives no power."""
