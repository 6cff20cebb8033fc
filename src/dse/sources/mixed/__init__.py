"""Designs in both Verilog and VHDL. GHDL turns each VHDL part into Verilog, for the generics that it is given."""
