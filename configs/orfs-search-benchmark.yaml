# The searches of `dse benchmark search` where each trial is a layout.
# The range lies around their fmax, which keeps Minerva's search short.
name: orfs-search-benchmark
architectures:
  - {name: dadda-4, base: dadda_multiplier, variables: {width: 4}}
  - {name: array-4, base: carry_save_multiplier, variables: {width: 4}}
targets:
  - orfs-nangate45
  - {name: one-strategy, base: orfs-nangate45, strategies: [default]}
constraints:
  minerva: {range: [1500 MHz, 2100 MHz], n: 16, r: 12}
