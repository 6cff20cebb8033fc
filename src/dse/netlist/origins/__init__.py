"""Which of the designer's instances each cell of a flat netlist comes from."""
