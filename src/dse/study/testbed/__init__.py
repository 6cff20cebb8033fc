"""`dse testbed`: a hash core between AXI-Stream FIFOs, fed by a DMA model."""
