# The designs of `dse benchmark layout`: the six sequential BlaMka designs and the five small kernels.
name: layout-benchmark
architectures: [blake2b-ref, seq-blamka-*, crc32, sort4, alu32, mac16, chacha-quarter]
targets:
  - nangate45
  - {name: nangate45-1ff, base: nangate45, wire_ff: 1}
  - {name: nangate45-2ff, base: nangate45, wire_ff: 2}
  # The clock is out of reach, so every path misses it. Only the worst decides the period, and repairing all is slow.
  - {name: orfs-nangate45, variables: {TNS_END_PERCENT: 0, SKIP_LAST_GASP: 1}}
