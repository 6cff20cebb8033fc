script-osu018:
  description: OSU 0.18 um cells, by plain scripts for the system's Yosys and OpenSTA
  files: [open-tools/run.sh, open-tools/synth.ys.j2, open-tools/sta.tcl.j2]
  command: [sh, run.sh]
  tools: {yosys: -V, sta: -version}
  library: osu018
  netlist: netlist.v
  figures:
    area_um2: {file: area.rpt, match: 'Chip area for module .*: +(\S+)'}
    slack_ns: {file: timing.rpt, match: '(\S+) +slack \('}
