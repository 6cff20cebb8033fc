"""Keeping the shares of a masked design apart in synthesis, and checking a netlist for it."""
