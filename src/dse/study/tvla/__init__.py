"""`dse tvla`: tests the netlist of each ASIC row for leakage."""
