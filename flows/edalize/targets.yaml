edalize-ecp5:
  description: Lattice ECP5 LFE5U-45F, speed grade 6, by edalize's flow for the system's Yosys and nextpnr
  tool: trellis
  tool_options: {nextpnr_options: [--45k, --package, CABGA381, --speed, "6"]}
