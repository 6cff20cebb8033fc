# The searches of `dse benchmark search` where each trial is a layout. Neither design was used to tune them.
name: orfs-search-benchmark
architectures:
  - {name: dadda-4, base: dadda_multiplier, variables: {width: 4}}
  - {name: array-5, base: carry_save_multiplier, variables: {width: 5}}
targets:
  - {name: orfs-nangate45, strategies: [default, plain-adders]}
constraints:
  minerva: {range: [1000 MHz, 4000 MHz], n: 16, r: 12}
