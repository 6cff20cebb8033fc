# What dse knows of edalize's flows and tools for synthesis. Any other name of edalize runs too, with the defaults of
# `Backend` in dse/flows/edalize/backends.py.
trellis: &nextpnr
  programs: [yosys, nextpnr-ecp5]
  constraints: nextpnr
  languages: [verilog, systemverilog]
  family: ecp5
  goal: dse.config
  # Yosys 0.70, which the flow nextpnr uses, maps with ABC9 unasked. Debian's 0.23 does so only with this option.
  defaults: {yosys_synth_options: [-abc9]}
icestorm: {<<: *nextpnr, programs: [yosys, nextpnr-ice40], family: ice40, goal: dse.asc}
apicula: {<<: *nextpnr, programs: [yosys, nextpnr-himbaechel], family: gowin, goal: dse.routed.json, defaults: {}}
quartus:
  programs: [quartus_sh]
  required: [family, device]
  reports: ["dse.fit.rpt", "dse.sta.rpt"]
  hook: quartus.tcl
  seeded: true
ise:
  programs: [xtclsh]
  required: [family, device, package, speed]
  constraints: ucf
  languages: [verilog, vhdl]
  reports: ["{top}_map.mrp", "{top}.twr"]
vivado:
  programs: [vivado]
  required: [part]
  constraints: xdc
  reports: [utilization.rpt, timing.rpt]
  hook: vivado.tcl
diamond: {programs: [diamondc], constraints: lpf}
radiant: {programs: [radiantc]}
libero: {programs: [libero]}
gowin: {programs: [gw_sh]}
efinity: {programs: []}
design_compiler: {programs: [dc_shell-t], has_pins: false}
genus: {programs: [genus], has_pins: false, defaults: {jobs: "1"}}
