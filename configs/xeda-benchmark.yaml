# The designs of `dse benchmark xeda`. Xeda uses DSP blocks, so this does too.
name: xeda-benchmark
architectures: [mac16, crc32, sort4, chacha-quarter, alu32]
targets:
  - {name: ecp5, hard_blocks: true}
constraints: {period: 10 ns}
