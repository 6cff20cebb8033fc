default:
  description: ORFS's speed script, on a core that is 45% full
plain-adders:
  description: No full-adder cells, so that ABC can restructure adders
  variables: {ADDER_MAP_FILE: ""}
early-repair:
  description: Timing is also repaired after placement
  after: default
  variables: {ENABLE_PLACE_REPAIR_TIMING: 1}
dense:
  description: A core that is 60% full, for shorter wires
  after: default
  variables: {CORE_UTILIZATION: 60}
area:
  description: ORFS's area script
  goal: area
  variables: {ABC_AREA: 1}
recode-fsms:
  description: Synthesis chooses the encoding of each state machine, which is often one-hot
  changes_architecture: true
  recode_fsms: true
