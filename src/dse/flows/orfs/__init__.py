"""The full ASIC flow: OpenROAD-flow-scripts synthesises, places and routes the design as a block of its own."""
