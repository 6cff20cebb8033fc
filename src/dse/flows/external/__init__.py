"""What the flows share that hand a design to a tool which reads HDL itself: Vivado, edalize and scripts."""
